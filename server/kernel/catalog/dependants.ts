import type { Catalog } from "./catalog";
import { type Entry, isTag } from "./uses";

const NAMED = 20;

export function isInView(view: Catalog, entry: Entry): boolean {
  return !!(isTag(entry) ? view.findTag(entry.key) : view.findAudience(entry.id));
}

/** The parameters of an error that lists dependants. It counts them all, but names only those in the actor's view. */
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
