import { useComputedColorScheme } from "@mantine/core";
import { FONT_FAMILY } from "../theme";

export type Scheme = "light" | "dark";

/**
 * Hues after Okabe and Ito, which stay apart under the common kinds of colour blindness. So do
 * the brown and teal of heat maps, whose strongest shades still leave the text on them readable.
 */
export const chartColors = {
  light: {
    series: ["#4353d9", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"],
    neutral: "#b3b9c6",
    under: "#d8a24a",
    over: "#3fb0a3",
    text: "#1a1d27",
    dimmed: "#5c6373",
    line: "#e3e5ea",
    surface: "#ffffff",
  },
  dark: {
    series: ["#8491f5", "#f0b429", "#2fc49b", "#e094bf", "#7fd0f7", "#f07f3c"],
    neutral: "#596072",
    under: "#80520c",
    over: "#0b6b62",
    text: "#e2e4ea",
    dimmed: "#a2a7b5",
    line: "#2e323d",
    surface: "#242730",
  },
} as const;

export function chartTheme(scheme: Scheme): object {
  const { series, text, dimmed, line, surface } = chartColors[scheme];
  const axis = {
    axisLine: { lineStyle: { color: line } },
    axisTick: { show: false },
    axisLabel: { color: dimmed, hideOverlap: true },
    splitLine: { lineStyle: { color: line } },
  };
  return {
    color: series,
    textStyle: { fontFamily: FONT_FAMILY, color: text },
    categoryAxis: axis,
    valueAxis: axis,
    logAxis: axis,
    legend: { textStyle: { color: text } },
    tooltip: {
      backgroundColor: surface,
      borderColor: line,
      textStyle: { color: text, fontSize: 12 },
    },
    bar: {
      barMaxWidth: 28,
      itemStyle: { borderRadius: 2 },
      label: { color: dimmed, fontSize: 11 },
    },
  };
}

export function useChartColors(): (typeof chartColors)[Scheme] {
  return chartColors[useComputedColorScheme("light")];
}
