// Says whom each distinct cell of a column of identifiers stands for.

import { randomUUID } from "node:crypto";
import { testOfErasure } from "#engine/dictionary/hashes";
import { isDigest } from "#engine/identifiers/digests";
import { isJunk, testOfBlocking } from "#engine/identifiers/junk";
import { PhoneParser, requireCountry } from "#engine/identifiers/phones";
import type { Run } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { type Catalog, type CatalogIdentifierType, plainKeyOf } from "#kernel/catalog/catalog";
import { partsTable } from "#platform/warehouse/schema";
import { isNoId, scrubbed } from "#platform/warehouse/spelling";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { hashedTypeKey, hashSchema } from "#shared/identifiers";
import type { Match } from "#shared/matching";
import { findPublished, hashSlices } from "./codes";
import { judgeUnknown, type NewUsers, planNewUsers } from "./match-unknown";
import { findHolders, IS_DIGEST, withCanonicalForms } from "./matching/holders";
import { idProblems } from "./staged";

export interface Matching {
  /** It lasts as long as the run, and holds the tables below. */
  readonly bench: Workbench;
  readonly type: CatalogIdentifierType;
  /**
   * Each `cell` with its `hash`, its `verdict` and an `id`. That is its user's, or for an ambiguous cell a stand-in
   * for all its candidates.
   */
  readonly verdicts: Sql;
  /** Tests of `hash` that divide the verdicts into as many as fit in memory. */
  readonly slices: readonly Sql[];
  /** Each stand-in's `id` and `hash`, with the `code` and the ID, as `user`, of everyone whom it may mean. */
  readonly candidates: Sql;
  /** How the ID of every stand-in begins, and no user's does. */
  readonly standIn: string;
  readonly newUsers: NewUsers | undefined;
}

export interface MatchRequest extends Match {
  readonly country?: string | undefined;
  /** A FROM clause with the `user` whom a `cell` matched before. That is empty if they have been erased and purged. */
  readonly earlier?: Sql | undefined;
}

const CELLS_PER_SLICE = 4_000_000;

const VERDICT_TYPE = raw(`Enum8('matched' = 0, 'created' = 1, 'ambiguous' = 2, 'unmatched' = 3,
  'placeholder' = 4, 'noIdentifier' = 5, 'erased' = 6)`);

/** A test of `verdict`: whether the cell has one user. */
export const IS_APPLIED = raw("verdict IN ('matched', 'created')");

/** The type that is searched, which covers its hashed twins, and the hash that the cells are declared to have. */
function findMatchType(
  catalog: Catalog,
  { type }: Pick<Match, "type">,
): Pick<CatalogIdentifierType, "hash"> & { type: CatalogIdentifierType } {
  const named = catalog.requireIdentifierType(type);
  return { type: catalog.requireIdentifierType(plainKeyOf(named)), hash: named.hash };
}

/** Numbers the distinct cells. Returns tests of `line` that divide them. */
async function writeEntries(bench: Workbench, cells: Sql, slices: readonly Sql[]): Promise<Sql[]> {
  const entries = await bench.createTable(
    "entries",
    sql`line UInt32, entry String, usable Bool, isSound Bool`,
    "line",
  );
  const cell = raw("cell");
  const ranges: Sql[] = [];
  let last = 0;
  for (const slice of slices) {
    await bench.run(sql`
      INSERT INTO ${entries}
      SELECT ${last} + row_number() OVER (), cell, NOT ${isNoId(scrubbed(cell))} AND multiIf(${idProblems(cell)}, '') = '', anySound
      FROM (SELECT cell, max(isSound) AS anySound FROM (SELECT cell, isSound, xxh3(cell) AS hash FROM ${cells}) WHERE ${slice} GROUP BY cell)`);
    const first = last + 1;
    last = await bench.countRows(entries);
    ranges.push(sql`line BETWEEN ${first} AND ${last}`);
  }
  return ranges;
}

/** Several parts of a merged user are one holder: the surviving one if it is among them, and otherwise the oldest. */
function oneForEachPerson({ catalog }: Workbench, holders: Sql): Sql {
  const { merged } = catalog.workspace.everyone;
  if (!merged) return holders;
  const absorbed = sql`SELECT code, person, true AS isAbsorbed FROM ${partsTable(merged.absorbed.allocation)} WHERE code != person`;
  return sql`SELECT line, argMin(code, (isAbsorbed, code))
    FROM (${holders}) AS holders LEFT JOIN (${absorbed}) AS absorbed USING code
    GROUP BY line, if(isAbsorbed, person, code)`;
}

/** A table with the `code` and the ID, as `user`, of each holder of each `line`. */
async function nameHolders(
  bench: Workbench,
  forms: Sql,
  type: CatalogIdentifierType,
  ranges: readonly Sql[],
): Promise<Sql> {
  const { warehouse } = bench.stores;
  const { keys, hits } = await findHolders(bench, forms, type);
  const pairs = await bench.createTable("pairs", sql`line UInt32, code UInt32`, "line");
  const named = await bench.createTable(
    "named",
    sql`line UInt32, code UInt32, user String`,
    "line",
  );
  for (const range of ranges) {
    const holders = sql`SELECT DISTINCT line, code
      FROM (SELECT code, key FROM ${warehouse.whole(hits)}) AS found
      JOIN (SELECT line, key FROM ${keys} WHERE ${range}) AS wanted USING key`;
    await bench.run(sql`INSERT INTO ${pairs} ${oneForEachPerson(bench, holders)}`);
    await bench.run(sql`
      INSERT INTO ${named} SELECT line, code, id
      FROM (SELECT code, id FROM ${warehouse.whole(raw("dictionary"))} WHERE code GLOBAL IN (SELECT code FROM ${pairs} WHERE ${range})) AS known
      JOIN (SELECT line, code FROM ${pairs} WHERE ${range}) AS wanted USING code`);
  }
  return named;
}

/** A table of each `line` with a placeholder or a blocked value, which tells of nobody even if one user has it. */
async function findJunk(bench: Workbench, forms: Sql, type: CatalogIdentifierType): Promise<Sql> {
  const junk = await bench.createTable("junk", sql`line UInt32`, "line");
  const isBlocked = await testOfBlocking(bench.stores.db, type);
  const twins = hashSchema.options.map((hash) => ({
    ...type,
    key: hashedTypeKey(type.key, hash),
    hash,
  }));
  for (const form of [type, ...twins]) {
    // Many device IDs look like digests, so those are tested as both.
    const isRaw = type.key === "email" || type.form === "phone" ? sql`NOT ${IS_DIGEST}` : sql`true`;
    const cells = form.hash
      ? sql`(SELECT line, entry AS received, entry AS canonical FROM ${forms} WHERE ${isDigest(form.hash, raw("entry"))})`
      : sql`(SELECT line, entry AS received, canonical FROM ${forms} WHERE ${isRaw})`;
    if (!(await bench.hasRows(cells))) continue;
    await bench.run(
      sql`INSERT INTO ${junk} SELECT line FROM ${cells} WHERE ${isJunk(form)} OR ${isBlocked(form)}`,
    );
  }
  return junk;
}

/**
 * A row stays with its user when they give up the identifier, until somebody else has it. An erased user's row must
 * not pass to whoever shares theirs.
 */
async function recallEarlier(
  bench: Workbench,
  earlier: Sql,
  named: Sql,
  judged: Sql,
  ranges: readonly Sql[],
): Promise<void> {
  const recalled = await bench.createTable(
    "recalled",
    sql`line UInt32, id String, hash UInt64, isErased Bool, isHeld Bool`,
    "line",
  );
  const isErased = (await testOfErasure(bench.stores.db))?.(raw("user")) ?? sql`false`;
  for (const range of ranges) {
    await bench.run(sql`
      INSERT INTO ${recalled} SELECT line, user, xxh3(user), ${isErased}, line IN (SELECT line FROM ${named} WHERE ${range})
      FROM ${earlier} AS before JOIN (SELECT line, entry AS cell FROM ${bench.table("entries")} WHERE ${range}) AS now USING cell`);
  }
  const users = await findPublished(
    bench,
    "recalled_codes",
    sql`(SELECT id, hash FROM ${recalled} WHERE NOT isHeld)`,
  );
  await bench.run(sql`
    INSERT INTO ${judged} SELECT line, 'erased', '' FROM ${recalled} WHERE isErased OR (id = '' AND NOT isHeld)`);
  await bench.run(sql`
    INSERT INTO ${judged} SELECT line, 'matched', id FROM ${recalled}
    WHERE NOT isErased AND NOT isHeld AND id IN (SELECT id FROM ${users})`);
}

/** `cells` is a FROM clause with each row's `cell`, and whether it `isSound` enough to make a user of. */
export async function matchCells(run: Run, cells: Sql, request: MatchRequest): Promise<Matching> {
  const bench = await openWorkbench(run, "scratch");
  const { type, hash } = findMatchType(run.catalog, request);
  const { about } = await bench.row<{ about: number }>(
    sql`SELECT uniq(cell) AS about FROM ${cells}`,
  );
  const slices = hashSlices(about, CELLS_PER_SLICE);
  const ranges = await writeEntries(bench, cells, slices);
  const entries = bench.table("entries");

  const country = request.country ?? run.catalog.workspace.defaultCountry;
  const phones = new PhoneParser(bench, country ? requireCountry(country) : undefined);
  const canonical = await withCanonicalForms(entries, type, phones).finally(() => phones.close());
  const forms = await bench.createTable(
    "forms",
    sql`line UInt32, entry String, canonical String`,
    "line",
  );
  await bench.run(sql`INSERT INTO ${forms} SELECT line, entry, canonical FROM ${canonical}`);
  const named = await nameHolders(bench, forms, type, ranges);
  const junk = await findJunk(bench, forms, type);
  const isTelling = (range: Sql): Sql => sql`line NOT IN (SELECT line FROM ${junk} WHERE ${range})`;

  // Each step judges only the lines that the steps before it have left.
  const judged = await bench.createTable(
    "judged",
    sql`line UInt32, verdict ${VERDICT_TYPE}, id String`,
    "line",
  );
  const isOpen = (range: Sql): Sql =>
    sql`${range} AND line NOT IN (SELECT line FROM ${judged} WHERE ${range})`;
  if (request.earlier) await recallEarlier(bench, request.earlier, named, judged, ranges);
  const standIn = randomUUID();
  for (const range of ranges) {
    await bench.run(sql`
      INSERT INTO ${judged}
      SELECT line, if(isSure, 'matched', 'ambiguous'), if(isSure, holder, concat(${standIn}, toString(line)))
      FROM (
        SELECT line, any(user) AS holder, count() = 1 AND ${isTelling(range)} AS isSure
        FROM ${named} WHERE ${isOpen(range)} GROUP BY line)`);
    await judgeUnknown(bench, type, isOpen(range));
  }
  const creatable = ranges.map((range) => sql`${isOpen(range)} AND ${isTelling(range)}`);
  const newUsers = request.create ? await planNewUsers(bench, type, hash, creatable) : undefined;

  const verdicts = await bench.createTable(
    "verdicts",
    sql`cell String, hash UInt64, verdict ${VERDICT_TYPE}, id String`,
    "hash",
  );
  const candidates = await bench.createTable(
    "candidates",
    sql`id String, hash UInt64, code UInt32, user String`,
    "hash",
  );
  for (const range of ranges) {
    await bench.run(sql`
      INSERT INTO ${judged} SELECT line, if(usable, 'unmatched', 'noIdentifier'), '' FROM ${entries} WHERE ${isOpen(range)}`);
    await bench.run(sql`
      INSERT INTO ${verdicts} SELECT entry, xxh3(entry), verdict, id
      FROM (SELECT line, entry FROM ${entries} WHERE ${range}) AS given
      JOIN (SELECT * FROM ${judged} WHERE ${range}) AS found USING line`);
    await bench.run(sql`
      INSERT INTO ${candidates} SELECT id, xxh3(id), code, user
      FROM (SELECT * FROM ${named} WHERE ${range}) AS holders
      JOIN (SELECT line, id FROM ${judged} WHERE ${range} AND verdict = 'ambiguous') AS found USING line`);
  }
  return { bench, type, verdicts, slices, candidates, standIn, newUsers };
}

/**
 * FROM clauses that together have the `rows`, each with the `verdict` on its `cell` and that verdict's ID as
 * `matched_id`.
 */
export function withVerdicts({ verdicts, slices }: Matching, rows: Sql, cell: Sql): Sql[] {
  return slices.map(
    (slice) => sql`(SELECT * EXCEPT matched_cell
      FROM (SELECT *, ${cell} AS matched_cell FROM ${rows}) AS own
      JOIN (SELECT cell AS matched_cell, verdict, id AS matched_id FROM ${verdicts} WHERE ${slice}) AS judged USING matched_cell
      SETTINGS query_plan_join_swap_table = 0)`,
  );
}

/**
 * Rows that share an identifier may be different people's, so each goes down the ordinary path as a user of its own,
 * who is then left out.
 */
export function standInForRow(standIn: Sql, row: Sql): Sql {
  return sql`concat(${standIn}, ':', toString(${row}))`;
}

/** The inverse of `standInForRow`. A user's ID stays as it is. */
export function withoutRow({ standIn }: Matching, id: Sql): Sql {
  return sql`if(startsWith(${id}, ${standIn}), splitByChar(':', ${id})[1], ${id})`;
}

/** The problem that a row has for being a stand-in's, or ''. An unmatched row's stand-in has no candidates. */
export function problemOfStandIn(matching: Matching | undefined, id: Sql): Sql {
  if (!matching) return sql`''`;
  const { standIn } = matching;
  return sql`multiIf(startsWith(${id}, ${`${standIn}:`}), 'unmatched', startsWith(${id}, ${standIn}), 'ambiguous', '')`;
}
