// What rows that are not loaded say about the tags that consent rules read.

import type { Workbench } from "#engine/layers/workbench";
import { among, raw, type Sql, sql, tuple, unionAll } from "#platform/warehouse/sql";
import { NO_SPELLINGS, YES_SPELLINGS } from "#shared/values";
import { OFFER_COLUMNS } from "../withdrawals/apply";
import { stakesOn } from "../withdrawals/stakes";
import { findCodes, hashSlices } from "./codes";
import type { TagColumn } from "./columns";
import { type Evidence, settleKinds } from "./kinds";
import { withoutRow } from "./match-cells";
import { isPooled } from "./pool";
import { selectEvidence, withReadings } from "./spellings";
import { cellColumn, cellValues, IS_SOUND, NAMES_USER, type Staged } from "./staged";
import { offerStrictest } from "./strictest-offers";
import { selectInterpreted } from "./values";

const ROWS_PER_SLICE = 4_000_000;

export function consentColumns({ catalog }: Workbench, { plan }: Staged): TagColumn[] {
  return plan.tags.filter(
    ({ name, kind, existing }) => kind === existing?.kind && stakesOn(catalog, name).length > 0,
  );
}

/** As `findCodes`, and with everyone whom an ambiguous one of the rows may mean, under the ID of their stand-in. */
export async function findPossibleUsers(
  bench: Workbench,
  { options: { matched } }: Staged,
  name: string,
  rows: Sql,
): Promise<Sql> {
  const users = await findCodes(bench, name, rows);
  if (!matched) return users;
  await bench.run(sql`
    INSERT INTO ${users} SELECT id, hash, code FROM ${matched.candidates}
    WHERE id IN (SELECT ${withoutRow(matched, raw("id"))} FROM ${rows} WHERE startsWith(id, ${matched.standIn}))`);
  return users;
}

/** Each user's last value for the tag, or all that are pooled, in each combination. `ids` are the users that are asked about. */
function selectStatements(
  bench: Workbench,
  { rows, options: { fileRows } }: Staged,
  tag: TagColumn,
  ids: Sql,
  onlyRejected: boolean,
): Sql {
  const isSplit = fileRows ? fileRows.isSplit(tag) : tag.separator !== undefined;
  const items = cellValues(tag, raw("value"));
  // An empty list is a blank.
  const spellings = isSplit ? sql`if(empty(${items}), [''], ${items})` : sql`[value]`;
  const isAsked = sql`id IN (SELECT id FROM ${ids})`;
  const isRejected = sql`row IN (SELECT row FROM ${bench.table("skipped")} WHERE reason != 'superseded')`;
  const last = fileRows
    ? sql`SELECT id, hash, combination, spelt, value, fault IN ('', 'ambiguous') AS isSound FROM ${fileRows.placed}
        WHERE column = ${tag.index} AND fault IN ${NAMES_USER} AND ${isAsked}
        ${isSplit ? sql`` : sql`ORDER BY row DESC LIMIT 1 BY id, combination`}`
    : sql`SELECT * FROM (
        SELECT row, id, hash, '' AS combination, '' AS spelt, ${cellColumn(tag.index)} AS value, ${IS_SOUND} AS isSound
        FROM ${bench.table("staged")} WHERE row <= ${rows} AND problem IN ${NAMES_USER} AND ${isAsked}
        ${isPooled(tag) ? sql`` : sql`ORDER BY row DESC LIMIT 1 BY id`}
      ) WHERE ${onlyRejected ? isRejected : sql`1`}`;
  return sql`SELECT id, hash, ${tag.field}, combination, spelt, arrayJoin(${spellings}), isSound FROM (${last})`;
}

/** The cells of a row with too few or too many may have slipped, so only a value that the tag could well have counts. */
function isPlausible({ catalog }: Workbench, tags: readonly TagColumn[]): Sql {
  const named = tags.flatMap(({ name }) =>
    stakesOn(catalog, name).flatMap(({ selection }) =>
      selection.type === "values" ? [...selection.keys] : [],
    ),
  );
  const layers = tags.flatMap(({ existing }) => existing?.layers ?? []);
  const addresses = layers.map(({ allocation, field }) => tuple(allocation, field));
  return sql`(NOT isChoice OR key IN ${among("String", [...named, ...NO_SPELLINGS, ...YES_SPELLINGS])}
    OR concat(combination, key) IN (SELECT key FROM tag_values WHERE (version, field) IN ${among("Tuple(UInt32, UInt32)", addresses)}))`;
}

/**
 * An "offer" is a value that counts only if it withdraws consent. This makes a table of them from the rows of the
 * `users` (a table of `id`, `hash` and `code`), or else from all rows. In all rows a blank is no offer, since lost
 * values are what most broken loads look like. The scratch table `spellings` must have been filled.
 */
export async function gatherOffers(
  bench: Workbench,
  staged: Staged,
  users?: Sql,
): Promise<Sql | undefined> {
  const columns = consentColumns(bench, staged);
  if (columns.length === 0) return undefined;
  const { plan, rows, options } = staged;
  const evidence = await bench.rows<Evidence>(selectEvidence(bench.table("spellings")));
  const tags = settleKinds(plan.tags, evidence, options).filter(({ field }) =>
    columns.some((column) => column.field === field),
  );
  const scope = users ? "rejected" : "all";
  const everyRow = sql`(SELECT id, hash FROM ${bench.table("staged")} WHERE row <= ${rows})`;
  const coded = users ?? (await findPossibleUsers(bench, staged, "all_codes", everyRow));
  const { matched } = options;
  const isStandIn = matched ? sql`startsWith(id, ${matched.standIn})` : sql`0`;
  const slices = hashSlices(options.fileRows?.count ?? rows, ROWS_PER_SLICE);

  const cells = await bench.createTable(
    `${scope}_cells`,
    sql`id String, hash UInt64, field UInt32, combination String, spelt String, spelling String, isSound Bool`,
    "hash",
  );
  for (const slice of slices) {
    const known = sql`SELECT id FROM ${coded} WHERE ${slice}`;
    const ids = matched
      ? sql`(${known} UNION ALL SELECT id FROM ${bench.table("staged")} WHERE ${slice} AND ${isStandIn} AND problem != 'unmatched')`
      : sql`(${known})`;
    const selects = tags.map((tag) => sql`(${selectStatements(bench, staged, tag, ids, !!users)})`);
    await bench.run(sql`INSERT INTO ${cells} ${unionAll(selects)}`);
  }

  const distinct = sql`(SELECT field, spelling, count() AS cells, 0 AS firstPlace FROM ${cells} GROUP BY field, spelling)`;
  const choices = tags.flatMap(({ field, kind }) => (kind === "choice" ? field : []));
  const spellings = bench.table(`${scope}_spellings`);
  await bench.run(sql`CREATE TABLE ${spellings} AS ${bench.table("spellings")}`);
  await bench.run(
    sql`INSERT INTO ${spellings} ${withReadings(distinct, choices, bench.catalog.workspace.timeZone)}`,
  );
  const offers = await bench.createTable(`${scope}_offers`, OFFER_COLUMNS, "code");
  // A stand-in's row may be a stranger's, so its blanks say nothing.
  const statementsIn = (slice: Sql): Sql => sql`(
    SELECT * EXCEPT whole, whole AS key FROM (
      SELECT id, field, combination, hasValue, number, concat(combination, key) AS whole, concat(spelt, shown) AS label
      FROM (SELECT * FROM ${cells} WHERE ${slice}) AS given
      LEFT JOIN (
        SELECT field, spelling, true AS hasValue, isChoice, fits, number, key, shown
        FROM ${selectInterpreted(bench, tags, spellings)}
      ) AS readings USING (field, spelling)
      WHERE if(hasValue, fits AND (isSound OR ${isPlausible(bench, tags)}), isSound AND ${raw(users ? 1 : 0)} AND NOT ${isStandIn})))`;
  if (matched) {
    await offerStrictest(bench, scope, matched, {
      statements: statementsIn(sql`1`),
      coded,
      tags,
      offers,
    });
    return offers;
  }
  for (const slice of slices) {
    await bench.run(sql`
      INSERT INTO ${offers} SELECT code, field, combination, hasValue, number, key, label
      FROM ${statementsIn(slice)} AS said JOIN (SELECT id, code FROM ${coded} WHERE ${slice}) AS known USING id`);
  }
  return offers;
}
