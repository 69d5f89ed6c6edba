import { Anchor, Group, Stack, Text } from "@mantine/core";
import { IconTag, IconUsers } from "@tabler/icons-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TagDetails } from "@/server/shared/tags";

export function Usage({ usedBy }: Pick<TagDetails, "usedBy">): ReactNode {
  const t = useTranslations("tags.usage");
  if (usedBy.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        {t("none")}
      </Text>
    );
  }
  return (
    <Stack component="ul" gap={6} m={0} p={0} mah={200} style={{ overflowY: "auto" }}>
      {usedBy.map(({ type, id, name, direct }) => (
        <Group component="li" key={`${type} ${id}`} gap={8} wrap="nowrap">
          {type === "tag" ? <IconTag size={15} /> : <IconUsers size={15} />}
          <Anchor
            component={Link}
            size="sm"
            truncate
            href={type === "tag" ? `/tags?tag=${encodeURIComponent(id)}` : `/audiences/${id}`}
          >
            {name}
          </Anchor>
          {!direct && (
            <Text size="xs" c="dimmed" flex="none">
              {t("indirect")}
            </Text>
          )}
        </Group>
      ))}
    </Stack>
  );
}
