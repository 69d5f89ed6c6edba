import { sumBy } from "es-toolkit";
import pLimit from "p-limit";
import type { StoredSet } from "#kernel/catalog/catalog";
import type { CodeRange } from "#platform/warehouse/buckets";
import type { StatementOptions } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { bytesOfSet } from "../resident/members";
import { compileCounts, compileMembers } from "../rules/compile";
import { isVeryLarge } from "../rules/levels";
import { inDependencyOrder, type SetNode } from "../rules/sets";
import { measureSet } from "../rules/stored-sets";

const STATEMENT_BYTES = 512 * 2 ** 20;
const STATEMENTS_AT_ONCE = 2;
const WORTH_HALVING_BYTES = 16 * 2 ** 20;
const FEW_PIECES = 64;
/** A condition on events keeps state for each user while it reads, so a statement covers at most this many codes. */
const CODES_WITH_EVENTS = 2 ** 20;

/**
 * A statement holds all its sets at once, so a large rule is run over a few buckets at a time.
 * Its set operations use one core, so from a modest size on it pays to run two halves side by side.
 */
export function chunksFor(
  warehouse: Warehouse,
  sets: readonly SetNode[],
  codeEnd: number,
): CodeRange[] {
  const order = inDependencyOrder(sets);
  const copies = isVeryLarge(order)
    ? order.flatMap((node) => (node.type === "leaf" ? [] : node.children))
    : [];
  const bytes =
    sumBy([...order, ...copies], ({ users }) => bytesOfSet(users, codeEnd)) /
    warehouse.shards.length;
  const statements =
    bytes < WORTH_HALVING_BYTES
      ? 1
      : STATEMENTS_AT_ONCE * Math.ceil(bytes / STATEMENTS_AT_ONCE / STATEMENT_BYTES);
  const codes = Math.ceil(codeEnd / statements) + warehouse.buckets.size - 1;
  const readsEvents = order.some((node) => node.type === "leaf" && node.events);
  return warehouse.buckets.chunks(
    codeEnd,
    readsEvents ? Math.min(codes, CODES_WITH_EVENTS) : codes,
  );
}

/**
 * Large bitmaps stay in the processor's cache if they are read a few rows at a time. That is not done for a scan of
 * events, or a long list of values, which the engine copies for every block.
 */
function readingFor(sets: readonly SetNode[]): StatementOptions["settings"] {
  const leaves = inDependencyOrder(sets).filter((node) => node.type === "leaf");
  const pieces = sumBy(leaves, ({ bitmaps, postings }) => bitmaps.length + postings.length);
  return pieces <= FEW_PIECES && !leaves.some(({ events }) => events) ? { max_block_size: 32 } : {};
}

/** The size of each set, by SQL. */
export async function countInEngine(
  warehouse: Warehouse,
  sets: readonly SetNode[],
  codeEnd: number,
  options: StatementOptions,
): Promise<number[]> {
  const unique = [...new Set(sets)];
  if (unique.length === 0) return [];
  const settings = { ...readingFor(unique), ...options.settings };
  const answers = await pLimit(STATEMENTS_AT_ONCE).map(
    chunksFor(warehouse, unique, codeEnd),
    (codes) =>
      warehouse.rowsOfEveryShard<{ counts: number[] }>(
        compileCounts(unique, warehouse.buckets, codes),
        { ...options, settings },
      ),
  );
  const totals = new Map(
    unique.map((set, index) => [
      set,
      answers.flat().reduce((total, { counts }) => total + (counts[index] ?? 0), 0),
    ]),
  );
  return sets.map((set) => totals.get(set) ?? 0);
}

/** Stores the set's members as the allocation's own set, each bucket on its shard. */
export async function storeSet(
  warehouse: Warehouse,
  set: SetNode,
  allocation: number,
  codeEnd: number,
  options: StatementOptions,
): Promise<StoredSet> {
  for (const codes of chunksFor(warehouse, [set], codeEnd)) {
    await warehouse.runOnEveryShard(
      sql`INSERT INTO bitmaps
        SELECT ${allocation}, 0, 0, 0, bucket, members FROM (${compileMembers(set, warehouse.buckets, codes)})
        WHERE bitmapCardinality(members) > 0`,
      options,
    );
  }
  return measureSet(warehouse, allocation, options);
}
