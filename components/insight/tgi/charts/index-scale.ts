import type { Figures } from "@/server/shared/reports";

/** An axis for TGI on which 100 is at 0. */
export interface IndexScale {
  place(tgi: number): number;
  axis: {
    min: number;
    max: number;
    interval: number;
    axisLabel: { formatter(at: number): string };
  };
}

const LINEAR_UP_TO = 200;
const LOWEST_DOUBLINGS = -3;
const MOST_TICKS = 8;

/** Linear near 100. Beyond that it doubles at each step, so that 50 and 200 are equally far out. */
export function indexScale(rows: readonly Figures[], write: (tgi: number) => string): IndexScale {
  const known = rows.flatMap(({ tgi, low, high, small }) =>
    // A tiny group's wide interval would squash all the others, so it is left out of the scale.
    (small ? [tgi] : [tgi, low, high]).flatMap((each) => each ?? []),
  );
  const lowest = Math.min(100, ...known);
  const highest = Math.max(100, ...known);
  const isLinear = highest <= LINEAR_UP_TO;
  const unbounded = (tgi: number): number =>
    isLinear ? tgi - 100 : Math.max(LOWEST_DOUBLINGS, Math.log2(tgi / 100));
  const span = unbounded(highest) - unbounded(lowest);
  const steps = isLinear ? [1, 2, 5, 10, 25] : [1, 2, 4];
  const interval = steps.find((step) => span / step <= MOST_TICKS) ?? 8;
  const min = Math.min(-1, Math.floor(unbounded(lowest) / interval)) * interval;
  const max = Math.max(1, Math.ceil(unbounded(highest) / interval)) * interval;
  const isFloor = (at: number): boolean =>
    !isLinear && at === LOWEST_DOUBLINGS && lowest < 100 * 2 ** at;
  const formatter = (at: number): string =>
    `${isFloor(at) ? "≤" : ""}${write(isLinear ? at + 100 : 100 * 2 ** at)}`;
  return {
    place: (tgi) => Math.min(max, unbounded(tgi)),
    axis: { min, max, interval, axisLabel: { formatter } },
  };
}
