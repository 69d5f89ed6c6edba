import { Card, Divider, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { EventDefinitions } from "@/components/ingest/events/with-events";
import type { AnalysisScope, SeriesKey } from "@/server/shared/analyses";
import type { Notice } from "@/server/shared/notices";
import type { Step } from "@/server/shared/rule";
import { isFinished } from "../../fields/events/steps";
import { EmptyState, LoadingState, QueryState, Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useCan } from "../../ui/visitor";
import classes from "./analyses.module.css";
import { type Picked, SaveDialog } from "./save-dialog";
import { ScopeFields, useScope } from "./scope-fields";

const TYPING_PAUSE_MS = 250;

/** A result with the question that it answers, which may no longer be the form's. */
export interface Shown<Query, Result> {
  query: Query;
  result: Result;
  /** Unset for someone who may not save audiences. */
  onPick: ((pick: Picked) => void) | undefined;
}

interface Answer {
  series: SeriesKey[];
  warnings: Notice[];
}

interface AnalysisProps<Query, Result extends Answer> {
  name: string;
  definitions: EventDefinitions;
  /** The events that the form names. */
  steps: readonly Step[];
  /** What the form asks, to which the period, audiences and breakdown are added. Unset while it lacks something. */
  query: Omit<Query, keyof AnalysisScope> | undefined;
  fields: ReactNode;
  ask(query: Query, options: { signal: AbortSignal }): Promise<Result>;
  hasUsers(series: Result["series"][number]): boolean;
  children(shown: Shown<Query, Result>): ReactNode;
}

/** What every analysis shares: its form, asking as the form changes, and saving what is picked. */
export function Analysis<Query extends AnalysisScope, Result extends Answer>(
  props: AnalysisProps<Query, Result>,
): ReactNode {
  const t = useTranslations("eventAnalyses");
  const [picked, setPicked] = useState<Picked>();
  const onPick = useCan()("audiences:write") ? setPicked : undefined;
  const scope = useScope(props.definitions);
  const isReady = props.query && props.steps.every(isFinished);
  const wanted = isReady ? JSON.stringify({ ...props.query, ...scope[0] }) : undefined;
  const [asked] = useDebouncedValue(wanted, TYPING_PAUSE_MS);
  const answer = useQuery({
    queryKey: ["analysis", props.name, asked],
    enabled: asked !== undefined,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    async queryFn({ signal }) {
      const query: Query = JSON.parse(asked ?? "");
      const result = await props.ask(query, { signal });
      // Series without users are left out, unless all of their audience's breakdown values have none.
      const filled = result.series.filter(props.hasUsers).map(({ audience }) => audience);
      const series = result.series.filter(
        (each) => props.hasUsers(each) || (each.value !== null && !filled.includes(each.audience)),
      );
      return { query, result: series.length > 0 ? { ...result, series } : result };
    },
  });

  return (
    <div className={classes.layout}>
      <Card component="section" aria-label={t("question")} className={classes.form}>
        {props.fields}
        <Divider />
        <ScopeFields scope={scope} event={props.steps[0]?.event} />
      </Card>
      {wanted === undefined ? (
        <Card>
          <EmptyState title={t("unfinished")} description={t("unfinishedHint")} />
        </Card>
      ) : (
        <QueryState query={answer} loading={<LoadingState rows={1} height={360} />}>
          {({ query, result }) => (
            <Stack className={classes.results} aria-busy={asked !== wanted || answer.isFetching}>
              <Warnings notices={result.warnings} />
              {props.children({ query, result, onPick })}
              {onPick && <Hint>{t("clickToSave")}</Hint>}
            </Stack>
          )}
        </QueryState>
      )}
      {picked && <SaveDialog pick={picked} onClose={() => setPicked(undefined)} />}
    </div>
  );
}
