// A list, a snapshot or an arm is never written again for a merge. Whoever has absorbed one of its members is a member
// too, and those persons are worked out once for each set and each grouping.
import type { StoredSet } from "#kernel/catalog/catalog";
import { RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import { readNumbers } from "#platform/warehouse/numbers";
import { sql } from "#platform/warehouse/sql";
import { type Persons, readPersons } from "../persons/persons";
import { compileMembers } from "../rules/compile";
import { GivenPiece } from "../rules/given";
import type { SetBuilder, SetNode } from "../rules/sets";
import { keyOf, type Reading, remember } from "./cache";

type Reader = Reading & { readonly sets: SetBuilder };

/** The codes that `follow` leads to from the members of a set of parts. */
async function findRelated(
  reader: Reader,
  name: string,
  parts: SetNode,
  follow: (persons: Persons, code: number) => number[],
): Promise<SetNode> {
  const { stores, catalog, options, sets } = reader;
  if (parts === sets.nobody) return parts;
  const { warehouse } = stores;
  const key = keyOf(name, parts.key);
  const related = await remember(reader, key, async () => {
    const persons = await readPersons(warehouse, catalog.workspace);
    const members = compileMembers(parts, warehouse.buckets, { from: 0, to: 2 ** 32 });
    const select = sql`SELECT arrayJoin(bitmapToArray(members)) FROM (${members})`;
    const found = new RoaringBitmap32();
    for (const shard of warehouse.shards) {
      const codes = await readNumbers(shard, select, options);
      found.addMany([...codes].flatMap((code) => follow(persons, code)));
    }
    return new GivenPiece(key, found, warehouse.buckets);
  });
  return sets.given(related);
}

/** The users who are in the stored set as things are now. */
export async function readKept(
  reader: Reader,
  set: StoredSet | null | undefined,
): Promise<SetNode> {
  const { sets } = reader;
  if (!set) return sets.nobody;
  const absorbed = sets.and([sets.stored(set), sets.absorbed]);
  const gained = await findRelated(reader, "persons", absorbed, (persons, code) => [
    persons.personOf(code),
  ]);
  return sets.kept(set, gained);
}

/** The set, with all the other parts of its merged users. */
export async function withAllParts(reader: Reader, set: SetNode): Promise<SetNode> {
  const { sets } = reader;
  const merged = sets.and([set, sets.grouped]);
  const parts = await findRelated(reader, "parts", merged, (persons, code) =>
    persons.partsOf(code),
  );
  return sets.or([set, parts]);
}
