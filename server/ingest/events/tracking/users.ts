// Which of a flush's users are in some set.

import { readSet } from "#engine/layers/small/sets";
import { readPersons } from "#engine/persons/persons";
import { isMember } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import type { Catalog } from "#kernel/catalog/catalog";
import { array, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

export async function findAmong(
  warehouse: Warehouse,
  set: SetNode,
  codes: readonly number[],
): Promise<Set<number>> {
  if (codes.length === 0 || set.users === 0) return new Set();
  const rows = await warehouse.rowsOfEveryShard<{ code: number }>(sql`
    SELECT code FROM (SELECT arrayJoin(${array("UInt32", codes)}) AS code)
    WHERE ${isMember(set, warehouse.buckets)}`);
  return new Set(rows.map(({ code }) => code));
}

/** Those that are not in everyone. Having a code does not say so, since a failed import leaves codes behind. */
export async function findNewcomers(
  warehouse: Warehouse,
  { workspace }: Catalog,
  codes: readonly number[],
): Promise<number[]> {
  if (codes.length === 0) return [];
  const present = await readSet(warehouse, workspace.everyone);
  const persons = await readPersons(warehouse, workspace);
  return codes.filter((code) => !present.has(persons.personOf(code)));
}

export async function findErasedCodes(
  warehouse: Warehouse,
  { workspace }: Catalog,
  codes: readonly number[],
): Promise<Set<number>> {
  const erased = await readSet(warehouse, workspace.everyone.erased);
  return new Set(codes.filter((code) => erased.has(code)));
}
