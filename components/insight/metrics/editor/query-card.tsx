import {
  Button,
  Checkbox,
  Code,
  Group,
  NativeSelect,
  SimpleGrid,
  TagsInput,
  Textarea,
} from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import {
  METRIC_LIMITS,
  type MetricColumn,
  type MetricDefinition,
  type MetricPreviewQuery,
} from "@/server/shared/metrics";
import { useLookups } from "../../../fields/events/lookup-select";
import { useEventNames } from "../../../fields/events/use-event-names";
import classes from "../../../ui/code-input.module.css";
import { Disclosure } from "../../../ui/disclosure";
import { Section } from "../../../ui/section";
import { ErrorState, Warnings } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { noticeOf } from "../../../ui/use-notice";
import { ResultTable } from "../result-table";
import { isNumeric } from "../use-words";

const EXAMPLE = "SELECT toDate(time) AS day, uniqExact(user) AS users\nFROM events\nGROUP BY day";
const ROWS_SHOWN = 10;

function queryOf({
  query,
  events,
  key,
  perUser,
  rankBy,
  ascending,
}: MetricDefinition): MetricPreviewQuery {
  return { query, events, key: key || undefined, perUser, rankBy, ascending };
}

function Tables(): ReactNode {
  const t = useTranslations("metrics.editor");
  const tables = useLookups().map(
    ({ name, columns }) => `${name} (${columns.map((own) => own.name).join(", ")})`,
  );
  return (
    <Disclosure label={t("tables")}>
      <Code block>{["events (user, event, time, properties['…'])", ...tables].join("\n")}</Code>
      <Hint size="sm">{t("tablesHint")}</Hint>
    </Disclosure>
  );
}

interface QueryCardProps {
  draft: MetricDefinition;
  isNew: boolean;
  isPreviewWanted: boolean;
  onChange(fields: Partial<MetricDefinition>): void;
}

export function QueryCard({ draft, isNew, isPreviewWanted, onChange }: QueryCardProps): ReactNode {
  const t = useTranslations("metrics.editor");
  const { names } = useEventNames();
  const [asked, setAsked] = useState(isPreviewWanted ? queryOf(draft) : undefined);
  const [columns, setColumns] = useState<MetricColumn[]>([]);
  const preview = useQuery(
    useTRPC().metrics.preview.queryOptions(asked ?? queryOf(draft), {
      enabled: !!asked,
      gcTime: 0,
      staleTime: Number.POSITIVE_INFINITY,
      retry: false,
      trpc: { abortOnUnmount: true },
    }),
  );
  const { data, error } = preview;
  const { key, rankBy, perUser } = draft;

  function ask(next: MetricDefinition): void {
    if (JSON.stringify(queryOf(next)) === JSON.stringify(asked)) void preview.refetch();
    else setAsked(queryOf(next));
  }

  function choose(fields: Partial<MetricDefinition>): void {
    onChange(fields);
    if (asked && draft.query.trim()) ask({ ...draft, ...fields });
  }

  const takeAnswer = useEffectEvent(() => {
    if (data) setColumns([data.key, ...data.columns]);
    if (data && !key) onChange({ key: data.key.name });
    // A chosen column that is gone makes the preview fail, so it is cleared: the preview lists the
    // choices.
    const refusal = noticeOf(error);
    if (refusal?.code !== "metric.noColumn") return;
    choose(refusal.params.column === key ? { key: "" } : { rankBy: null });
  });
  useEffect(() => {
    if (data || error) takeAnswer();
  }, [data, error]);

  const offered = (own: MetricColumn[], chosen: string | null): string[] => [
    ...new Set([...own.map(({ name }) => name), ...(chosen ? [chosen] : [])]),
  ];
  return (
    <Section title={t("query")} description={t("queryHint")}>
      <Textarea
        className={classes.code}
        aria-label={t("sql")}
        placeholder={EXAMPLE}
        autosize
        minRows={5}
        maxRows={24}
        spellCheck={false}
        maxLength={METRIC_LIMITS.queryLength}
        value={draft.query}
        onChange={({ currentTarget }) => onChange({ query: currentTarget.value })}
      />
      <Tables />
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <TagsInput
          label={t("events")}
          placeholder={draft.events.length === 0 ? t("allEvents") : undefined}
          splitChars={["\n"]}
          data={names}
          value={draft.events}
          onChange={(events) => onChange({ events })}
        />
        <NativeSelect
          label={t("key")}
          data={[
            ...(key ? [] : [{ value: "", label: t("previewFirst") }]),
            ...offered(columns, key),
          ]}
          value={key}
          onChange={({ currentTarget }) => choose({ key: currentTarget.value })}
        />
        <NativeSelect
          label={t("rankBy")}
          disabled={perUser}
          data={[
            { value: "", label: t("unranked") },
            ...offered(columns.filter(isNumeric), rankBy),
          ]}
          value={rankBy ?? ""}
          onChange={({ currentTarget }) => choose({ rankBy: currentTarget.value || null })}
        />
      </SimpleGrid>
      <Group gap="lg">
        <Button
          variant="default"
          leftSection={<IconPlayerPlay size={16} />}
          disabled={!draft.query.trim()}
          loading={preview.isFetching}
          onClick={() => ask(draft)}
        >
          {t("preview")}
        </Button>
        <Checkbox
          label={t("perUser")}
          disabled={!isNew}
          checked={perUser}
          onChange={({ currentTarget: { checked } }) =>
            choose({ perUser: checked, rankBy: null, engagement: null })
          }
        />
        {rankBy && (
          <Checkbox
            label={t("ascending")}
            checked={draft.ascending}
            onChange={({ currentTarget }) => choose({ ascending: currentTarget.checked })}
          />
        )}
      </Group>
      {error && <ErrorState error={error} />}
      {data && asked && !error && (
        <>
          {data.problem && <ErrorState error={data.problem} />}
          <Warnings notices={data.warnings} />
          <Hint size="sm" role="status">
            {t(asked.perUser ? "previewUsers" : "previewRows", { count: data.total })}
          </Hint>
          <ResultTable
            result={{ ...data, rankBy: asked.rankBy }}
            rows={data.rows.slice(0, ROWS_SHOWN)}
            empty=""
          />
        </>
      )}
    </Section>
  );
}
