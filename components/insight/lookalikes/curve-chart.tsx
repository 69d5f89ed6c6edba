import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { CurvePoint, LookalikeModel } from "@/server/shared/lookalikes";
import { Chart, type ChartOption } from "../../ui/charts/chart";
import { useChartColors } from "../../ui/charts/theme";
import { tooltipContent, tooltipFor } from "../../ui/charts/tooltip";
import { useFormat } from "../../ui/use-format";
import { useStatistics } from "../sheet/use-statistics";

interface CurveChartProps {
  model: LookalikeModel;
  chosen: CurvePoint | undefined;
  onPick(size: number): void;
}

export function CurveChart({ model, chosen, onPick }: CurveChartProps): ReactNode {
  const t = useTranslations("lookalikes");
  const format = useFormat();
  const { percent, number } = useStatistics();
  const colors = useChartColors();
  const { curve, baseRate, candidates } = model;
  const smallest = Math.max(1, Math.min(curve[0]?.size ?? 1, chosen?.size ?? candidates));
  const nameTextStyle = { color: colors.dimmed };
  const option: ChartOption = {
    grid: {
      left: 4,
      right: 24,
      top: 32,
      bottom: 4,
      outerBoundsMode: "same",
      outerBoundsContain: "all",
    },
    xAxis: {
      type: "log",
      min: smallest,
      max: candidates,
      name: t("size"),
      nameLocation: "middle",
      nameGap: 26,
      nameTextStyle,
      axisLabel: { formatter: format.compact },
    },
    yAxis: {
      type: "value",
      name: t("precision"),
      nameTextStyle,
      axisLabel: { formatter: (share: number) => percent(share) },
    },
    tooltip: tooltipFor("lines", (index) => {
      const point = curve[index] as CurvePoint;
      return tooltipContent(t("best", { count: point.size }), [
        { label: t("precision"), value: percent(point.precision) },
        { label: t("lift"), value: `${number(point.lift)}×` },
        { label: t("recall"), value: percent(point.recall) },
      ]);
    }),
    series: [
      {
        type: "line",
        symbol: "circle",
        symbolSize: 7,
        areaStyle: { opacity: 0.08 },
        data: curve.map(({ size, precision }) => [size, precision]),
      },
      {
        type: "line",
        silent: true,
        color: colors.dimmed,
        symbolSize: 0,
        lineStyle: { type: "dashed", width: 1 },
        tooltip: { show: false },
        label: { color: colors.dimmed, align: "left", offset: [6, 0], formatter: t("random") },
        data: [{ value: [smallest, baseRate], label: { show: true } }, [candidates, baseRate]],
      },
      {
        type: "scatter",
        silent: true,
        z: 5,
        symbolSize: 15,
        color: colors.series[1],
        itemStyle: { opacity: 1 },
        tooltip: { show: false },
        data: chosen ? [[chosen.size, chosen.precision]] : [],
      },
    ],
  };
  return (
    <Chart
      option={option}
      height={320}
      label={t("curveChart")}
      onPick={({ index }) => curve[index] && onPick(curve[index].size)}
    />
  );
}
