"use client";

import { Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { z } from "zod";
import {
  type Funnel,
  type FunnelQuery,
  funnelQuerySchema,
  SCOPE_FIELDS,
} from "@/server/shared/analyses";
import { stepSchema } from "@/server/shared/rule";
import { DurationField } from "../../fields/events/duration-field";
import { StepList } from "../../fields/events/step-fields";
import { useEventWords } from "../../fields/events/use-event-words";
import type { EventDefinitions } from "../../ingest/events/with-events";
import { Chart, type ChartOption } from "../../ui/charts/chart";
import { useChartColors } from "../../ui/charts/theme";
import { tooltipContent, tooltipFor } from "../../ui/charts/tooltip";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { Swatch } from "../sheet/parts";
import { Analysis, type Shown } from "./analysis";
import { AnalysisPage } from "./analysis-page";
import { type Picked, UsersButton } from "./save-dialog";
import { useSeriesWords } from "./use-series-words";
import { useStored } from "./use-stored";

type Series = Funnel["series"][number];

/** More bars than this have no room for their figures. */
const LABELLED_BARS = 18;

function FunnelResult({
  query,
  result: { series },
  onPick,
}: Shown<FunnelQuery, Funnel>): ReactNode {
  const t = useTranslations("eventAnalyses");
  const format = useFormat();
  const words = useSeriesWords(query);
  const names = query.steps.map(useEventWords().step);
  const colours = useChartColors().series;
  const colourOf = (place: number): string => colours[place % colours.length] ?? "";
  const usersAt = ({ steps }: Series, index: number): number => steps[index]?.users ?? 0;
  const shareAt = (own: Series, index: number): string =>
    format.share(usersAt(own, index), usersAt(own, 0));

  function pickOf(own: Series, index: number, dropped = false): Picked {
    const before = names.slice(0, index).join(" → ");
    const name = dropped
      ? t("funnel.droppedName", { before, step: names[index] ?? "" })
      : names.slice(0, index + 1).join(" → ");
    return {
      cell: { type: "funnel", query, step: index + 1, dropped },
      series: own,
      name: words.within(own, name),
      users: dropped ? (own.steps[index]?.dropped ?? 0) : usersAt(own, index),
    };
  }

  const option: ChartOption = {
    grid: { left: 8, right: 8, top: 24, bottom: 28 },
    xAxis: {
      type: "category",
      data: query.steps.map(({ event }, index) => `${index + 1}. ${event}`),
      axisLabel: { width: 160, overflow: "truncate" },
    },
    yAxis: { type: "value", max: 1, axisLabel: { formatter: format.percent } },
    tooltip: tooltipFor("bars", (index) => {
      const lines = series.map((own, place) => ({
        label: words.nameOf(own),
        value: `${format.count(usersAt(own, index))} · ${shareAt(own, index)}`,
        color: colourOf(place),
      }));
      return tooltipContent(names[index] ?? "", lines);
    }),
    series: series.map((own) => ({
      type: "bar",
      barMaxWidth: 120,
      data: own.steps.map(({ users }) => users / (usersAt(own, 0) || 1)),
      label: {
        show: series.length * names.length <= LABELLED_BARS,
        position: "top",
        formatter: ({ dataIndex }) => shareAt(own, dataIndex),
      },
    })),
  };

  function pickBar({ series: place, index }: { series: number; index: number }): void {
    const pick = series[place] && pickOf(series[place], index);
    if (pick?.users) onPick?.(pick);
  }

  return (
    <>
      <Section title={t("funnel.chart")}>
        <Chart option={option} height={300} label={t("funnel.chart")} onPick={pickBar} />
        {series.length > 1 && (
          <Group gap="4px 16px" fz="xs">
            {[...series.entries()].map(([place, own]) => (
              <span key={place}>
                <Swatch colour={colourOf(place)} />
                {words.nameOf(own)}
              </span>
            ))}
          </Group>
        )}
      </Section>
      {[...series.entries()].map(([place, own]) => (
        <Section key={place} title={words.nameOf(own)}>
          <Rows
            rows={[...names.keys()]}
            keyOf={(index) => index}
            columns={[
              { heading: t("funnel.step"), cell: (index) => `${index + 1}. ${names[index]}` },
              {
                heading: t("figures.users"),
                kind: "number",
                cell: (index) => <UsersButton pick={pickOf(own, index)} onPick={onPick} />,
              },
              {
                heading: t("funnel.ofFirst"),
                kind: "number",
                cell: (index) => shareAt(own, index),
              },
              {
                heading: t("funnel.ofPrevious"),
                kind: "number",
                cell: (index) => format.share(usersAt(own, index), usersAt(own, index - 1)),
              },
              {
                heading: t("funnel.dropped"),
                kind: "number",
                cell: (index) =>
                  index > 0 ? <UsersButton pick={pickOf(own, index, true)} onPick={onPick} /> : "–",
              },
            ]}
          />
        </Section>
      ))}
    </>
  );
}

const formSchema = funnelQuerySchema.omit(SCOPE_FIELDS).extend({ steps: z.array(stepSchema) });

function FunnelAnalysis(definitions: EventDefinitions): ReactNode {
  const t = useTranslations("eventFields");
  const client = useTRPCClient();
  const [form, change] = useStored("query", formSchema, {
    steps: definitions.events.slice(0, 2).map(({ name }) => ({ event: name })),
    within: "7d",
  });
  return (
    <Analysis<FunnelQuery, Funnel>
      name="funnel"
      definitions={definitions}
      steps={form.steps}
      query={form.steps.length > 0 ? form : undefined}
      ask={client.analyses.funnel.query}
      hasUsers={({ steps }) => steps.some(({ users }) => users > 0)}
      fields={
        <>
          <StepList steps={form.steps} onChange={(steps) => change({ steps })} />
          <DurationField
            label={t("within")}
            value={form.within}
            onChange={(within) => change({ within })}
          />
        </>
      }
    >
      {(shown) => <FunnelResult {...shown} />}
    </Analysis>
  );
}

export function FunnelPage(): ReactNode {
  return <AnalysisPage name="funnel" analysis={FunnelAnalysis} />;
}
