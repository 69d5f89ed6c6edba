import {
  type BehaviourDefinition,
  kindOfAggregate,
  needsProperty,
} from "@/server/shared/behaviours";
import type { Step } from "@/server/shared/rule";
import { isFinished } from "../../fields/events/steps";

/** It keeps what another aggregate was given, so that trying one loses nothing. */
export interface BehaviourDraft
  extends Omit<BehaviourDefinition, "event" | "where" | "percentile"> {
  step: Step | undefined;
  /** Null while the field is empty. */
  percentile: number | null;
}

export const BLANK_DRAFT: BehaviourDraft = {
  step: undefined,
  aggregate: "count",
  percentile: 90,
  windows: [],
  by: [],
  score: false,
};

export function toDraft({ event, where, ...rest }: BehaviourDefinition): BehaviourDraft {
  return { ...BLANK_DRAFT, ...rest, step: { event, where } };
}

/** Nothing while a choice is missing. */
export function toDefinition(draft: BehaviourDraft): BehaviourDefinition | undefined {
  const { step, aggregate, property, lookup, percentile, windows, by, score } = draft;
  if (!step || !isFinished(step)) return undefined;
  if (needsProperty(aggregate) && property === undefined) return undefined;
  if (aggregate === "percentile" && !percentile) return undefined;
  return {
    event: step.event,
    where: step.where ?? [],
    aggregate,
    ...(needsProperty(aggregate) && { property, lookup }),
    ...(aggregate === "percentile" && percentile && { percentile }),
    windows,
    by,
    score: score && kindOfAggregate(aggregate) === "number",
  };
}
