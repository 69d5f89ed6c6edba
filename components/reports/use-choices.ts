import { useSearchParams } from "next/navigation";

export const MOST_AUDIENCES = 6;

export interface Choices {
  audiences: string[];
  baseline: string | undefined;
  tag: string | undefined;
}

/** What the report compares. It lives in the address, so that a report can be reloaded and shared. */
export function useChoices(): [Choices, (changes: Partial<Choices>) => void] {
  const parameters = useSearchParams();
  const choices = {
    audiences: [...new Set(parameters.getAll("audience"))].slice(0, MOST_AUDIENCES),
    baseline: parameters.get("baseline") ?? undefined,
    tag: parameters.get("tag") ?? undefined,
  };

  function choose(changes: Partial<Choices>): void {
    const { audiences, baseline, tag } = { ...choices, ...changes };
    const next = new URLSearchParams(audiences.map((audience) => ["audience", audience]));
    if (baseline) {
      next.set("baseline", baseline);
    }
    if (tag) {
      next.set("tag", tag);
    }
    window.history.replaceState(null, "", `?${next}`);
  }

  return [choices, choose];
}
