import type { CountryCode } from "libphonenumber-js";
import { phonesIn } from "#engine/identifiers/phone-lists";
import { PhoneParser } from "#engine/identifiers/phones";
import { type TagField, writingRows } from "#engine/layers/table";
import { allOf, type Workbench } from "#engine/layers/workbench";
import { restrictionOfKey } from "#library/tags/restricted-keys";
import { withoutZeroFraction } from "#platform/warehouse/cells";
import { layerTable } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import { clusteringKey } from "./clustering";
import { Coder, type RowRange } from "./codes";
import type { ColumnPlan, IdentifierField } from "./columns";
import { poolRows } from "./pool";
import { identifierValues, isIdentifier } from "./rejections";
import { ordinalsOf, type SettledTag } from "./values";

// Other writers of new users wait for one batch at most.
const ROWS_PER_BATCH = 2 ** 20;

// A statement first builds its tables of spellings, which pays only over many rows.
const BATCHES_PER_STATEMENT = 16;

function batchesOf(rows: number): RowRange[] {
  return Array.from({ length: Math.ceil(rows / ROWS_PER_BATCH) }, (_, index) => ({
    first: index * ROWS_PER_BATCH + 1,
    last: Math.min(rows, (index + 1) * ROWS_PER_BATCH),
  }));
}

function identifiersOf(plan: ColumnPlan, { type, columns }: IdentifierField): Sql {
  if (columns.length === 0) return sql`emptyArrayString()`;
  const value = raw("value");
  const all = sql`arrayConcat(${join(columns.map((column) => identifierValues(plan, column)))})`;
  const apart =
    type.form === "phone" ? sql`arrayFlatten(arrayMap(value -> ${phonesIn(value)}, ${all}))` : all;
  return sql`arrayMap(value -> ${withoutZeroFraction(value)}, arrayFilter(value -> ${isIdentifier(value)}, ${apart}))`;
}

/** Gives the staged rows their codes and writes them to the layer's table, each on the shard of its bucket. */
export async function writeRows(
  bench: Workbench,
  plan: ColumnPlan,
  tags: readonly (SettledTag & TagField)[],
  rows: number,
  country: CountryCode | undefined,
): Promise<Notice[]> {
  const target = bench.stores.warehouse.spread(layerTable(bench.allocation));
  const phones = new PhoneParser(bench, country);
  const write = async (source: Sql, tagCells: readonly Sql[]): Promise<void> => {
    const cells = [raw("code"), ...tagCells];
    for (const identifier of plan.identifiers) {
      const values = identifiersOf(plan, identifier);
      cells.push(values);
      if (identifier.type.form === "phone") cells.push(await phones.parse(values, source));
    }
    await bench.run(sql`INSERT INTO ${target} SELECT ${join(cells)} FROM ${source}`, {
      ...writingRows(cells.length),
      // Reading all the batches at once would mix their rows, which then have to be sorted.
      max_streams_for_union_step: 2,
      // The engine weighs a join's sides by rows alone, and might hold the wide one in memory.
      query_plan_join_swap_table: 0,
    });
  };

  bench.progress(0.42, notice("import.findingUsers"));
  const coder = new Coder(bench, rows);
  // The order of codes can show, as in a list of the users who share an address.
  const open = tags.filter(({ name }) => !restrictionOfKey(bench.catalog, name));
  const clustering = clusteringKey(open, Math.min(rows, ROWS_PER_BATCH), (tag) =>
    ordinalsOf(bench, tag),
  );
  const repeats = await coder.supersedeRepeats();
  await coder.findKnownUsers();
  const pool = await poolRows(bench, tags, { rows, repeats: repeats.rows });
  try {
    // Phone numbers pass through memory, so they go one batch at a time.
    const hasPhones = plan.identifiers.some(({ type }) => type.form === "phone");
    const batches = batchesOf(rows);
    let writing = Promise.resolve();
    while (batches.length > 0) {
      const group = batches.splice(0, hasPhones ? 1 : BATCHES_PER_STATEMENT);
      const sources: Sql[] = [];
      const code = async (): Promise<void> => {
        for (const range of group) {
          bench.progress(
            0.45 + (0.25 * range.first) / rows,
            notice("import.writingUsers", { done: range.first - 1, rows }),
          );
          sources.push(
            sql`SELECT * FROM ${pool.join(await coder.codeRows(range, clustering), range)}`,
          );
        }
      };
      // The dictionary is written on one core, so the rows coded before are written meanwhile.
      await allOf([code(), writing]);
      writing = write(sql`(${unionAll(sources)})`, tags.map(pool.cellOf));
    }
    await writing;
    // Several rows for one user are the usual way to list several devices, so none is dropped.
    if (repeats.rows > 0 && plan.identifiers.length > 0) {
      const sourceOf = await coder.codeSupersededRows(repeats.rows);
      const noValues = tags.map(({ separator }) => raw(separator === undefined ? "0" : "[]"));
      for (const range of batchesOf(rows)) await write(sourceOf(range), noValues);
    }
  } finally {
    await phones.close();
  }

  return [
    ...(repeats.rows > 0 ? [notice("import.repeatedUsers", repeats)] : []),
    ...(phones.unreadable.count > 0 ? [notice("import.unreadablePhones", phones.unreadable)] : []),
  ];
}
