import { CorralError } from "../../shared/errors";
import type { Catalog } from "./catalog";
import { type Entry, entriesBehind } from "./uses";

/** The presets whose consent rule is built on the entry, at any remove. */
export function presetsNeeding({ whole }: Catalog, entry: Entry): string[] {
  return [...whole.workspace.consent].flatMap(([preset, rule]) =>
    entriesBehind(whole, [rule]).has(entry) ? preset : [],
  );
}

export function refuseIfConsentNeeds(catalog: Catalog, entry: Entry): void {
  const presets = presetsNeeding(catalog, entry);
  if (presets.length > 0) {
    throw new CorralError("consent.needs", { name: entry.name, presets: presets.join(", ") });
  }
}
