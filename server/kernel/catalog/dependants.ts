import type { Catalog } from "./catalog";
import { type Entry, isTag } from "./uses";

const NAMED = 20;

export function isInView(view: Catalog, entry: Entry): boolean {
  return !!(isTag(entry) ? view.findTag(entry.key) : view.findAudience(entry.id));
}

/** The parameters of an error about entries of the whole catalog. It names only those in the view. */
export function nameDependants(
  view: Catalog,
  entries: readonly Entry[],
): { count: number; dependants: string } {
  const names = entries
    .filter((entry) => isInView(view, entry))
    .slice(0, NAMED)
    .map(({ name }) => `“${name}”`);
  const rest = names.length < entries.length ? ["…"] : [];
  return { count: entries.length, dependants: [...names, ...rest].join(", ") };
}
