// A matched source's copy names people by identifier, so it takes a match to tell which of its rows are an erased user's.

import { chunk } from "es-toolkit";
import { keyedHasher } from "#engine/dictionary/hashes";
import { toHex } from "#engine/identifiers/digests";
import { withRun } from "#engine/layers/run";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { type Copy, cellAt, copyTable } from "#platform/warehouse/copy-table";
import { array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Matching } from "../../imports/match-cells";
import { type Links, matchLinked } from "./links";

const MARKS_PER_MUTATION = 2000;

/** A test of an identifier, for each of some of those that are an erased user's. */
async function findErasedCells({ bench, verdicts }: Matching): Promise<((cell: Sql) => Sql)[]> {
  const hashOf = await keyedHasher(bench.stores.db);
  const markOf = (cell: Sql): Sql => toHex(hashOf(cell));
  const found = await bench.rows<{ mark: string }>(
    sql`SELECT ${markOf(raw("cell"))} AS mark FROM ${verdicts} WHERE verdict = 'erased'`,
  );
  // The engine keeps a mutation's text, and would look for a scratch table again after a restart.
  return chunk(found, MARKS_PER_MUTATION).map((some) => {
    const marks = array(
      "String",
      some.map(({ mark }) => mark),
    );
    return (cell) => sql`${markOf(cell)} IN ${marks}`;
  });
}

/**
 * `named` is the user's ID or identifier if the key has it. Otherwise a row becomes a deletion, since to remove it
 * would bring back the row that its key had before.
 */
export function dropRows(copy: Copy, named: Sql | undefined, isErased: (user: Sql) => Sql): Sql {
  const blanks = copy.columns.map((_, at) => sql`${cellAt(at)} = NULL`);
  const change = named
    ? sql`DELETE WHERE ${isErased(named)}`
    : sql`UPDATE gone = true, user = '', ${join(blanks)} WHERE ${isErased(raw("user"))}`;
  return sql`ALTER TABLE ${copyTable(copy)} ${change}`;
}

export async function dropErasedRows(
  matching: Matching,
  copy: Copy,
  named: Sql | undefined,
): Promise<void> {
  for (const isErased of await findErasedCells(matching))
    await matching.bench.run(dropRows(copy, named, isErased), { mutations_sync: 1 });
}

/** Runs `work` with the verdicts on the `cell`s of a FROM clause. */
export function withVerdictsOn<Result>(
  stores: Stores,
  signal: AbortSignal,
  links: Links,
  cells: Sql,
  work: (matching: Matching) => Promise<Result>,
): Promise<Result> {
  return withRun(unattended(stores, signal), async (run) => {
    const sound = sql`(SELECT cell, true AS isSound FROM ${cells})`;
    return work(await matchLinked(run, sound, { ...links, create: false }, links));
  });
}
