import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TgiRow } from "@/server/shared/reports";
import { Chart, type ChartOption, useChartColors } from "../../charts/chart";
import { tooltipContent } from "../../charts/tooltip";
import { useFormat } from "../../ui/use-format";
import { useReport } from "../report-context";
import { indexScale } from "./index-scale";

/** A point for each finding. Those at the top right are both typical of the audience and widespread in it. */
export function ReachChart({ rows, height }: { rows: TgiRow[]; height: number }): ReactNode {
  const t = useTranslations("reports");
  const format = useFormat();
  const colors = useChartColors();
  const { labels, colourOf, pick } = useReport();
  const points = rows.filter(({ tgi }) => tgi !== null);
  const scale = indexScale(points, (tgi) => format.decimal(tgi, 0));
  const option: ChartOption = {
    grid: {
      left: 4,
      right: 28,
      top: 28,
      bottom: 4,
      outerBoundsMode: "same",
      outerBoundsContain: "all",
    },
    xAxis: {
      type: "value",
      name: t("reachAxis"),
      nameLocation: "middle",
      nameGap: 26,
      nameTextStyle: { color: colors.dimmed },
      axisLine: { lineStyle: { color: colors.dimmed } },
      axisLabel: { formatter: (share: number) => labels.share(share) },
    },
    yAxis: { type: "value", name: "TGI", nameTextStyle: { color: colors.dimmed }, ...scale.axis },
    tooltip: {
      confine: true,
      formatter(point) {
        const row = points[[point].flat()[0]?.dataIndex ?? 0];
        return tooltipContent(row ? labels.trait(row) : "", [
          {
            label: t("users"),
            value: `${format.count(row?.count ?? 0)} · ${labels.share(row?.share)}`,
          },
          { label: "TGI", value: `${labels.tgi(row?.tgi)} (${labels.interval(row)})` },
        ]);
      },
    },
    series: [
      {
        type: "scatter",
        symbolSize: 9,
        color: colourOf(points[0]?.audienceId ?? ""),
        label: {
          show: true,
          position: "top",
          color: colors.text,
          fontSize: 11,
          width: 110,
          overflow: "truncate",
          formatter: ({ dataIndex }) => (points[dataIndex] ? labels.value(points[dataIndex]) : ""),
        },
        labelLayout: { hideOverlap: true },
        data: points.map(({ share, tgi }) => [share ?? 0, scale.place(tgi ?? 100)]),
      },
    ],
  };
  return (
    <Chart
      option={option}
      height={height}
      label={t("reachChartOf")}
      onPick={({ index, x, y }) => points[index] && pick({ values: [points[index]], x, y })}
    />
  );
}
