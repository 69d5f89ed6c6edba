import { sumBy } from "es-toolkit";
import pLimit from "p-limit";
import type { StoredSet } from "#kernel/catalog/catalog";
import { takeTurns } from "#platform/runtime/turns";
import type { CodeRange } from "#platform/warehouse/buckets";
import type { StatementOptions } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { bytesOfSet } from "../resident/members";
import { compileCounts, compileMembers } from "../rules/compile";
import { isVeryLarge } from "../rules/levels";
import { type EventPiece, inDependencyOrder, type SetNode } from "../rules/sets";
import { measureSet } from "../rules/stored-sets";

const STATEMENT_BYTES = 512 * 2 ** 20;
const STATEMENTS_AT_ONCE = 2;
const WORTH_HALVING_BYTES = 16 * 2 ** 20;
const FEW_PIECES = 64;
/** A condition on events keeps state for each user while it reads, so a statement covers at most this many codes. */
const CODES_WITH_EVENTS = 2 ** 20;
/** If the conditions only count events, a statement covers more: about this many counters in all. */
const COUNTERS = 2 ** 23;

function eventsOf(sets: readonly SetNode[]): EventPiece[] {
  return inDependencyOrder(sets).flatMap((node) => (node.type === "leaf" && node.events) || []);
}

function codesWithEvents(pieces: readonly EventPiece[], codeEnd: number, bucket: number): number {
  if (!pieces.every(({ isLight }) => isLight)) return CODES_WITH_EVENTS;
  const rounds = Math.ceil((codeEnd * pieces.length) / COUNTERS / STATEMENTS_AT_ONCE) || 1;
  return Math.max(CODES_WITH_EVENTS, Math.ceil(codeEnd / rounds / STATEMENTS_AT_ONCE) + bucket - 1);
}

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
  const pieces = eventsOf(sets);
  const most = pieces.length > 0 ? codesWithEvents(pieces, codeEnd, warehouse.buckets.size) : codes;
  return warehouse.buckets.chunks(codeEnd, Math.min(codes, most));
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

/** Each thread that counts events fills counters of its own, so statements that run side by side divide the cores. */
async function threadsFor(
  { home }: Warehouse,
  sets: readonly SetNode[],
  chunks: readonly CodeRange[],
): Promise<StatementOptions["settings"]> {
  if (chunks.length < STATEMENTS_AT_ONCE || !eventsOf(sets).some(({ isLight }) => isLight))
    return {};
  const { cores } = await home.row<{ cores: number }>(
    sql`SELECT getSetting('max_threads') AS cores`,
  );
  return { max_threads: Math.ceil(cores / STATEMENTS_AT_ONCE) };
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
  const turns = takeTurns();
  const chunks = chunksFor(warehouse, unique, codeEnd);
  if (turns.isOver()) await turns.next();
  const threads = await threadsFor(warehouse, unique, chunks);
  const settings = { ...readingFor(unique), ...threads, ...options.settings };
  const answers = await pLimit(STATEMENTS_AT_ONCE).map(chunks, (codes) =>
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
