import { Box, Group, RangeSlider, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { resolveDay } from "@/server/shared/relative-days";
import type { Bound, ConditionOf } from "@/server/shared/rule";
import type { Histogram, Tag } from "@/server/shared/tags";
import type { ChartOption } from "../../ui/charts/chart";
import { LazyChart } from "../../ui/charts/lazy-chart";
import { useChartColors } from "../../ui/charts/theme";
import { tooltipContent, tooltipFor } from "../../ui/charts/tooltip";
import { LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { exactNumber } from "../values/values";

const HEIGHT = 72;
const DAY_MS = 86_400_000;

interface RangeHistogramProps {
  tag: Tag;
  combination: string[];
  range: ConditionOf<"range">;
  onChange(range: ConditionOf<"range">, mergeKey?: string): void;
}

/** Where a bound falls on the axis. This only shades bars: the server does the exact comparison. */
function placeOf(bound: Bound, tag: Tag): number {
  if (typeof bound === "object") {
    return resolveDay(bound, Math.floor(Date.now() / DAY_MS)) * DAY_MS;
  }
  return tag.kind === "date" ? Date.parse(String(bound)) : Number(bound);
}

function Bars({
  tag,
  range,
  onChange,
  histogram: { bins, min, max },
}: RangeHistogramProps & { histogram: Histogram }): ReactNode {
  const t = useTranslations("valueFields.range");
  const format = useFormat();
  const colors = useChartColors();
  if (bins.length < 2) {
    return null;
  }

  const lower = range.gte ?? range.gt;
  const upper = range.lte ?? range.lt;
  const first =
    lower === undefined
      ? 0
      : bins.filter(({ to }) => placeOf(to, tag) <= placeOf(lower, tag)).length;
  const isPastUpper = (from: string): boolean =>
    upper !== undefined &&
    (range.lte === undefined
      ? placeOf(from, tag) >= placeOf(upper, tag)
      : placeOf(from, tag) > placeOf(upper, tag));
  const end = Math.max(first, bins.filter(({ from }) => !isPastUpper(from)).length);

  /** Only the thumb that moved is snapped to a bin, so that a typed limit at the other end stays. */
  function slide([nextFirst, nextEnd]: [number, number]): void {
    const edge = (index: number): Bound | undefined => {
      const from = index > 0 ? bins[index]?.from : undefined;
      return from && tag.kind === "number" ? exactNumber(from) : from;
    };
    onChange(
      {
        ...range,
        ...(nextFirst !== first && { gt: undefined, gte: edge(nextFirst) }),
        ...(nextEnd !== end && { lte: undefined, lt: edge(nextEnd) }),
      },
      "slider",
    );
  }

  const option: ChartOption = {
    grid: { left: 6, right: 6, top: 2, bottom: 0 },
    xAxis: { type: "category", show: false, data: bins.map(({ from }) => from) },
    yAxis: { type: "value", show: false, max: "dataMax" },
    tooltip: tooltipFor("bars", (index) => {
      const bin = bins[index];
      return tooltipContent(t("bin", { from: bin?.from ?? "", to: bin?.to ?? "" }), [
        { label: t("users"), value: format.count(bin?.count ?? 0) },
      ]);
    }),
    series: {
      type: "bar",
      barCategoryGap: "12%",
      barMaxWidth: "100%",
      data: bins.map(({ count }, index) => ({
        value: count,
        itemStyle: { color: index >= first && index < end ? colors.series[0] : colors.neutral },
      })),
    },
  };

  return (
    <Box>
      <LazyChart option={option} height={HEIGHT} label={t("histogram", { tag: tag.name })} />
      <RangeSlider
        size="sm"
        label={null}
        min={0}
        max={bins.length}
        minRange={1}
        value={[first, end]}
        onChange={slide}
        thumbFromLabel={t("lowerThumb")}
        thumbToLabel={t("upperThumb")}
      />
      <Group justify="space-between" mt={2}>
        <Text fz={11} c="dimmed">
          {min}
        </Text>
        <Text fz={11} c="dimmed">
          {max}
        </Text>
      </Group>
    </Box>
  );
}

export function RangeHistogram(props: RangeHistogramProps): ReactNode {
  const query = useQuery(
    useTRPC().tags.histogram.queryOptions({ key: props.tag.key, dimensions: props.combination }),
  );
  return (
    <QueryState query={query} loading={<LoadingState rows={1} height={HEIGHT + 31} />}>
      {(histogram) => <Bars {...props} histogram={histogram} />}
    </QueryState>
  );
}
