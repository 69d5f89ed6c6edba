// Which rows and users an update of a matched source concerns, besides those that have changed at the origin.

import type { Workbench } from "#engine/layers/workbench";
import { type Copy, cellAt, rowsAt } from "#platform/warehouse/copy-table";
import { join, type Sql, sql } from "#platform/warehouse/sql";
import { findPublished } from "../../imports/codes";
import { IS_APPLIED } from "../../imports/match-cells";
import type { MatchedCopy } from "../publish/match-copy";
import { linksIn } from "./links";

/** For a FROM clause: the `user` of each row that a copy has published. */
export function usersOf(copy: Copy): Sql {
  return copy.links ? linksIn(copy.links) : rowsAt(copy, copy.published);
}

/**
 * `touched` has the identifiers of the rows that have changed, as `user`. This adds those that now stand for somebody
 * else, and then all that the users of any of these have, or may have.
 */
export async function widenTouched(
  bench: Workbench,
  { compared, verdicts, candidates }: MatchedCopy,
  touched: Sql,
): Promise<void> {
  await bench.run(
    sql`INSERT INTO ${touched} SELECT cell FROM ${compared} WHERE hasChanged AND cell != ''`,
  );
  const users = sql`(
    SELECT id FROM ${verdicts} WHERE ${IS_APPLIED} AND cell IN (SELECT user FROM ${touched})
    UNION ALL SELECT formerUser FROM ${compared} WHERE formerUser != user)`;
  await bench.run(sql`
    INSERT INTO ${touched} SELECT cell FROM ${verdicts}
    WHERE id != '' AND (id IN ${users} OR id IN (SELECT id FROM ${candidates} WHERE user IN ${users}))`);
}

/** A SELECT of each `user` who has no row any more. One whose row has become ambiguous keeps what they had. */
export async function findLeft(
  bench: Workbench,
  { compared }: MatchedCopy,
  earlier: Copy | undefined,
): Promise<Sql> {
  const before =
    earlier && !earlier.links
      ? sql`SELECT user AS id, 0 AS stays FROM ${usersOf(earlier)}`
      : sql`SELECT formerUser AS id, 0 AS stays FROM ${compared} WHERE formerUser != user`;
  const left = await bench.createTable("left", sql`id String, hash UInt64`, "hash");
  await bench.run(sql`
    INSERT INTO ${left} SELECT id, xxh3(id) FROM (${before} UNION ALL SELECT user, 1 FROM ${compared})
    GROUP BY id HAVING max(stays) = 0`);
  // A blank row would make a user of one who was only planned, and be rejected for one who was erased.
  return sql`SELECT id AS user FROM ${await findPublished(bench, "left_codes", left)}`;
}

/**
 * A row whose identifier has passed to another user may still be its former user's opt-out. So it gets a second
 * verdict, as an ambiguous row with that one candidate.
 */
export async function doubtMoved(matched: MatchedCopy): Promise<void> {
  const { bench, compared, verdicts, candidates, standIn } = matched;
  const moved = sql`(SELECT cell, concat(${standIn}, 'm', hex(mark)) AS standIn, formerUser AS id, xxh3(id) AS hash
    FROM ${compared} WHERE formerUser != user AND formerUser != '' AND user != '')`;
  if (!(await bench.hasRows(moved))) return;
  const users = await findPublished(bench, "moved_codes", moved);
  await bench.run(
    sql`INSERT INTO ${verdicts} SELECT cell, xxh3(cell), 'ambiguous', standIn FROM ${moved}`,
  );
  await bench.run(sql`
    INSERT INTO ${candidates} SELECT standIn, xxh3(standIn), code, id
    FROM ${moved} AS moved JOIN (SELECT id, code FROM ${users}) AS known USING id`);
}

/**
 * The rows that add events: those `added` at the origin, and all of an identifier that nobody had before. Nothing if
 * some published event is no longer its user's.
 */
export async function widenAdded(
  bench: Workbench,
  { compared }: MatchedCopy,
  copy: Copy,
  added: Sql,
  used: readonly number[],
): Promise<Sql | undefined> {
  const changed = sql`${compared} WHERE hasChanged AND NOT isErased`;
  if (await bench.hasRows(sql`${changed} AND (formerUser != '' OR formerDoubt != 0)`))
    return undefined;
  const isNew = sql`user IN (SELECT cell FROM ${changed})`;
  const cells = copy.columns.map((_, at) =>
    used.includes(at) ? cellAt(at) : sql`NULL AS ${cellAt(at)}`,
  );
  const columns = sql`'' AS key, user, ${join(cells)}`;
  return sql`(SELECT ${columns} FROM ${added} WHERE NOT ${isNew}
    UNION ALL SELECT ${columns} FROM ${rowsAt(copy, copy.received)} WHERE ${isNew})`;
}
