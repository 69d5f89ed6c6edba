import { Anchor, Group, Stack } from "@mantine/core";
import { IconSend, IconTag, IconUsers } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TagDetails } from "@/server/shared/tags";
import { Link } from "../../ui/link";
import { Hint } from "../../ui/text";

const ICONS: Readonly<Record<string, ReactNode>> = {
  tag: <IconTag size={15} />,
  audience: <IconUsers size={15} />,
  delivery: <IconSend size={15} />,
};

function pageOf(type: string, id: string): string {
  if (type === "tag") return `/tags?tag=${encodeURIComponent(id)}`;
  return type === "delivery" ? `/deliveries/${id}` : `/audiences/${id}`;
}

export function Usage({ usedBy }: Pick<TagDetails, "usedBy">): ReactNode {
  const t = useTranslations("tags.usage");
  if (usedBy.length === 0) {
    return <Hint size="sm">{t("none")}</Hint>;
  }
  return (
    <Stack component="ul" gap={6} m={0} p={0} mah={200} style={{ overflowY: "auto" }}>
      {usedBy.map(({ type, id, name, direct }) => (
        <Group component="li" key={`${type} ${id}`} gap={8} wrap="nowrap">
          {ICONS[type]}
          <Anchor component={Link} size="sm" truncate href={pageOf(type, id)}>
            {name}
          </Anchor>
          {!direct && <Hint flex="none">{t("indirect")}</Hint>}
        </Group>
      ))}
    </Stack>
  );
}
