"use client";

import { useComputedColorScheme } from "@mantine/core";
import { BarChart, type BarSeriesOption, LineChart, type LineSeriesOption } from "echarts/charts";
import {
  GridComponent,
  type GridComponentOption,
  LegendComponent,
  type LegendComponentOption,
  TooltipComponent,
  type TooltipComponentOption,
} from "echarts/components";
import { type ComposeOption, type EChartsType, init, use as register } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { chartColors, chartTheme, type Scheme } from "./theme";

register([BarChart, LineChart, GridComponent, LegendComponent, TooltipComponent, SVGRenderer]);

export type ChartOption = ComposeOption<
  | BarSeriesOption
  | LineSeriesOption
  | GridComponentOption
  | LegendComponentOption
  | TooltipComponentOption
>;

export function useChartColors(): (typeof chartColors)[Scheme] {
  return chartColors[useComputedColorScheme("light")];
}

interface ChartProps {
  /** A tooltip's `formatter` must return `tooltipContent`, never a string. */
  option: ChartOption;
  height: number;
  /** What the chart shows, for those who cannot see it. */
  label: string;
}

export function Chart({ option, height, label }: ChartProps): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const scheme = useComputedColorScheme("light");
  const [chart, setChart] = useState<EChartsType>();

  useEffect(() => {
    if (!container.current) {
      return;
    }
    const created = init(container.current, chartTheme(scheme), { renderer: "svg" });
    const observer = new ResizeObserver(() => created.resize());
    observer.observe(container.current);
    setChart(created);
    return () => {
      observer.disconnect();
      created.dispose();
    };
  }, [scheme]);

  useEffect(() => {
    if (chart && !chart.isDisposed()) {
      chart.setOption({ animation: false, ...option }, { notMerge: true });
    }
  }, [chart, option]);

  return <div ref={container} role="img" aria-label={label} style={{ height, minWidth: 0 }} />;
}
