import { lazy, type ReactNode, Suspense } from "react";
import type { ChartProps } from "./chart";

const Chart = lazy(async () => ({ default: (await import("./chart")).Chart }));

/** For pages that open without a chart, since ECharts would be a quarter of their scripts. */
export function LazyChart(props: ChartProps): ReactNode {
  return (
    <Suspense fallback={<div aria-busy style={{ height: props.height }} />}>
      <Chart {...props} />
    </Suspense>
  );
}
