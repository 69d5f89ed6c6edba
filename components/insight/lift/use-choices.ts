import { useSearchParams } from "next/navigation";
import { type EventOutcome, eventOutcomeSchema, type LiftQuery } from "@/server/shared/lift";
import { type RuleContent, ruleContentSchema } from "@/server/shared/rule";
import { parseParameter } from "../../ui/use-search-parameter";

const FIELDS = [
  "delivery",
  "treatment",
  "control",
  "planned",
  "rule",
  "tag",
  "event",
  "by",
] as const;

/** What is compared. It lives in the address, so that a result can be reloaded and shared. */
export type Choices = Record<(typeof FIELDS)[number], string | null>;

function choose(changes: Partial<Choices>): void {
  const search = new URLSearchParams(window.location.search);
  for (const [field, value] of Object.entries(changes)) {
    if (value) search.set(field, value);
    else search.delete(field);
  }
  window.history.replaceState(null, "", `?${search}`);
}

export function useChoices(): [Choices, typeof choose] {
  const search = useSearchParams();
  const entries = FIELDS.map((field) => [field, search.get(field) || null]);
  return [Object.fromEntries(entries), choose];
}

export function ruleOf({ rule }: Choices): RuleContent | undefined {
  return parseParameter(ruleContentSchema, rule);
}

export function eventOf({ event }: Choices): EventOutcome | undefined {
  return parseParameter(eventOutcomeSchema, event);
}

/** The query to run, or undefined until the groups and the outcome are chosen. */
export function queryOf(choices: Choices): LiftQuery | undefined {
  const { delivery, treatment, control, planned, tag, by } = choices;
  const rule = ruleOf(choices);
  const outcome = tag
    ? ({ type: "tag", tag } as const)
    : rule
      ? ({ type: "rule", rule } as const)
      : eventOf(choices);
  if (!outcome || !(delivery || (treatment && control))) return undefined;
  return {
    outcome,
    delivery: delivery ?? undefined,
    treatment: treatment ?? undefined,
    control: control ?? undefined,
    plannedPercent: Number(planned) || undefined,
    breakdown: by ?? undefined,
  };
}
