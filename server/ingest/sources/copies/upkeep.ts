// What keeps a copy small, and free of erased users.

import { testOfErasure } from "#engine/dictionary/hashes";
import type { Stores } from "#kernel/stores";
import { runEveryStep } from "#platform/runtime/steps";
import {
  type Copy,
  cellsOf,
  copyOf,
  copyTable,
  createCopyTable,
  rowsAt,
} from "#platform/warehouse/copy-table";
import { raw, sql } from "#platform/warehouse/sql";
import { definitionOf, isRemote } from "../../source-records/read";
import { dropErasedRows, dropRows, withVerdictsOn } from "../matching/erased";
import { mirrorLookup } from "./mirror";
import { userInKey } from "./writer";

const FEWEST_ROWS_TO_COMPACT = 200_000;
const MOST_VOIDED_TURNS = 200;

/** A copy is rewritten each time it has doubled, which costs each change a constant amount. */
export function needsCompaction({ rows, firstRows, voided, received, published }: Copy): boolean {
  const isLarge = rows > Math.max(FEWEST_ROWS_TO_COMPACT, 2 * firstRows);
  return received === published && (isLarge || voided.length > MOST_VOIDED_TURNS);
}

/** The same rows under a new allocation, without their history. */
export async function compactCopy(
  { db, warehouse }: Stores,
  copy: Copy,
  allocation: number,
  signal: AbortSignal,
): Promise<Copy> {
  const { home } = warehouse;
  const compacted = { ...copy, version: allocation, voided: [] };
  const isErased = (await testOfErasure(db))?.(raw("user")) ?? sql`false`;
  await createCopyTable(home, compacted, { signal });
  await home.run(
    sql`INSERT INTO ${copyTable(compacted)}
      SELECT key, age, turn, gone, user, ${cellsOf(copy)} FROM ${rowsAt(copy, copy.received)} WHERE NOT ${isErased}`,
    { signal },
  );
  const rows = await home.countRows(copyTable(compacted));
  await mirrorLookup(warehouse, compacted, 0, signal);
  return { ...compacted, rows, firstRows: rows };
}

/** A turn that no earlier writer can have begun. */
export async function claimTurn(
  { db, warehouse }: Stores,
  id: string,
  copy: Copy,
): Promise<number> {
  // A restored backup may hold turns that its metadata does not know of.
  const select = sql`SELECT max(turn) AS last FROM ${copyTable(copy)} WHERE turn > ${copy.received}`;
  const shards = copy.lookupKey === undefined ? [warehouse.home] : warehouse.shards;
  const found = await Promise.all(shards.map((shard) => shard.row<{ last: number }>(select)));
  const written = Math.max(copy.received, ...found.map(({ last }) => last));
  const [claimed] = await db.$queryRaw<{ turn: number }[]>`
    UPDATE "Source" SET "lastTurn" = greatest("lastTurn", ${written}::int) + 1 WHERE id = ${id} RETURNING "lastTurn" AS turn`;
  return claimed?.turn ?? written + 1;
}

export async function purgeCopies(stores: Stores, signal: AbortSignal): Promise<void> {
  const { db, warehouse } = stores;
  const isErased = await testOfErasure(db, undefined, warehouse.local(raw("erased_ids")));
  if (!isErased) return;
  const options = { signal, settings: { mutations_sync: 1 } };
  const sources = await db.source.findMany({ where: { lookup: null } });
  const purges = sources.map((source) => async (): Promise<void> => {
    const copy = copyOf(source);
    const definition = definitionOf(source);
    if (!copy || !isRemote(definition)) return;
    const named = copy.revision === source.revision ? userInKey(definition) : undefined;
    await warehouse.home.run(dropRows(copy, named, isErased), options);
    if (!copy.links) return;
    // A deletion has its identifier only in its key.
    const cells = sql`(SELECT ${named ?? raw("user")} AS cell FROM ${copyTable(copy)})`;
    await withVerdictsOn(stores, signal, copy.links, cells, (matching) =>
      dropErasedRows(matching, copy, named),
    );
    await warehouse.home.run(
      sql`ALTER TABLE ${copyTable(copy.links)} UPDATE user = '', doubt = 0, isErased = true WHERE ${isErased(raw("user"))}`,
      options,
    );
  });
  // A reason may quote a value.
  await runEveryStep([...purges, () => db.sourceRejection.deleteMany()]);
}
