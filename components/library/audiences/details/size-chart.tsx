import { useTranslations } from "next-intl";
import { type ReactNode, useMemo } from "react";
import { Hint } from "@/components/ui/text";
import type { SizePoint } from "@/server/shared/audiences";
import { Chart, type ChartOption } from "../../../ui/charts/chart";
import { useChartColors } from "../../../ui/charts/theme";
import { tooltipContent } from "../../../ui/charts/tooltip";
import { useFormat } from "../../../ui/use-format";

/** Beyond this many points, only saved versions get a mark. */
const MARKED_POINTS = 60;
const SHORT_SPAN_MS = 5 * 86_400_000;

export function SizeChart({ points }: { points: SizePoint[] }): ReactNode {
  const t = useTranslations("audiences.sizes");
  const format = useFormat();
  const colors = useChartColors();

  const option = useMemo((): ChartOption => {
    const times = points.map(({ measuredAt }) => Date.parse(measuredAt));
    const isShort = (times.at(-1) ?? 0) - (times[0] ?? 0) < SHORT_SPAN_MS;
    return {
      grid: { left: 0, right: 24, top: 12, bottom: 0, outerBoundsMode: "same" },
      xAxis: {
        type: "time",
        splitNumber: 3,
        // Labels end at the minute, and would repeat.
        minInterval: 60_000,
        axisLine: { lineStyle: { color: colors.line } },
        axisTick: { show: false },
        axisLabel: {
          color: colors.dimmed,
          hideOverlap: true,
          formatter: (time: number) =>
            (isShort ? format.dateTime : format.date)(new Date(time).toISOString()),
        },
      },
      yAxis: {
        type: "value",
        minInterval: 1,
        splitNumber: 4,
        axisLabel: { formatter: format.compact },
      },
      tooltip: {
        trigger: "axis",
        formatter(hovered) {
          const point = points[[hovered].flat()[0]?.dataIndex ?? 0] as SizePoint;
          return tooltipContent(format.dateTime(point.measuredAt), [
            {
              label: t(point.cause, { version: point.version }),
              value: point.count === null ? t("broken") : format.count(point.count),
            },
          ]);
        },
      },
      series: {
        type: "line",
        // A size holds until the next point.
        step: "end",
        showAllSymbol: true,
        areaStyle: { opacity: 0.08 },
        data: points.map(({ count, cause }, index) => ({
          value: [times[index], count],
          symbol: cause === "saved" ? "diamond" : points.length > MARKED_POINTS ? "none" : "circle",
          symbolSize: cause === "saved" ? 12 : 6,
        })),
      },
    };
  }, [points, t, format, colors]);

  if (points.length < 2) {
    return (
      <Hint size="sm" ta="center" my="auto" py="xl">
        {t("empty")}
      </Hint>
    );
  }
  return <Chart option={option} height={200} label={t("chart", { count: points.length })} />;
}
