"use client";

import { sumBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  type Retention,
  type RetentionQuery,
  retentionQuerySchema,
  SCOPE_FIELDS,
} from "@/server/shared/analyses";
import { StepFields } from "../../fields/events/step-fields";
import { useEventWords } from "../../fields/events/use-event-words";
import type { EventDefinitions } from "../../ingest/events/with-events";
import { useChartColors } from "../../ui/charts/theme";
import { Section } from "../../ui/section";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import shared from "../sheet/sheet.module.css";
import { Analysis, type Shown } from "./analysis";
import { AnalysisPage } from "./analysis-page";
import { IntervalField } from "./fields";
import { type Picked, UsersButton } from "./save-dialog";
import { useSeriesWords } from "./use-series-words";
import { useStored } from "./use-stored";

type Series = Retention["series"][number];
type Cohort = Series["cohorts"][number];

function Grid({ query, result: series, onPick }: Shown<RetentionQuery, Series>): ReactNode {
  const t = useTranslations("eventAnalyses");
  const format = useFormat();
  const words = useSeriesWords(query);
  const { over } = useChartColors();
  const { step } = useEventWords();
  const { interval } = query;
  const start = step(query.start);
  const back = step(query.return);
  const cohorts = series.cohorts.filter(({ users }) => users > 0);
  const later = [...(cohorts[0]?.returned.keys() ?? [])];
  const title = words.within(series, t("retention.title", { start, back }));

  function pickOf({ period, users, returned }: Cohort, after?: number): Picked {
    const cohort = t("retention.cohortName", { start, period: words.period(period, interval) });
    const name =
      after === undefined
        ? cohort
        : t("retention.cellName", { cohort, back, later: t(`retention.${interval}`, { after }) });
    return {
      cell: { type: "retention", query, period, after },
      series,
      name: words.within(series, name),
      users: after === undefined ? users : (returned[after] ?? 0),
    };
  }

  /** The average over the cohorts whose period has ended. An unfinished period would pull it down. */
  function averageAt(after: number): string {
    const old = cohorts.filter(({ finished }) => after < finished);
    if (old.length === 0) return "–";
    return format.share(
      sumBy(old, ({ returned }) => returned[after] ?? 0),
      sumBy(old, ({ users }) => users),
    );
  }

  return (
    <Section title={title} description={t("retention.note")}>
      {cohorts.length === 0 ? (
        <Hint size="sm">{t("nobody")}</Hint>
      ) : (
        <section
          className={shared.scroller}
          aria-label={t("retention.grid", { title })}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
          tabIndex={0}
        >
          <table className={shared.heat} style={{ whiteSpace: "nowrap" }}>
            <thead>
              <tr>
                <th style={{ textAlign: "left" }}>{t("retention.cohort")}</th>
                <th>{t("figures.users")}</th>
                {later.map((after) => (
                  <th key={after}>{t(`retention.${interval}`, { after })}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {cohorts.map((cohort) => (
                <tr key={cohort.period}>
                  <th scope="row">{words.period(cohort.period, interval)}</th>
                  <td>
                    <UsersButton pick={pickOf(cohort)} onPick={onPick} />
                  </td>
                  {[...cohort.returned.entries()].map(([after, users]) => (
                    <td
                      key={after}
                      style={{
                        background: `color-mix(in srgb, ${over} ${Math.round((100 * users) / cohort.users)}%, transparent)`,
                      }}
                    >
                      <UsersButton
                        className={shared.cell}
                        pick={pickOf(cohort, after)}
                        onPick={onPick}
                      >
                        {format.share(users, cohort.users)}
                        <small>
                          {after < cohort.finished
                            ? format.count(users)
                            : t("retention.soFar", { users })}
                        </small>
                      </UsersButton>
                    </td>
                  ))}
                </tr>
              ))}
              <tr style={{ fontWeight: 600 }}>
                <th scope="row">{t("retention.all")}</th>
                <td>{format.count(sumBy(cohorts, ({ users }) => users))}</td>
                {later.map((after) => (
                  <td key={after}>{averageAt(after)}</td>
                ))}
              </tr>
            </tbody>
          </table>
        </section>
      )}
    </Section>
  );
}

const formSchema = retentionQuerySchema.omit(SCOPE_FIELDS);

function RetentionAnalysis(definitions: EventDefinitions): ReactNode {
  const t = useTranslations("eventAnalyses.retention");
  const client = useTRPCClient();
  const commonest = { event: definitions.events[0]?.name };
  const [form, change] = useStored("query", formSchema, { start: commonest, return: commonest });
  return (
    <Analysis<RetentionQuery, Retention>
      name="retention"
      definitions={definitions}
      steps={[form.start, form.return]}
      query={form}
      ask={client.analyses.retention.query}
      hasUsers={({ cohorts }) => cohorts.some(({ users }) => users > 0)}
      fields={
        <>
          <StepFields
            label={t("start")}
            step={form.start}
            onChange={(start) => change({ start })}
          />
          <StepFields
            label={t("return")}
            step={form.return}
            onChange={(step) => change({ return: step })}
          />
          <IntervalField value={form.interval} onChange={(interval) => change({ interval })} />
        </>
      }
    >
      {(shown) =>
        [...shown.result.series.entries()].map(([place, series]) => (
          <Grid key={place} {...shown} result={series} />
        ))
      }
    </Analysis>
  );
}

export function RetentionPage(): ReactNode {
  return <AnalysisPage name="retention" analysis={RetentionAnalysis} />;
}
