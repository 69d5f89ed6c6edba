import {
  type Aggregate,
  type BehaviourDefinition,
  needsProperty,
  yieldsChoice,
} from "@/server/shared/behaviours";
import type { Step } from "@/server/shared/rule";
import { isFinished } from "../../fields/events/steps";

export const RFM_PARTS = ["recency", "frequency", "monetary"] as const;

export interface BehaviourDraft {
  step: Step | undefined;
  /** `rfm` stands for three tags at once. */
  aggregate: Aggregate | "rfm";
  property: string | undefined;
  /** For `rfm`: the property that tells one order from another, where an order has several events. */
  order?: string | undefined;
  windows: string[];
  by: string[];
  score: boolean;
}

export const BLANK_DRAFT: BehaviourDraft = {
  step: undefined,
  aggregate: "count",
  property: undefined,
  windows: [],
  by: [],
  score: false,
};

export function toDraft({ event, where, property, ...rest }: BehaviourDefinition): BehaviourDraft {
  return { ...rest, property, step: { event, where } };
}

/** One definition, or those of `RFM_PARTS`. None while a choice is missing. */
export function toDefinitions(draft: BehaviourDraft): BehaviourDefinition[] {
  const { step, aggregate, property, order, windows, by, score } = draft;
  const takesProperty = aggregate === "rfm" || needsProperty(aggregate);
  if (!step || !isFinished(step) || (takesProperty && property === undefined)) return [];
  const common = { event: step.event, where: step.where ?? [], windows, by };
  if (aggregate === "rfm") {
    return [
      { ...common, score: true, aggregate: "daysSinceLast" },
      { ...common, score: true, aggregate: order ? "distinct" : "count", property: order },
      { ...common, score: true, aggregate: "sum", property },
    ];
  }
  const own = takesProperty ? { property } : {};
  return [{ ...common, ...own, aggregate, score: score && !yieldsChoice(aggregate) }];
}
