import { useSearchParams } from "next/navigation";
import { parseParameter } from "@/components/ui/use-search-parameter";
import {
  type Base,
  type Definition,
  TGI_LIMITS,
  type Trait,
  traitSchema,
} from "@/server/shared/reports";

export interface Choices {
  audiences: string[];
  /** Each audience's place in the palette, which it keeps when others come and go. */
  colours: number[];
  baseline: string | undefined;
  within: Trait[];
  minimumCount: number | undefined;
  base: Base | undefined;
  /** The audience whose findings and cross-tab are shown. */
  focus: string | undefined;
  tag: string | undefined;
  down: string | undefined;
  across: string | undefined;
  /** An earlier run. */
  against: string | undefined;
}

const PLAIN_FIELDS = ["baseline", "base", "focus", "tag", "down", "across", "against"] as const;
const PALETTE = Array.from({ length: TGI_LIMITS.audiences }, (_, place) => place);

/** Each audience gets the place it wishes for if that is free, or else the first free one. */
export function assignColours(wishes: readonly (number | undefined)[]): number[] {
  const kept = wishes.map((wish, index) =>
    PALETTE.find((place) => place === wish && wishes.indexOf(wish) === index),
  );
  const free = PALETTE.filter((place) => !kept.includes(place));
  return kept.map((place) => place ?? free.shift() ?? 0);
}

function readChoices(parameters: URLSearchParams): Choices {
  const text = (name: string): string | undefined => parameters.get(name) || undefined;
  const audiences = [...new Set(parameters.getAll("audience"))].slice(0, TGI_LIMITS.audiences);
  const wishes = [...(text("colours") ?? "")].map(Number);
  const base = text("base");
  const minimum = Number(text("minimum"));
  return {
    audiences,
    colours: assignColours(audiences.map((_, index) => wishes[index])),
    baseline: text("baseline"),
    // A damaged narrowing is dropped. The page lists those in force, so the loss is visible.
    within: parameters
      .getAll("within")
      .flatMap((trait) => parseParameter(traitSchema, trait) ?? []),
    minimumCount: Number.isInteger(minimum) && minimum > 0 ? minimum : undefined,
    base: base === "members" || base === "holders" ? base : undefined,
    focus: text("focus"),
    tag: text("tag"),
    down: text("down"),
    across: text("across"),
    against: text("against"),
  };
}

function writeChoices(choices: Partial<Choices>): URLSearchParams {
  const { audiences = [], colours = [], within = [], minimumCount } = choices;
  const isUsual = colours.every((place, index) => place === index);
  const pairs = [
    ...audiences.map((audience) => ["audience", audience]),
    ["colours", isUsual ? "" : colours.join("")],
    ...within.map((trait) => ["within", JSON.stringify(trait)]),
    ["minimum", minimumCount?.toString() ?? ""],
    ...PLAIN_FIELDS.map((name) => [name, choices[name] ?? ""]),
  ];
  return new URLSearchParams(pairs.filter(([, value]) => value !== ""));
}

export function definitionOf(choices: Choices): Definition {
  const { audiences, colours, baseline, within, minimumCount, base, down, across } = choices;
  const cross = down && across && down !== across ? [down, across] : undefined;
  return { audiences, colours, baseline, within, minimumCount, base, cross };
}

/** Where to open a definition on the current data. */
export function addressOf({ cross, ...definition }: Definition): string {
  return `/reports?${writeChoices({ ...definition, down: cross?.[0], across: cross?.[1] })}`;
}

/** What the report shows. It lives in the address, so that a report can be reloaded and shared. */
export function useChoices(): [Choices, (changes: Partial<Choices>) => void] {
  const choices = readChoices(useSearchParams());

  function choose(changes: Partial<Choices>): void {
    // The page may not have caught up with the last choice yet, but the address has.
    const current = readChoices(new URLSearchParams(window.location.search));
    const next = { ...current, ...changes };
    const colours = assignColours(
      next.audiences.map((id) => current.colours[current.audiences.indexOf(id)]),
    );
    // The back button undoes a narrowing, but does not retrace every other choice.
    const method = changes.within ? "pushState" : "replaceState";
    window.history[method](null, "", `?${writeChoices({ ...next, colours })}`);
  }

  return [choices, choose];
}
