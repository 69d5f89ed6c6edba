import { Anchor, Button, Card, Group, Stack } from "@mantine/core";
import { IconUserQuestion } from "@tabler/icons-react";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import { useIdTypeName } from "@/components/ui/use-identifier-types";
import type { FoundUsers } from "@/server/shared/users";
import { EmptyState } from "../../ui/states";

interface MatchesProps {
  found: FoundUsers;
  chosen: string | null;
  onChoose(id: string): void;
  /** Set when a user ID ended the search before any identifier was tried. */
  onWiden: (() => void) | undefined;
}

/** What a search found and by which kind of ID, with a choice if it found several users. */
export function Matches({ found, chosen, onChoose, onWiden }: MatchesProps): ReactNode {
  const t = useTranslations("users");
  const list = new Intl.ListFormat(useLocale());
  const { users, more, searched } = found;
  const nameOf = useIdTypeName();

  if (users.length === 0) {
    return (
      <Card role="status">
        <EmptyState
          icon={<IconUserQuestion />}
          title={t("none.title")}
          description={t("none.description", { types: list.format(searched.map(nameOf)) })}
        />
      </Card>
    );
  }

  const ways = users.flatMap(({ matches }) =>
    matches.map(({ type, form }) => t(`forms.${form}`, { type: nameOf(type) })),
  );
  const summary = { count: users.length, ways: list.format(new Set(ways)) };
  return (
    <Stack gap="xs">
      <Hint size="sm" role="status">
        {t(more ? "foundMore" : "found", summary)}{" "}
        {onWiden && (
          <Anchor component="button" inherit underline="always" onClick={onWiden}>
            {t("search.widen")}
          </Anchor>
        )}
      </Hint>
      {users.length > 1 && (
        <Group gap={6}>
          {users.map(({ id }) => (
            <Button
              key={id}
              size="xs"
              maw={320}
              variant={id === chosen ? "filled" : "default"}
              aria-pressed={id === chosen}
              onClick={() => onChoose(id)}
            >
              {id}
            </Button>
          ))}
        </Group>
      )}
    </Stack>
  );
}
