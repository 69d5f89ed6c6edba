import { Box, Group, Progress, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Histogram } from "@/server/shared/tags";
import type { ChartOption } from "../../ui/charts/chart";
import { LazyChart } from "../../ui/charts/lazy-chart";
import { tooltipContent, tooltipFor } from "../../ui/charts/tooltip";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";

interface CountBarsProps {
  rows: readonly { value: string; label: string; title?: string; count: number }[];
  /** If set, each count is also shown as a share of this. */
  whole?: number | undefined;
  isBusy?: boolean;
}

export function CountBars({ rows, whole, isBusy }: CountBarsProps): ReactNode {
  const format = useFormat();
  const largest = Math.max(1, ...rows.map(({ count }) => count));
  return (
    <Stack component="ul" gap={10} m={0} p={0} aria-busy={isBusy}>
      {rows.map(({ value, label, title = value, count }) => (
        <Box component="li" key={value} display="block">
          <Group gap="xs" wrap="nowrap" mb={3}>
            <Text size="sm" flex={1} title={title} truncate>
              {label}
            </Text>
            <Text size="sm">{format.count(count)}</Text>
            {whole !== undefined && (
              <Hint w={48} ta="right">
                {format.share(count, whole)}
              </Hint>
            )}
          </Group>
          <Progress size={5} value={(100 * count) / largest} aria-hidden />
        </Box>
      ))}
    </Stack>
  );
}

export function HistogramChart({
  histogram: { bins, min, max },
}: {
  histogram: Histogram;
}): ReactNode {
  const t = useTranslations("tagFields.histogram");
  const format = useFormat();
  const span = t("span", { min: min ?? "–", max: max ?? "–" });
  const option: ChartOption = {
    grid: { left: 8, right: 16, top: 12, bottom: 8 },
    xAxis: { type: "category", data: bins.map(({ from }) => from) },
    yAxis: { type: "value", minInterval: 1, axisLabel: { formatter: format.compact } },
    tooltip: tooltipFor("bars", (index) => {
      const { from = "", to = "", count = 0 } = bins[index] ?? {};
      return tooltipContent(t("bin", { from, to }), [
        { label: t("users"), value: format.count(count) },
      ]);
    }),
    series: [
      { type: "bar", barCategoryGap: "12%", barMaxWidth: 80, data: bins.map(({ count }) => count) },
    ],
  };
  return (
    <>
      <LazyChart option={option} height={260} label={`${t("title")}. ${span}`} />
      <Hint>{span}</Hint>
    </>
  );
}
