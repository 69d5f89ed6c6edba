"use client";

import { SegmentedControl } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import {
  type Figures,
  SCOPE_FIELDS,
  type Trend,
  type TrendQuery,
  trendQuerySchema,
} from "@/server/shared/analyses";
import { StepFields } from "../../fields/events/step-fields";
import { useEventWords } from "../../fields/events/use-event-words";
import type { EventDefinitions } from "../../ingest/events/with-events";
import { Chart, type ChartOption } from "../../ui/charts/chart";
import { useChartColors } from "../../ui/charts/theme";
import { tooltipContent, tooltipFor } from "../../ui/charts/tooltip";
import { Disclosure } from "../../ui/disclosure";
import { type Column, Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { Swatch } from "../sheet/parts";
import { Analysis, type Shown } from "./analysis";
import { AnalysisPage } from "./analysis-page";
import { IntervalField, SumField } from "./fields";
import { type Picked, UsersButton } from "./save-dialog";
import { useSeriesWords } from "./use-series-words";
import { useStored } from "./use-stored";

type Series = Trend["series"][number];

/** Line styles that tell series apart when there are more series than colours. */
const STROKES = ["solid", "dashed", "dotted"] as const;

function TrendResult({
  query,
  result: { periods, series },
  onPick,
}: Shown<TrendQuery, Trend>): ReactNode {
  const t = useTranslations("eventAnalyses");
  const format = useFormat();
  const words = useSeriesWords(query);
  const title = useEventWords().step(query);
  const colours = useChartColors().series;
  const [chosen, setChosen] = useState<keyof Figures>();
  const figures = query.sum
    ? (["events", "users", "sum"] as const)
    : (["events", "users"] as const);
  const figure = figures.find((each) => each === chosen) ?? (query.sum ? "sum" : "events");
  const headingOf = (name: keyof Figures): string =>
    t(`figures.${name}`, { property: query.sum ?? "" });
  const periodNames = periods.map((period) => words.period(period, query.interval));
  const colourOf = (index: number): string => colours[index % colours.length] ?? "";

  const pickOf = (own: Series, index: number): Picked => ({
    cell: { type: "trend", query, period: periods[index] ?? "" },
    series: own,
    name: words.within(own, `${title} · ${periodNames[index]}`),
    users: own.points[index]?.users ?? 0,
  });

  const option: ChartOption = {
    grid: { left: 8, right: 24, top: 12, bottom: 8 },
    xAxis: { type: "category", data: periods },
    yAxis: {
      type: "value",
      minInterval: figure === "sum" ? 0 : 1,
      axisLabel: { formatter: format.compact },
    },
    tooltip: tooltipFor("lines", (index) => {
      const lines = series.map((own, place) => ({
        label: words.nameOf(own),
        value: words.amount(own.points[index]?.[figure] ?? 0),
        color: colourOf(place),
      }));
      return tooltipContent(periodNames[index] ?? "", lines);
    }),
    series: series.map(({ points }, place) => {
      const data = points.map((point) => point[figure]);
      const stroke = STROKES[Math.floor(place / colours.length) % STROKES.length];
      return series.length === 1
        ? { type: "bar", data, barMaxWidth: 48 }
        : { type: "line", data, symbol: "circle", symbolSize: 6, lineStyle: { type: stroke } };
    }),
  };

  function pickPoint({ series: place, index }: { series: number; index: number }): void {
    const pick = series[place] && pickOf(series[place], index);
    if (pick?.users) onPick?.(pick);
  }

  const points = series.flatMap((own) =>
    own.points.map((point, index) => ({ ...point, own, index })),
  );
  return (
    <Section
      title={title}
      actions={
        <SegmentedControl<keyof Figures>
          size="xs"
          aria-label={t("trend.show")}
          data={figures.map((value) => ({ value, label: headingOf(value) }))}
          value={figure}
          onChange={setChosen}
        />
      }
    >
      <Chart
        option={option}
        height={320}
        label={`${title}: ${headingOf(figure)}`}
        onPick={pickPoint}
      />
      <Rows
        rows={[...series.entries()]}
        keyOf={([place]) => place}
        columns={[
          {
            heading: t("trend.whole"),
            cell: ([place, own]) => (
              <>
                <Swatch colour={colourOf(place)} />
                {words.nameOf(own)}
              </>
            ),
          },
          ...figures.map(
            (name): Column<[number, Series]> => ({
              heading: headingOf(name),
              kind: "number",
              cell: ([, { total }]) => words.amount(total[name]),
            }),
          ),
        ]}
      />
      <Disclosure label={t("asTable")}>
        <Rows
          rows={points.filter(({ events }) => events > 0)}
          keyOf={(_, index) => index}
          empty={t("nobody")}
          columns={[
            {
              heading: t("trend.period"),
              cell: ({ own, index }) => words.within(own, periodNames[index] ?? ""),
            },
            ...figures.map(
              (name): Column<(typeof points)[number]> => ({
                heading: headingOf(name),
                kind: "number",
                cell: (point) =>
                  name === "users" ? (
                    <UsersButton pick={pickOf(point.own, point.index)} onPick={onPick} />
                  ) : (
                    words.amount(point[name])
                  ),
              }),
            ),
          ]}
        />
      </Disclosure>
    </Section>
  );
}

const formSchema = trendQuerySchema.omit(SCOPE_FIELDS);

function TrendAnalysis(definitions: EventDefinitions): ReactNode {
  const t = useTranslations("eventFields");
  const client = useTRPCClient();
  const [form, change] = useStored("query", formSchema, { event: definitions.events[0]?.name });
  return (
    <Analysis<TrendQuery, Trend>
      name="trend"
      definitions={definitions}
      steps={[form]}
      query={form}
      ask={client.analyses.trend.query}
      hasUsers={({ total }) => total.users > 0}
      fields={
        <>
          <StepFields label={t("event")} step={form} onChange={change} />
          <SumField event={form.event} value={form.sum} onChange={(sum) => change({ sum })} />
          <IntervalField value={form.interval} onChange={(interval) => change({ interval })} />
        </>
      }
    >
      {(shown) => <TrendResult {...shown} />}
    </Analysis>
  );
}

export function TrendPage(): ReactNode {
  return <AnalysisPage name="trend" analysis={TrendAnalysis} />;
}
