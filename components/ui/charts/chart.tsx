import { useComputedColorScheme } from "@mantine/core";
import {
  BarChart,
  type BarSeriesOption,
  CustomChart,
  type CustomSeriesOption,
  LineChart,
  type LineSeriesOption,
  SankeyChart,
  type SankeySeriesOption,
  ScatterChart,
  type ScatterSeriesOption,
} from "echarts/charts";
import {
  GridComponent,
  type GridComponentOption,
  LegendComponent,
  type LegendComponentOption,
  TooltipComponent,
  type TooltipComponentOption,
} from "echarts/components";
import { type ComposeOption, type EChartsType, init, use as register } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import classes from "./chart.module.css";
import { chartTheme } from "./theme";

register([
  BarChart,
  CustomChart,
  LineChart,
  SankeyChart,
  ScatterChart,
  GridComponent,
  LegendComponent,
  TooltipComponent,
  LabelLayout,
  SVGRenderer,
]);

export type ChartOption = ComposeOption<
  | BarSeriesOption
  | CustomSeriesOption
  | LineSeriesOption
  | SankeySeriesOption
  | ScatterSeriesOption
  | GridComponentOption
  | LegendComponentOption
  | TooltipComponentOption
>;

/** A click on a bar, a point or a category's label, at a place in the window. */
export interface ChartClick {
  series: number;
  index: number;
  /** In a Sankey chart: `index` is that of a link, not of a node. */
  isLink: boolean;
  x: number;
  y: number;
}

export interface ChartProps {
  /** A tooltip's `formatter` must return `tooltipContent`, never a string. */
  option: ChartOption;
  height: number;
  /** What the chart shows, for those who cannot see it. */
  label: string;
  onPick?(click: ChartClick): void;
}

/** Paper is laid out before any script can redraw, so the drawing has to be able to scale. */
function makeScalable(chart: EChartsType): void {
  const box = `0 0 ${chart.getWidth()} ${chart.getHeight()}`;
  chart.getDom().querySelector("svg")?.setAttribute("viewBox", box);
}

export function Chart({ option, height, label, onPick }: ChartProps): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const chart = useRef<EChartsType>(undefined);
  const scheme = useComputedColorScheme("light");
  const pick = useEffectEvent((click: ChartClick) => onPick?.(click));

  useEffect(() => {
    if (!container.current) {
      return;
    }
    const created = init(container.current, chartTheme(scheme), { renderer: "svg" });
    created.on("click", ({ seriesIndex = 0, dataIndex, dataType, event }) => {
      const { left, top } = created.getDom().getBoundingClientRect();
      const x = left + (event?.offsetX ?? 0);
      const y = top + (event?.offsetY ?? 0);
      pick({ series: seriesIndex, index: dataIndex, isLink: dataType === "edge", x, y });
    });
    const observer = new ResizeObserver(() => {
      if (!matchMedia("print").matches) {
        created.resize();
        makeScalable(created);
      }
    });
    observer.observe(container.current);
    chart.current = created;
    return () => {
      observer.disconnect();
      created.dispose();
    };
  }, [scheme]);

  // A new scheme makes a new, empty chart.
  useEffect(() => {
    if (chart.current) {
      chart.current.setOption({ animation: false, ...option }, { notMerge: true });
      makeScalable(chart.current);
    }
  }, [scheme, option]);

  return (
    <div
      ref={container}
      role="img"
      aria-label={label}
      className={classes.chart}
      style={{ height }}
    />
  );
}
