import { conditionFault } from "@/server/shared/graph/read-graph";
import type { Bounds, Step } from "@/server/shared/rule";

export function isDateRange({ gt, gte, lt, lte }: Bounds): boolean {
  return [gt, gte, lt, lte].some(
    (bound) => typeof bound === "object" || /^\d{4,}-\d\d-\d\d$/.test(String(bound)),
  );
}

export function isFinished({ event, where }: Step): boolean {
  return conditionFault({ type: "event", event, where }) === undefined;
}
