// What a merge is to do. Pairs and rules both come to this: links, each of which joins two users that were separate.

import type { Workbench } from "#engine/layers/workbench";
import type { Forest } from "#engine/persons/forest";
import { forEachPair } from "#engine/persons/forest";
import type { Persons } from "#engine/persons/persons";
import { readNumbers } from "#platform/warehouse/numbers";
import { linksTable } from "#platform/warehouse/schema";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { MergeReport } from "#shared/identity";
import type { Notice } from "#shared/notices";

export type Objection = MergeReport["heldGroups"][number]["reason"];

/** Users who would be one, and stay as they are. */
export interface HeldGroup {
  readonly reason: Objection;
  readonly size: number;
  /** Some of them, and of the numbers of the values that they share. */
  readonly codes: number[];
  readonly values: number[];
}

export interface MergePlan {
  /** For a FROM clause: each link's `turn`, `code` and `target`, and the `type` and `value` that made it. */
  readonly links: Sql;
  readonly merged: number;
  /** For a rule: the table of `findSharedValues`. */
  readonly shared?: Sql;
  readonly heldGroups: readonly HeldGroup[];
  readonly rows: number;
  readonly rejected: number;
  /** Whether the file has the ID of an erased user, and so must not be kept. */
  readonly namesErased?: boolean;
  readonly warnings: readonly Notice[];
  /** Stores the rejected rows, for a job that gets as far as its end. */
  storeRejected?(): Promise<{ key: string; columns: readonly string[] } | undefined>;
}

/**
 * Says why the group of a code must not be made, if so. `forest` has all that the merge would join. A rule that runs
 * by itself also `respectsUndoing`, or it would make each merge again that somebody undid.
 */
export async function findObjections(
  bench: Workbench,
  forest: Forest,
  persons: Persons,
  { largestGroup, respectsUndoing }: { largestGroup: number; respectsUndoing: boolean },
): Promise<(code: number) => Objection | undefined> {
  const { db, warehouse } = bench.stores;
  const { grouping } = bench.catalog.workspace;
  const byRoot = new Map<number, Objection>();
  function keepApart(reason: Objection, first: number, second: number): void {
    const root = forest.rootOf(first);
    if (root === forest.rootOf(second) && persons.personOf(first) !== persons.personOf(second))
      byRoot.set(root, reason);
  }
  if (respectsUndoing && grouping) {
    const select = sql`SELECT code, target FROM ${linksTable(grouping.absorbed.allocation)} WHERE isUndone`;
    const undone = await readNumbers(warehouse.home, select, bench.options);
    await forEachPair(undone, (code, target) => keepApart("undone", code, target));
  }
  for (const { low, high } of await db.differentUsers.findMany())
    keepApart("different", Number(low), Number(high));
  return (code) =>
    byRoot.get(forest.rootOf(code)) ??
    (forest.sizeOf(code) > largestGroup ? "tooLarge" : undefined);
}
