import { Anchor, Button, Card, Divider, Group, Select, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { UserProfile } from "@/server/shared/users";
import { useLibrary } from "../../fields/library";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useNotice } from "../../ui/use-notice";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { Explanation } from "./explanation";

const SHOWN_AT_FIRST = 20;
const UNDECIDED_NAMED = 5;

export function AudiencesCard({ profile }: { profile: UserProfile }): ReactNode {
  const t = useTranslations("users.audiences");
  const { text } = useNotice();
  const library = useLibrary();
  const [chosen, choose] = useSearchParameter("audience");
  const [showsAll, setShowsAll] = useState(false);
  const audiences = profile.audiences.filter(({ archived }) => !archived);
  const shown = showsAll ? audiences : audiences.slice(0, SHOWN_AT_FIRST);
  const undecided = profile.undecided.slice(0, UNDECIDED_NAMED).map(({ name, problem }) => ({
    code: "",
    params: {},
    message: t("undecided", { name, reason: text(problem) }),
  }));

  return (
    <Card component="section" aria-label={t("title")} p="lg" style={{ gap: 12 }}>
      <Title order={3}>{t("count", { count: audiences.length })}</Title>
      {audiences.length > 0 && (
        <Group gap={6}>
          {shown.map(({ id, name }) => (
            <Button
              key={id}
              size="xs"
              maw="100%"
              variant={id === chosen ? "filled" : "default"}
              aria-pressed={id === chosen}
              onClick={() => choose(id)}
            >
              {name}
            </Button>
          ))}
          {shown.length < audiences.length && (
            <Anchor component="button" size="xs" onClick={() => setShowsAll(true)}>
              {t("showAll")}
            </Anchor>
          )}
        </Group>
      )}
      <Warnings notices={undecided} />
      <Divider />
      <Select
        label={t("why")}
        placeholder={t("choose")}
        searchable
        limit={100}
        allowDeselect={false}
        nothingFoundMessage={t("noMatch")}
        data={library.audiences.map(({ id, name }) => ({ value: id, label: name }))}
        value={chosen}
        onChange={choose}
      />
      {chosen ? (
        <Explanation profile={profile} audience={chosen} onOpen={choose} />
      ) : (
        <Hint>{t("hint")}</Hint>
      )}
    </Card>
  );
}
