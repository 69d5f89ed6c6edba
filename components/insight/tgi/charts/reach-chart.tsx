import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TgiRow } from "@/server/shared/reports";
import { Chart, type ChartOption } from "../../../ui/charts/chart";
import { useChartColors } from "../../../ui/charts/theme";
import { tooltipContent, tooltipFor } from "../../../ui/charts/tooltip";
import { useFormat } from "../../../ui/use-format";
import { useReport } from "../report/report-context";
import { indexScale } from "./index-scale";

interface ReachChartProps {
  rows: TgiRow[];
  /** Those that get a label. The others have only their tooltip. */
  named: TgiRow[];
  height: number;
}

/** A point for each finding. Those at the top right are both typical of the audience and widespread in it. */
export function ReachChart({ rows, named, height }: ReachChartProps): ReactNode {
  const t = useTranslations("tgi");
  const format = useFormat();
  const colors = useChartColors();
  const { report, labels, colourOf, pick } = useReport();
  const points = rows.filter(({ tgi }) => tgi !== null);
  const scale = indexScale(points, (tgi) => format.decimal(tgi, 0));
  // A choice's value is clear on its own, but values such as "Yes" or "3 to <5" need their tag's
  // name.
  const nameOf = (row: TgiRow): string =>
    report.tags.find(({ key }) => key === row.tag)?.kind === "choice"
      ? labels.value(row)
      : `${labels.tag(row.tag)}\n${labels.value(row)}`;
  const option: ChartOption = {
    grid: {
      left: 4,
      right: 72,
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
    tooltip: tooltipFor("points", (index) => {
      const row = points[index];
      return tooltipContent(row ? labels.trait(row) : "", [
        {
          label: t("users"),
          value: `${format.count(row?.count ?? 0)} · ${labels.share(row?.share)}`,
        },
        { label: "TGI", value: `${labels.tgi(row?.tgi)} (${labels.interval(row)})` },
      ]);
    }),
    series: [
      {
        type: "scatter",
        symbolSize: 9,
        color: colourOf(points[0]?.audienceId ?? ""),
        label: {
          show: true,
          position: "right",
          color: colors.text,
          fontSize: 11,
          width: 110,
          overflow: "truncate",
          formatter: ({ dataIndex }) => (points[dataIndex] ? nameOf(points[dataIndex]) : ""),
        },
        labelLayout: { hideOverlap: true },
        data: points.map((row) => ({
          value: [row.share ?? 0, scale.place(row.tgi ?? 100)],
          label: { show: named.includes(row) },
          itemStyle: { opacity: named.includes(row) ? 1 : 0.45 },
        })),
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
