"use client";

import { NativeSelect } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChoiceField } from "@/components/ui/choice-field";
import {
  ANALYSIS_LIMITS,
  SCOPE_FIELDS,
  type TopValues,
  type TopValuesQuery,
  topValuesQuerySchema,
} from "@/server/shared/analyses";
import { PropertySelect } from "../../fields/events/name-select";
import { StepFields } from "../../fields/events/step-fields";
import { useEventNames } from "../../fields/events/use-event-names";
import { useEventWords } from "../../fields/events/use-event-words";
import type { EventDefinitions } from "../../ingest/events/with-events";
import { useChartColors } from "../../ui/charts/theme";
import { type Column, Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { useTRPCClient } from "../../ui/trpc";
import classes from "./analyses.module.css";
import { Analysis, type Shown } from "./analysis";
import { AnalysisPage } from "./analysis-page";
import { LookedUpField, SumField } from "./fields";
import { UsersButton } from "./save-dialog";
import { useSeriesWords } from "./use-series-words";
import { useStored } from "./use-stored";

const LENGTHS = [10, 20, 50, ANALYSIS_LIMITS.topValues];

type Row = TopValues["series"][number]["rows"][number];

function figuresOf(sum: string | undefined): TopValuesQuery["rankBy"][] {
  return sum ? ["events", "users", "sum"] : ["events", "users"];
}

function TopValuesResult({ query, result, onPick }: Shown<TopValuesQuery, TopValues>): ReactNode {
  const t = useTranslations("eventAnalyses");
  const words = useSeriesWords(query);
  const eventWords = useEventWords();
  const [colour] = useChartColors().series;
  const { event, where = [], property, lookup, rankBy, sum } = query;
  // One scale for every series, so that their bars compare.
  const largest = Math.max(
    0,
    ...result.series.flatMap(({ rows }) => rows.map((row) => row[rankBy])),
  );

  return [...result.series.entries()].map(([place, series]) => {
    const usersOf = ({ value, users }: Row): ReactNode => {
      const step = eventWords.step({ event, where: [...where, { property, lookup, in: [value] }] });
      const name = words.within(series, step);
      return (
        <UsersButton
          pick={{ cell: { type: "topValues", query, value }, series, name, users }}
          onPick={onPick}
        />
      );
    };
    return (
      <Section key={place} title={words.within(series, eventWords.step(query))}>
        <Rows
          rows={series.rows}
          keyOf={({ value }) => value}
          empty={t("nobody")}
          columns={[
            {
              heading: lookup?.column ?? property,
              cell: (row) => (
                <>
                  {row.value}
                  <div
                    className={classes.bar}
                    style={{
                      width: `${(100 * Math.max(0, row[rankBy])) / (largest || 1)}%`,
                      background: colour,
                    }}
                  />
                </>
              ),
            },
            ...figuresOf(sum).map(
              (name): Column<Row> => ({
                heading: t(`figures.${name}`, { property: sum ?? "" }),
                kind: "number",
                width: 120,
                cell: (row) => (name === "users" ? usersOf(row) : words.amount(row[name])),
              }),
            ),
          ]}
        />
      </Section>
    );
  });
}

const formSchema = topValuesQuerySchema.omit(SCOPE_FIELDS).partial({ property: true });

function TopValuesAnalysis(definitions: EventDefinitions): ReactNode {
  const t = useTranslations("eventAnalyses");
  const client = useTRPCClient();
  const [form, change] = useStored("query", formSchema, { event: definitions.events[0]?.name });
  const { event, sum } = form;
  const properties = useEventNames().propertiesOf(event);
  const property =
    form.property ?? (properties.find(({ numeric }) => !numeric) ?? properties[0])?.name;
  return (
    <Analysis<TopValuesQuery, TopValues>
      name="topValues"
      definitions={definitions}
      steps={[form]}
      query={property === undefined ? undefined : { ...form, property }}
      ask={client.analyses.topValues.query}
      hasUsers={({ rows }) => rows.length > 0}
      fields={
        <>
          <StepFields
            label={t("event")}
            step={form}
            onChange={(step) =>
              change(
                step.event === event ? step : { ...step, property: undefined, lookup: undefined },
              )
            }
          />
          <PropertySelect
            label={t("topValues.property")}
            event={event}
            value={property}
            onChange={(name) => change({ property: name, lookup: undefined })}
          />
          {property !== undefined && (
            <LookedUpField
              property={property}
              lookup={form.lookup}
              onChange={(lookup) => change({ lookup })}
            />
          )}
          <SumField
            event={event}
            value={sum}
            onChange={(name) => change({ sum: name, rankBy: name ? "sum" : "events" })}
          />
          <ChoiceField
            size="xs"
            label={t("topValues.rankBy")}
            options={figuresOf(sum)}
            nameOf={(name) => (name === "sum" ? t("topValues.sum") : t(`figures.${name}`))}
            value={form.rankBy}
            onChange={(rankBy) => change({ rankBy })}
          />
          <NativeSelect
            size="xs"
            label={t("topValues.limit")}
            data={[...new Set([...LENGTHS, form.limit])].map(String)}
            value={form.limit}
            onChange={({ target }) => change({ limit: Number(target.value) })}
          />
        </>
      }
    >
      {(shown) => <TopValuesResult {...shown} />}
    </Analysis>
  );
}

export function TopValuesPage(): ReactNode {
  return <AnalysisPage name="topValues" analysis={TopValuesAnalysis} />;
}
