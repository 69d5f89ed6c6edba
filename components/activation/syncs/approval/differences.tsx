// What an approver is asked to agree to: rules, derived tags and shaping, each beside its approved version.
import { Stack, Text, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Approval } from "@/server/shared/syncs";
import { LibraryContext, useLibrary, useLibraryQueries } from "../../../fields/library";
import { ChangeLine, RuleChanges } from "../../../fields/rules/rule-changes";
import classes from "../../../ui/changes.module.css";
import { ErrorState, LoadingState } from "../../../ui/states";
import { Hint } from "../../../ui/text";

interface ChangesProps {
  title: string;
  note?: string;
  children: ReactNode;
}

export function Changes({ title, note, children }: ChangesProps): ReactNode {
  return (
    <Stack gap={6}>
      <Title order={3} style={{ overflowWrap: "anywhere" }}>
        {title}
        {note && (
          <Hint span ml={8}>
            {note}
          </Hint>
        )}
      </Title>
      <ul className={classes.lines} aria-label={title}>
        {children}
      </ul>
    </Stack>
  );
}

function AudienceChanges({ name, before, after }: Approval["audiences"][number]): ReactNode {
  const t = useTranslations("syncs.approval");
  const versions = [before, after].flatMap((side) =>
    side ? t("version", { version: side.version, count: side.count }) : [],
  );
  const [wasList, isList] = [before?.rule === null, after?.rule === null];
  return (
    <Changes title={t("audience", { name })} note={versions.join(" → ")}>
      {(wasList || isList) && (
        <ChangeLine change={wasList && isList ? "changed" : isList ? "added" : "removed"}>
          <Text size="sm">{t("list")}</Text>
        </ChangeLine>
      )}
      <RuleChanges before={before?.rule ?? null} after={after?.rule ?? null} />
    </Changes>
  );
}

function TagChanges({ change }: { change: Approval["tags"][number] }): ReactNode {
  const t = useTranslations("syncs.approval");
  const tChanges = useTranslations("rules.changes");
  const { key, before, after } = change;
  const name = useLibrary().findTag(key)?.name ?? key;
  const values = [...(after?.values ?? []), ...(before?.values ?? [])].map(({ value }) => value);
  // The order counts too, since a user may get only the first value whose rule they meet.
  const [was, now] = [before, after].map(
    (side) =>
      side &&
      t(`matches.${side.match}`, { values: side.values.map(({ value }) => value).join(", ") }),
  );
  return (
    <Changes title={t("tag", { name })}>
      <ChangeLine change={!was ? "added" : was === now ? "same" : "changed"}>
        <Text size="sm">{now}</Text>
        {was && was !== now && <Text size="xs">{tChanges("was", { text: was })}</Text>}
      </ChangeLine>
      {[...new Set(values)].flatMap((value) => {
        const [earlier = null, later = null] = [before, after].map(
          (side) => side?.values.find((each) => each.value === value)?.rule,
        );
        return [
          <ChangeLine
            key={`value ${value}`}
            change={!earlier ? "added" : !later ? "removed" : "same"}
          >
            <Text size="sm" fw={600}>
              {t("value", { value })}
            </Text>
          </ChangeLine>,
          <RuleChanges key={`rule ${value}`} before={earlier} after={later} />,
        ];
      })}
    </Changes>
  );
}

function ShapingChanges({ before, after }: NonNullable<Approval["shaping"]>): ReactNode {
  const t = useTranslations("syncs.approval");
  const tChanges = useTranslations("rules.changes");
  return (
    <Changes title={t("shaping")}>
      {(["limit", "excludeDays"] as const).map((name) => {
        const [was, now] = [before?.[name] ?? 0, after?.[name] ?? 0];
        return (
          was !== now && (
            <ChangeLine key={name} change={before ? "changed" : "added"}>
              <Text size="sm">{t(name, { count: now })}</Text>
              {before && (
                <Text size="xs">{tChanges("was", { text: t(name, { count: was }) })}</Text>
              )}
            </ChangeLine>
          )
        );
      })}
    </Changes>
  );
}

export function Differences({ approval }: { approval: Approval }): ReactNode {
  const { library, error, retry } = useLibraryQueries();
  const { audiences, tags, shaping } = approval;
  if (error) return <ErrorState error={error} onRetry={retry} />;
  if (!library.loaded) return <LoadingState rows={2} />;
  return (
    <LibraryContext value={library}>
      {audiences.map((change) => (
        <AudienceChanges key={change.id} {...change} />
      ))}
      {tags.map((change) => (
        <TagChanges key={change.key} change={change} />
      ))}
      {shaping && <ShapingChanges {...shaping} />}
    </LibraryContext>
  );
}
