// User IDs and identifiers, which may be any text of any length.
import { Anchor, Group, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { userHref } from "../../fields/user-href";
import { Link } from "../../ui/link";
import { Hint } from "../../ui/text";
import { useIdTypeName } from "../../ui/use-identifier-types";

interface UserLinksProps {
  ids: readonly string[];
  /** How many there are, if `ids` has only the first. */
  total?: number;
}

/** They open in a new tab, so that checking on a user does not lose a preview. */
export function UserLinks({ ids, total = ids.length }: UserLinksProps): ReactNode {
  const t = useTranslations("identity");
  return (
    <Group gap={10} style={{ rowGap: 0 }}>
      {ids.map((id) => (
        <Anchor
          key={id}
          component={Link}
          href={userHref(id)}
          target="_blank"
          size="sm"
          maw="100%"
          title={id}
          truncate
        >
          {id}
        </Anchor>
      ))}
      {total > ids.length && <Hint>{t("more", { count: total - ids.length })}</Hint>}
    </Group>
  );
}

export function SharedValue({ type, value }: { type: string; value: string }): ReactNode {
  const nameOf = useIdTypeName();
  return (
    <Text size="sm" lineClamp={3} title={value} style={{ overflowWrap: "anywhere" }}>
      <Hint span>{nameOf(type)}</Hint>{" "}
      <Text span ff="monospace" fz={13}>
        {value}
      </Text>
    </Text>
  );
}
