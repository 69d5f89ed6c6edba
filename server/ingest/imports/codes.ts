// Gives each staged row its user's code.

import { tablesOfIds } from "#engine/dictionary/aliases";
import { committedCodes, withCodeBatch } from "#engine/dictionary/allocator";
import { fewestClustered } from "#engine/dictionary/clustered";
import { codeIn, subtractRanges } from "#engine/dictionary/ranges";
import type { Workbench } from "#engine/layers/workbench";
import { isMemberAtHome } from "#engine/rules/membership";
import type { CodeRange } from "#platform/warehouse/buckets";
import { bound, raw, type Sql, sql } from "#platform/warehouse/sql";

/** Rows from `first` to `last`. */
export interface RowRange {
  readonly first: number;
  readonly last: number;
}

// Work that needs all IDs at once goes by slices of their hashes, so memory does not grow with the file.
const ROWS_PER_GROUPING = 32_000_000;
const ROWS_PER_JOIN = 8_000_000;

export function hashSlices(rows: number, rowsPerSlice: number): Sql[] {
  const slices = BigInt(Math.max(1, Math.ceil(rows / rowsPerSlice)));
  const boundary = (slice: bigint): bigint => (slice * 2n ** 64n) / slices;
  return Array.from({ length: Number(slices) }, (_, index) => {
    const slice = BigInt(index);
    return sql`hash BETWEEN ${bound("UInt64", boundary(slice))} AND ${bound("UInt64", boundary(slice + 1n) - 1n)}`;
  });
}

/** Several users may have one alias. */
const ONE_EACH = sql`ORDER BY code LIMIT 1 BY id`;

/** The dictionary, and then the aliases, for the IDs that are not in it. */
async function planSearch(
  { stores: { warehouse } }: Workbench,
  rows: number,
): Promise<{ table: Sql; slice: Sql; isFirst: boolean }[]> {
  return (await tablesOfIds(warehouse)).flatMap((table, index) =>
    hashSlices(rows, ROWS_PER_JOIN).map((slice) => ({
      table: warehouse.whole(table),
      slice,
      isFirst: index === 0,
    })),
  );
}

export class Coder {
  private readonly staged: Sql;
  private readonly skipped: Sql;
  private readonly codes: Sql;
  /** The codes that have been searched already, and so cannot belong to an ID of the rows that still lack a code. */
  private searched: CodeRange[] = [];

  constructor(
    private readonly bench: Workbench,
    private readonly rows: number,
  ) {
    this.staged = bench.table("staged");
    this.skipped = bench.table("skipped");
    this.codes = bench.table("codes");
  }

  /** When a user has several rows, the last one counts. Returns how many rows that sets aside. */
  async supersedeRepeats(): Promise<{ rows: number; example: string }> {
    const accepted = this.accepted({ first: 1, last: this.rows });
    for (const slice of hashSlices(this.rows, ROWS_PER_GROUPING)) {
      await this.bench.run(sql`
        INSERT INTO ${this.skipped}
        SELECT arrayJoin(arrayPopBack(arraySort(groupArray(row)))), 'superseded', -1 FROM ${this.staged}
        WHERE hash IN (SELECT hash FROM ${this.staged} WHERE ${slice} GROUP BY hash HAVING count() > 1) AND ${accepted}
        GROUP BY id`);
    }
    return this.bench.row(sql`
      SELECT count() AS rows, argMin(id, row) AS example FROM ${this.staged} WHERE ${this.superseded()}`);
  }

  /** Finds the codes of users who exist. It is the long search, so it is done before any other writer has to wait. */
  async findKnownUsers(): Promise<void> {
    await this.bench.createTable("codes", sql`row UInt32, code UInt32`, "row");
    this.searched = await committedCodes(this.bench.stores.db);
    await this.lookUp(this.accepted({ first: 1, last: this.rows }), this.rows, this.searched);
  }

  /**
   * Codes the range's new users, in the order of `clustering` if they are many. Returns a FROM clause with its
   * accepted rows and their `code`.
   */
  async codeRows(range: RowRange, clustering?: Sql): Promise<Sql> {
    const { db, warehouse } = this.bench.stores;
    const size = range.last - range.first + 1;
    const within = sql`row BETWEEN ${range.first} AND ${range.last}`;
    const uncoded = sql`${this.accepted(range)} AND row NOT IN (SELECT row FROM ${this.codes} WHERE ${within})`;
    const countUncoded = (): Promise<number> =>
      this.bench.countRows(sql`${this.staged} WHERE ${uncoded}`);

    let coded = this.joined(within);
    let unknown = await countUncoded();
    if (unknown === 0) return coded;

    const batch = await withCodeBatch(db, unknown, this.bench.signal, async (firstCode) => {
      const addedByOthers = subtractRanges(await committedCodes(db), this.searched);
      if (addedByOthers.length > 0) {
        await this.lookUp(uncoded, size, addedByOthers);
        unknown = await countUncoded();
      }
      const isClustered = clustering && unknown >= fewestClustered(warehouse.buckets);
      if (unknown === size && !isClustered) {
        // A run of nothing but new users needs no join.
        coded = sql`(SELECT *, toUInt32(row - ${range.first} + ${firstCode}) AS code FROM ${this.staged} WHERE ${within})`;
      } else {
        // However the engine passes the sorted rows on, each gets a number of its own.
        await this.bench.run(sql`
          INSERT INTO ${this.codes} SELECT row, ${firstCode} + rowNumberInAllBlocks() FROM (
            SELECT row FROM ${this.staged} WHERE ${unknown === size ? within : uncoded}
            ORDER BY ${isClustered ? clustering : raw("row")})`);
      }
      await this.bench.run(sql`
        INSERT INTO ${warehouse.spread(raw("dictionary"))} SELECT hash, id, code FROM ${coded} WHERE code >= ${firstCode}`);
      return unknown;
    });
    // Repeated IDs were set aside, so the codes that this import gave out need not be searched for its later rows.
    const adjoins = this.searched.at(-1)?.to === batch.from;
    this.searched.push({
      from: adjoins ? (this.searched.pop()?.from ?? 0) : batch.from,
      to: batch.to,
    });
    return coded;
  }

  /** As `codeRows`, for the rows that were set aside. Call it once every user has a code. */
  async codeSupersededRows(count: number): Promise<(range: RowRange) => Sql> {
    await this.lookUp(this.superseded(), count, await committedCodes(this.bench.stores.db));
    return ({ first, last }) =>
      this.joined(sql`row BETWEEN ${first} AND ${last} AND ${this.superseded()}`);
  }

  private accepted({ first, last }: RowRange): Sql {
    const within = sql`row BETWEEN ${first} AND ${last}`;
    return sql`${within} AND row NOT IN (SELECT row FROM ${this.skipped} WHERE ${within})`;
  }

  private superseded(): Sql {
    return sql`row IN (SELECT row FROM ${this.skipped} WHERE reason = 'superseded')`;
  }

  /** A row has one code at most, and this kind of join does not copy the cells. */
  private joined(test: Sql): Sql {
    return sql`(
      SELECT * FROM (SELECT * FROM ${this.staged} WHERE ${test}) AS cells
      LEFT SEMI JOIN (SELECT * FROM ${this.codes} WHERE ${test}) AS known USING row
      SETTINGS join_algorithm = 'hash', enable_join_runtime_filters = 0)`;
  }

  /** Records the code of each row that passes `test` and whose ID has one within `ranges`. */
  private async lookUp(test: Sql, rows: number, ranges: readonly CodeRange[]): Promise<void> {
    if (ranges.length === 0) return;
    const isUncoded = sql`row NOT IN (SELECT row FROM ${this.codes})`;
    for (const { table, slice, isFirst } of await planSearch(this.bench, rows)) {
      const wanted = sql`FROM ${this.staged} WHERE ${slice} AND ${test} AND ${isFirst ? sql`1` : isUncoded}`;
      await this.bench.run(sql`
        INSERT INTO ${this.codes}
        SELECT wanted.row, known.code
        FROM (
          SELECT hash, id, code FROM ${table}
          WHERE ${slice} AND hash GLOBAL IN (SELECT hash ${wanted}) AND ${codeIn(ranges)}
          ${isFirst ? sql`` : ONE_EACH}
        ) AS known
        JOIN (SELECT hash, id, row ${wanted}) AS wanted ON known.hash = wanted.hash
        WHERE known.id = wanted.id`);
    }
  }
}

/** A table of the `id` and `code` of those in `ids`, a FROM clause with `id` and `hash`, who have a code. */
export async function findCodes(bench: Workbench, name: string, ids: Sql): Promise<Sql> {
  const { db } = bench.stores;
  const table = await bench.createTable(name, sql`id String, hash UInt64, code UInt32`, "hash");
  const ranges = await committedCodes(db);
  const rows = await bench.countRows(ids);
  if (rows === 0 || ranges.length === 0) return table;
  for (const { table: searched, slice, isFirst } of await planSearch(bench, rows)) {
    const isUncoded = isFirst ? sql`1` : sql`id NOT IN (SELECT id FROM ${table} WHERE ${slice})`;
    await bench.run(sql`
      INSERT INTO ${table} SELECT known.id, known.hash, known.code FROM (
        SELECT id, hash, code FROM ${searched}
        WHERE ${slice} AND hash GLOBAL IN (SELECT hash FROM ${ids} WHERE ${slice}) AND ${codeIn(ranges)}
        ${isFirst ? sql`` : ONE_EACH}
      ) AS known
      JOIN (SELECT DISTINCT id FROM ${ids} WHERE ${slice} AND ${isUncoded}) AS wanted ON known.id = wanted.id`);
  }
  return table;
}

/** As `findCodes`, for a FROM clause of those who are users. The dictionary also has IDs that were never published. */
export async function findPublished(bench: Workbench, name: string, ids: Sql): Promise<Sql> {
  const coded = await findCodes(bench, name, ids);
  if (!(await bench.hasRows(coded))) return coded;
  return sql`(SELECT * FROM ${coded} WHERE ${isMemberAtHome(bench.stores.warehouse, bench.sets.named)})`;
}
