import { Group, NativeSelect } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { METRIC_LIMITS, type MetricResult } from "@/server/shared/metrics";
import { Chart, type ChartOption } from "../../ui/charts/chart";
import { tooltipContent, tooltipFor } from "../../ui/charts/tooltip";
import { Section } from "../../ui/section";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { isNumeric, METRIC_POLL_MS, useMetricWords } from "./use-words";

/** One column of numbers over the key: a line through time, and otherwise bars. */
export function ResultChart({
  id,
  result: latest,
}: {
  id: string;
  result: MetricResult;
}): ReactNode {
  const t = useTranslations("metrics.chart");
  const format = useFormat();
  const words = useMetricWords();
  const [chosen, setChosen] = useState<string>();
  const { data } = useQuery(
    useTRPC().metrics.top.queryOptions(
      { metric: id, limit: METRIC_LIMITS.rowsPerRequest },
      {
        enabled: latest.columns.some(isNumeric),
        refetchInterval: METRIC_POLL_MS,
        placeholderData: keepPreviousData,
      },
    ),
  );
  const numeric = data?.result.columns.filter(isNumeric) ?? [];
  const shown = numeric.find(({ name }) => name === chosen) ?? numeric[0];
  if (!data?.rows.length || !shown) return null;

  const { key } = data.result;
  const isSeries = key.type === "date" || key.type === "time";
  const rows = isSeries ? data.rows.toReversed() : data.rows;
  const values = rows.map((row) =>
    row.values[shown.name] === null ? null : Number(row.values[shown.name]),
  );
  // A day has no zone, and must stay the same day on the reader's clock.
  const momentOf = (text: string): number =>
    Date.parse(key.type === "date" ? `${text}T00:00:00` : text);
  const option: ChartOption = {
    grid: { left: 8, right: 24, top: 12, bottom: 8 },
    xAxis: isSeries
      ? {
          type: "time",
          minInterval: key.type === "date" ? 86_400_000 : 0,
          axisLabel: { hideOverlap: true, formatter: { month: "{yyyy}-{MM}", day: "{MM}-{dd}" } },
        }
      : {
          type: "category",
          data: rows.map((row) => row.key),
          axisLabel: { width: 120, overflow: "truncate" },
        },
    yAxis: {
      type: "value",
      axisLabel: {
        formatter: (value: number) =>
          Math.abs(value) < 1000 ? words.cell(value, shown) : format.compact(value),
      },
    },
    tooltip: tooltipFor("lines", (index) => {
      const row = rows[index];
      const lines = numeric.map((own) => ({
        label: own.name,
        value: words.cell(row?.values[own.name], own),
      }));
      return tooltipContent(words.cell(row?.key, key), lines);
    }),
    series: isSeries
      ? {
          type: "line",
          symbol: "circle",
          showSymbol: rows.length <= 100,
          data: rows.map((row, place) => [momentOf(row.key), values[place]]),
        }
      : { type: "bar", barMaxWidth: 48, data: values },
  };
  const title = t("title", { column: shown.name, key: key.name });
  return (
    <Section
      title={title}
      actions={
        <Group gap="sm">
          {data.result.rows > rows.length && (
            <Hint>{t(isSeries ? "latest" : "first", { count: rows.length })}</Hint>
          )}
          {numeric.length > 1 && (
            <NativeSelect
              size="xs"
              aria-label={t("column")}
              data={numeric.map(({ name }) => name)}
              value={shown.name}
              onChange={({ currentTarget }) => setChosen(currentTarget.value)}
            />
          )}
        </Group>
      }
    >
      <Chart option={option} height={300} label={title} />
    </Section>
  );
}
