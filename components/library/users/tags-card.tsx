import { Card, Group, TextInput, Title } from "@mantine/core";
import { IconFilter } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { foldName } from "@/server/shared/text";
import type { UserProfile } from "@/server/shared/users";
import { Hint } from "../../ui/text";
import { TagOrigins } from "./origin-notes";
import { useUserValues } from "./use-user-values";
import classes from "./users.module.css";

const FILTER_FROM_TAGS = 10;

export function TagsCard({ profile: { tags, parts } }: { profile: UserProfile }): ReactNode {
  const t = useTranslations("users.tags");
  const valuesOf = useUserValues();
  const [filter, setFilter] = useState("");
  const rows = tags
    .map((tag) => ({ ...tag, text: valuesOf(tag) }))
    .filter(({ key, name, text }) => foldName(`${key} ${name} ${text}`).includes(foldName(filter)));
  return (
    <Card component="section" aria-label={t("title")} p="lg" style={{ gap: 8 }}>
      <Group justify="space-between">
        <Title order={3}>{t("title")}</Title>
        {tags.length >= FILTER_FROM_TAGS && (
          <TextInput
            size="xs"
            aria-label={t("filter")}
            placeholder={t("filter")}
            leftSection={<IconFilter size={14} />}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        )}
      </Group>
      {rows.length === 0 ? (
        <Hint size="sm">{t(tags.length === 0 ? "none" : "noMatch")}</Hint>
      ) : (
        <dl className={classes.facts}>
          {rows.map(({ text, ...tag }) => (
            <div key={tag.key}>
              <dt title={tag.key}>{tag.name}</dt>
              <dd>
                {text}
                {parts.length > 0 && <TagOrigins tag={tag} parts={parts} />}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Card>
  );
}
