// The charts that have a band for each value, with a bar in it for each audience.
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Chart, type ChartClick, type ChartOption } from "../../../ui/charts/chart";
import { useChartColors } from "../../../ui/charts/theme";
import { tooltipContent, tooltipFor } from "../../../ui/charts/tooltip";
import { useFormat } from "../../../ui/use-format";
import type { ValueRows } from "../report/by-value";
import { isClear } from "../report/heat";
import { useReport } from "../report/report-context";
import { indexScale } from "./index-scale";

const BAR_PX = 10;
const AXIS_PX = 36;

interface ValueChartProps {
  values: ValueRows[];
  label: string;
  withTag?: boolean;
}

interface Bands {
  audienceIds: string[];
  frame: ChartOption;
  categories: { type: "category"; data: string[]; triggerEvent: true };
  down: ChartOption["yAxis"];
  height: number;
  onPick(click: ChartClick): void;
}

function useBands({ values, withTag }: ValueChartProps): Bands {
  const t = useTranslations("tgi");
  const colors = useChartColors();
  const { report, labels, colourOf, pick } = useReport();
  const nameOf = withTag ? labels.trait : labels.value;
  const audienceIds = values[0]?.rows.map((row) => row?.audienceId ?? "") ?? [];
  // On a line of its own, a long tag name cannot push the value out of sight.
  const data = values.map(({ first }) =>
    withTag ? `${labels.tag(first.tag)}\n${labels.value(first)}` : labels.value(first),
  );
  const categories = { type: "category", data, triggerEvent: true } as const;
  return {
    audienceIds,
    categories,
    height: values.length * ((audienceIds.length + 1) * BAR_PX + (withTag ? 14 : 8)) + AXIS_PX,
    down: {
      ...categories,
      inverse: true,
      axisLine: { lineStyle: { color: colors.dimmed } },
      axisLabel: {
        color: colors.text,
        width: 190,
        lineHeight: 14,
        overflow: "truncate",
        interval: 0,
      },
    },
    onPick({ index, x, y }) {
      const value = values[index];
      if (value) pick({ values: [value.first], x, y });
    },
    frame: {
      grid: {
        left: 4,
        right: 28,
        top: 8,
        bottom: 4,
        outerBoundsMode: "same",
        outerBoundsContain: "axisLabel",
      },
      tooltip: tooltipFor("bars", (index) => {
        const value = values[index];
        return tooltipContent(value ? nameOf(value.first) : "", [
          ...(value?.rows ?? [])
            .flatMap((row) => row ?? [])
            .map((row) => ({
              label: row.audience,
              color: colourOf(row.audienceId),
              value: `${labels.share(row.share)} · TGI ${labels.tgi(row.tgi)} (${labels.interval(row)})`,
            })),
          {
            label: report.baseline.name ?? t("everyone"),
            color: colors.neutral,
            value: labels.share(value?.first.baselineShare),
          },
        ]);
      }),
    },
  };
}

export function ShareBars(props: ValueChartProps): ReactNode {
  const { labels, colourOf } = useReport();
  const { neutral } = useChartColors();
  const { audienceIds, frame, down, height, onPick } = useBands(props);
  const option: ChartOption = {
    ...frame,
    yAxis: down,
    xAxis: { type: "value", axisLabel: { formatter: (share: number) => labels.share(share) } },
    series: [
      ...audienceIds.map((id, index) => ({
        type: "bar" as const,
        color: colourOf(id),
        data: props.values.map(({ rows }) => rows[index]?.share ?? null),
      })),
      {
        type: "bar",
        color: neutral,
        barGap: "10%",
        barCategoryGap: 8,
        data: props.values.map(({ first }) => first.baselineShare),
      },
    ],
  };
  return <Chart option={option} height={height} label={props.label} onPick={onPick} />;
}

/** The baseline's bins stand behind as bars, and each audience is a stepped outline over them. */
export function Histogram(props: ValueChartProps): ReactNode {
  const { labels, colourOf } = useReport();
  const { neutral } = useChartColors();
  const { audienceIds, frame, categories, onPick } = useBands(props);
  const starts = props.values.map(({ first }) => first.range?.gte ?? first.value);
  const option: ChartOption = {
    ...frame,
    xAxis: { ...categories, data: starts },
    yAxis: { type: "value", axisLabel: { formatter: (share: number) => labels.share(share) } },
    series: [
      {
        type: "bar",
        color: neutral,
        barCategoryGap: 1,
        barMaxWidth: "100%",
        itemStyle: { opacity: 0.6, borderRadius: 0 },
        data: props.values.map(({ first }) => first.baselineShare),
      },
      ...audienceIds.map((id, index) => ({
        type: "line" as const,
        step: "middle" as const,
        symbolSize: 3,
        color: colourOf(id),
        data: props.values.map(({ rows }) => rows[index]?.share ?? null),
      })),
    ],
  };
  return <Chart option={option} height={240} label={props.label} onPick={onPick} />;
}

/** Bars grow from 100, each with its interval as a line. An unclear one is pale. */
export function IndexBars(props: ValueChartProps): ReactNode {
  const format = useFormat();
  const { colourOf } = useReport();
  const { text } = useChartColors();
  const { audienceIds, frame, down, height, onPick } = useBands(props);
  const scale = indexScale(
    props.values.flatMap(({ rows }) => rows.flatMap((row) => row ?? [])),
    (tgi) => format.decimal(tgi, 0),
  );
  const thickness = audienceIds.length === 1 ? 14 : BAR_PX;
  const option: ChartOption = {
    ...frame,
    yAxis: down,
    xAxis: { type: "value", ...scale.axis },
    series: audienceIds.map((id, series) => ({
      type: "custom",
      encode: { x: 0, y: 1 },
      data: props.values.map((_, index) => [0, index]),
      renderItem({ dataIndex }, api) {
        const row = props.values[dataIndex]?.rows[series];
        if (!row || row.tgi === null) return undefined;
        const xOf = (tgi: number | null): number =>
          api.coord([scale.place(tgi ?? 100), dataIndex])[0] ?? 0;
        const offset = (series - (audienceIds.length - 1) / 2) * (thickness + 1);
        const y = (api.coord([0, dataIndex])[1] ?? 0) + offset;
        const opacity = isClear(row) ? 1 : 0.35;
        const from = xOf(100);
        const to = xOf(row.tgi);
        const bar = { x: Math.min(from, to), y: y - thickness / 2, width: Math.abs(to - from) };
        return {
          type: "group",
          children: [
            {
              type: "rect",
              shape: { ...bar, height: thickness, r: 2 },
              style: { fill: colourOf(id), opacity },
            },
            {
              type: "line",
              shape: { x1: xOf(row.low), x2: xOf(row.high), y1: y, y2: y },
              style: { stroke: text, lineWidth: 1.25, opacity },
            },
          ],
        };
      },
    })),
  };
  return <Chart option={option} height={height} label={props.label} onPick={onPick} />;
}
