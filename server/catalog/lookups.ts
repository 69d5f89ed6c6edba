import type { Transaction } from "../db/types";
import { type Copy, copyOf } from "../sources/copies/copy";

/** A lookup table that has been loaded. Its rows are the copy's, as of the turn that is published. */
export interface Lookup {
  readonly name: string;
  /** The column that an event's property is matched with. */
  readonly key: string;
  readonly copy: Copy;
  /** Equal states mean equal rows. */
  readonly state: string;
}

export async function loadLookups(db: Transaction): Promise<ReadonlyMap<string, Lookup>> {
  const sources = await db.source.findMany({
    where: { lookup: { not: null } },
    select: { lookup: true, copy: true },
    orderBy: { lookup: "asc" },
  });
  const lookups = sources.flatMap(({ lookup: name, ...source }): Lookup[] => {
    const copy = copyOf(source);
    if (!name || !copy?.lookupKey) return [];
    return [{ name, key: copy.lookupKey, copy, state: `${copy.version}.${copy.published}` }];
  });
  return new Map(lookups.map((lookup) => [lookup.name, lookup]));
}
