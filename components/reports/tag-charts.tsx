import { SimpleGrid, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TgiReport } from "@/server/shared/reports";
import { Chart, type ChartOption, useChartColors } from "../charts/chart";
import { tooltipContent } from "../charts/tooltip";
import { useFormat } from "../ui/use-format";
import { byValue } from "./by-value";
import { useLabels } from "./use-labels";

/** The TGI of a value that is exactly as common as in the baseline. Bars grow from here. */
const PAR = 100;
const BAR_PX = 11;
const AXIS_PX = 36;

export function TagCharts({ report, tagName }: { report: TgiReport; tagName: string }): ReactNode {
  const t = useTranslations("reports");
  const format = useFormat();
  const labels = useLabels();
  const colors = useChartColors();
  const values = byValue(report);
  const height = values.length * ((report.audiences.length + 1) * BAR_PX + 10) + AXIS_PX;

  const frame: ChartOption = {
    grid: {
      left: 4,
      right: 28,
      top: 4,
      bottom: 4,
      outerBoundsMode: "same",
      outerBoundsContain: "axisLabel",
    },
    yAxis: {
      type: "category",
      inverse: true,
      data: values.map(({ first }) => labels.value(first)),
      axisLine: { lineStyle: { color: colors.dimmed } },
      axisLabel: { color: colors.text, width: 180, overflow: "truncate", interval: 0 },
    },
    tooltip: {
      trigger: "axis",
      confine: true,
      axisPointer: { type: "shadow" },
      formatter(points) {
        const value = values[[points].flat()[0]?.dataIndex ?? 0];
        return tooltipContent(value ? labels.value(value.first) : "", [
          ...report.audiences.map(({ name }, index) => ({
            label: name,
            color: colors.series[index],
            value: `${labels.share(value?.rows[index]?.share)} · TGI ${labels.tgi(value?.rows[index]?.tgi)}`,
          })),
          {
            label: report.baseline.name ?? t("everyone"),
            color: colors.neutral,
            value: labels.share(value?.first.baselineShare),
          },
        ]);
      },
    },
  };

  const shares: ChartOption = {
    ...frame,
    xAxis: { type: "value", axisLabel: { formatter: (share: number) => format.percent(share) } },
    series: [
      ...report.audiences.map((_, index) => ({
        type: "bar" as const,
        data: values.map(({ rows }) => rows[index]?.share ?? null),
      })),
      {
        type: "bar",
        color: colors.neutral,
        barGap: "10%",
        barCategoryGap: 10,
        data: values.map(({ first }) => first.baselineShare),
      },
    ],
  };

  const indices: ChartOption = {
    ...frame,
    xAxis: {
      type: "value",
      // The axis may round down past a TGI of 0, which nothing can have.
      axisLabel: {
        formatter: (offset: number) => (offset < -PAR ? "" : format.count(offset + PAR)),
      },
    },
    series: report.audiences.map((_, index) => ({
      type: "bar",
      barGap: "10%",
      barMaxWidth: 14,
      data: values.map(({ rows }) => {
        const tgi = rows[index]?.tgi;
        return typeof tgi === "number" ? tgi - PAR : null;
      }),
    })),
  };

  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} spacing={32}>
      <div>
        <Title order={3} mb={6}>
          {t("shareChart")}
        </Title>
        <Chart option={shares} height={height} label={t("shareChartOf", { tag: tagName })} />
      </div>
      <div>
        <Title order={3} mb={6}>
          {t("tgiChart")}
        </Title>
        <Chart option={indices} height={height} label={t("tgiChartOf", { tag: tagName })} />
      </div>
    </SimpleGrid>
  );
}
