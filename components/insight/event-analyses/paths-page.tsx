"use client";

import { Checkbox } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChoiceField } from "@/components/ui/choice-field";
import {
  ANALYSIS_LIMITS,
  type PathNode,
  type Paths,
  type PathsQuery,
  pathsQuerySchema,
  SCOPE_FIELDS,
} from "@/server/shared/analyses";
import { DurationField } from "../../fields/events/duration-field";
import { StepFields } from "../../fields/events/step-fields";
import { useEventNames } from "../../fields/events/use-event-names";
import { useEventWords } from "../../fields/events/use-event-words";
import type { EventDefinitions } from "../../ingest/events/with-events";
import { Chart, type ChartClick, type ChartOption } from "../../ui/charts/chart";
import { useChartColors } from "../../ui/charts/theme";
import { tooltipContent } from "../../ui/charts/tooltip";
import { Disclosure } from "../../ui/disclosure";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { Analysis, type Shown } from "./analysis";
import { AnalysisPage } from "./analysis-page";
import { type Picked, UsersButton } from "./save-dialog";
import { useSeriesWords } from "./use-series-words";
import { useStored } from "./use-stored";

type Series = Paths["series"][number];

function PathsOfSeries({ query, result: series, onPick }: Shown<PathsQuery, Series>): ReactNode {
  const t = useTranslations("eventAnalyses");
  const format = useFormat();
  const words = useSeriesWords(query);
  const colours = useChartColors();
  const { names } = useEventNames();
  const { nodes, links } = series;
  const { direction } = query;
  const title = t(`paths.${direction}Title`, { event: useEventWords().step(query) });
  const total = nodes[0]?.users ?? 0;
  const isBackward = direction === "before";

  function nameOf({ events }: PathNode): string {
    if (events.length === 0) return t(isBackward ? "paths.nothingBefore" : "paths.nothingAfter");
    return events.length === 1 ? (events[0] ?? "") : t("paths.others", { count: events.length });
  }

  /** An event keeps its colour from step to step. */
  function colourOf({ events }: PathNode): string | undefined {
    const place = events.length === 1 ? names.indexOf(events[0] ?? "") : -1;
    return place < 0 ? colours.neutral : colours.series[place % colours.series.length];
  }

  function pickOf(places: number[], users: number): Picked {
    const passed = places.flatMap((place) => nodes[place] ?? []);
    const route = (isBackward ? passed.toReversed() : passed).map(nameOf).join(" → ");
    const name = t("paths.name", { title, step: passed.at(-1)?.step ?? 0, route });
    const cellNodes = passed.map(({ step, events }) => ({ step, events }));
    return {
      cell: { type: "paths", query, nodes: cellNodes },
      series,
      name: words.within(series, name),
      users,
    };
  }

  function pickAt({ index, isLink }: Omit<ChartClick, "x" | "y" | "series">): Picked {
    const link = isLink ? links[index] : undefined;
    return link
      ? pickOf([link.source, link.target], link.users)
      : pickOf([index], nodes[index]?.users ?? 0);
  }

  // Time runs from left to right, whichever way the paths were traced.
  const lastStep = Math.max(0, ...nodes.map(({ step }) => step));
  const depthOf = ({ step }: PathNode): number => (isBackward ? lastStep - step : step);
  const option: ChartOption = {
    tooltip: {
      confine: true,
      formatter(point) {
        const { dataIndex = 0, dataType } = [point].flat()[0] ?? {};
        const { name, users } = pickAt({ index: dataIndex, isLink: dataType === "edge" });
        return tooltipContent(name, [
          {
            label: t("figures.users"),
            value: `${format.count(users)} · ${format.share(users, total)}`,
          },
        ]);
      },
    },
    series: {
      type: "sankey",
      left: 2,
      right: 2,
      top: 12,
      bottom: 12,
      nodeWidth: 12,
      nodeGap: 22,
      // Keeps each step in order of size.
      layoutIterations: 0,
      draggable: false,
      emphasis: { focus: "adjacency" },
      lineStyle: { color: isBackward ? "source" : "target", opacity: 0.25 },
      label: {
        color: colours.text,
        fontSize: 11,
        width: 140,
        overflow: "truncate",
        formatter({ dataIndex }) {
          const node = nodes[dataIndex];
          return node ? `${nameOf(node)}\n${format.count(node.users)}` : "";
        },
      },
      data: nodes.map((node, place) => ({
        name: String(place),
        depth: depthOf(node),
        itemStyle: { color: colourOf(node) },
        label: { position: depthOf(node) === lastStep ? "left" : "right" },
      })),
      links: links.map(({ source, target, users }) => ({
        source: String(isBackward ? target : source),
        target: String(isBackward ? source : target),
        value: users,
      })),
    },
  };

  const moves = links.map(({ source, target, users }) => pickOf([source, target], users));
  return (
    <Section title={words.within(series, title)} description={t(`paths.${direction}Note`)}>
      {total === 0 ? (
        <Hint size="sm">{t("nobody")}</Hint>
      ) : (
        <>
          <Chart
            option={option}
            height={480}
            label={title}
            onPick={(click) => onPick?.(pickAt(click))}
          />
          <Disclosure label={t("asTable")}>
            <Rows
              rows={moves}
              keyOf={(_, index) => index}
              columns={[
                { heading: t("paths.move"), cell: ({ name }) => name },
                {
                  heading: t("figures.users"),
                  kind: "number",
                  cell: (pick) => <UsersButton pick={pick} onPick={onPick} />,
                },
              ]}
            />
          </Disclosure>
        </>
      )}
    </Section>
  );
}

const formSchema = pathsQuerySchema.omit(SCOPE_FIELDS);
const LENGTHS = Array.from({ length: ANALYSIS_LIMITS.pathSteps }, (_, index) => String(index + 1));

function PathsAnalysis(definitions: EventDefinitions): ReactNode {
  const t = useTranslations("eventAnalyses");
  const client = useTRPCClient();
  const [form, change] = useStored("query", formSchema, { event: definitions.events[0]?.name });
  return (
    <Analysis<PathsQuery, Paths>
      name="paths"
      definitions={definitions}
      steps={[form]}
      query={form}
      ask={client.analyses.paths.query}
      hasUsers={({ nodes }) => nodes.length > 0}
      fields={
        <>
          <StepFields label={t("event")} step={form} onChange={change} />
          <ChoiceField
            size="xs"
            label={t("paths.direction")}
            options={["after", "before"]}
            nameOf={(direction) => t(`paths.${direction}`)}
            value={form.direction}
            onChange={(direction) => change({ direction })}
          />
          <ChoiceField
            size="xs"
            label={t("paths.steps")}
            options={LENGTHS}
            nameOf={String}
            value={String(form.steps)}
            onChange={(steps) => change({ steps: Number(steps) })}
          />
          <DurationField
            label={t("paths.within")}
            value={form.within}
            onChange={(within) => change({ within })}
          />
          <Checkbox
            size="xs"
            label={t("paths.mergeRepeats")}
            checked={form.mergeRepeats}
            onChange={({ target }) => change({ mergeRepeats: target.checked })}
          />
        </>
      }
    >
      {(shown) =>
        [...shown.result.series.entries()].map(([place, series]) => (
          <PathsOfSeries key={place} {...shown} result={series} />
        ))
      }
    </Analysis>
  );
}

export function PathsPage(): ReactNode {
  return <AnalysisPage name="paths" analysis={PathsAnalysis} />;
}
