import { sum, sumBy } from "es-toolkit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { StatementOptions } from "#platform/warehouse/shard";
import { flatten, flattenLeaf, leavesOf, partsOfLeaves } from "../resident/flatten";
import type { Held } from "../resident/residence";
import type { Answer } from "../resident/threads/messages";
import type { SetNode } from "../rules/sets";
import { fetchedLeaf } from "./fetched-leaves";

/**
 * Who will ask about the same sets again, so that they are kept. For someone's `edits`, what memory lacks is also
 * fetched.
 */
export type Reuse = "none" | "report" | "edits";

/** Each thread's answer about the sets, or undefined if memory lacks some of what they read. */
export async function askMemory<Kind extends "count" | "members">(
  { memory: { residence }, warehouse }: Stores,
  catalog: Catalog,
  kind: Kind,
  sets: readonly SetNode[],
  options: StatementOptions,
  reuse: Reuse,
): Promise<Answer<Kind>[] | undefined> {
  const { everyone, codeEnd } = catalog.workspace;
  const codes = { from: 0, to: codeEnd };
  const source = { warehouse, everyone, options };
  const isEditing = reuse === "edits";
  const turns = takeTurns();
  const leaves = leavesOf(sets);
  if (turns.isOver()) await turns.next();
  if (!isEditing && leaves.some(({ events }) => events)) return undefined;

  async function ask(held: Held): Promise<Answer<Kind>[] | undefined> {
    if (turns.isOver()) await turns.next();
    const flattened = flatten(sets, held, reuse === "none" ? [] : sets);
    if (turns.isOver()) await turns.next();
    if (!flattened) return undefined;
    const question = { ...flattened.evaluation, outputs: flattened.positions };
    return held.threads.evaluate(kind, question as never, warehouse.buckets, codes, options.signal);
  }

  return residence.using(partsOfLeaves(catalog, leaves), source, async (stored) => {
    const answers = await ask(stored);
    if (answers || !isEditing) return answers;
    const lacking = leaves.flatMap((leaf) =>
      flattenLeaf(leaf, stored) ? [] : fetchedLeaf(leaf, codeEnd),
    );
    if (sumBy(lacking, ({ bytes }) => bytes) >= residence.usage.budgetBytes / 2) return undefined;
    return residence.using(lacking, source, ({ threads, get }) =>
      // A reset in between leaves the two in different threads.
      threads === stored.threads
        ? ask({ threads, get: (key) => get(key) ?? stored.get(key) })
        : undefined,
    );
  });
}

/** The size of each set, on every core, or undefined if memory lacks some of what they read. */
export async function countInMemory(
  stores: Stores,
  catalog: Catalog,
  sets: readonly SetNode[],
  options: StatementOptions,
  reuse: Reuse,
): Promise<number[] | undefined> {
  const shares = await askMemory(stores, catalog, "count", sets, options, reuse);
  return shares && sets.map((_, index) => sum(shares.map((sizes) => sizes[index] ?? 0)));
}
