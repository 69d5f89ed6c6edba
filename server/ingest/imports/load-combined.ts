import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import type { Workbench } from "#engine/layers/workbench";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { Coder, hashSlices } from "./codes";
import type { ColumnPlan } from "./columns";
import { ROWS_PER_SLICE, type Shapes } from "./dimensions";
import { judgeStaged, type Loaded } from "./load-staged";
import { findReservations } from "./reservations";
import type { LoadOptions } from "./staged";

const USERS_PER_BATCH = 2 ** 20;

/** The accepted users' `id`, `hash` and `code`. */
async function codeUsers(bench: Workbench, rows: number): Promise<Sql> {
  const users = await bench.createTable("users", sql`id String, hash UInt64, code UInt32`, "hash");
  const coder = new Coder(bench, rows);
  await coder.findKnownUsers();
  for (let first = 1; first <= rows; first += USERS_PER_BATCH) {
    const last = Math.min(rows, first + USERS_PER_BATCH - 1);
    const coded = await coder.codeRows({ first, last });
    await bench.run(sql`INSERT INTO ${users} SELECT id, hash, code FROM ${coded}`);
  }
  return users;
}

/** As `loadStaged`, for a long file with dimensions. The staged rows are judged, and the `combined` ones written. */
export async function loadCombined(
  bench: Workbench,
  plan: ColumnPlan,
  rows: number,
  options: LoadOptions,
  shapes: Shapes,
): Promise<Loaded> {
  const { tags, accepted, storeRejected, ...judged } = await judgeStaged(
    bench,
    plan,
    rows,
    options,
  );
  // Judging numbered the values without their combinations. That table is set aside, since the layer numbers them
  // with.
  const plainValues = bench.table("plain_values");
  await bench.run(sql`RENAME TABLE ${bench.table("values")} TO ${plainValues}`);

  bench.progress(0.42, notice("import.findingUsers"));
  const users = await codeUsers(bench, rows);
  const assignments = await createAssignments(bench);
  await bench.run(sql`INSERT INTO ${assignments} (code) SELECT code FROM ${users}`);
  const columns = plan.names.map((_, index) => tags.find((tag) => tag.index === index));
  const fields = array(
    "UInt32",
    columns.map((tag) => tag?.field ?? 0),
  );
  const separators = array(
    "String",
    columns.map((tag) => tag?.separator ?? ""),
  );
  const slices = hashSlices(judged.rows, ROWS_PER_SLICE);
  for (const [index, slice] of slices.entries()) {
    const done = Math.floor((accepted * index) / slices.length);
    bench.progress(
      0.45 + (0.25 * done) / accepted,
      notice("import.writingUsers", { done, rows: accepted }),
    );
    await bench.run(sql`
      INSERT INTO ${assignments}
      SELECT DISTINCT ON (code, given.field, combination, ordinal)
        code, given.field, number, concat(combination, key), concat(spelt, label)
      FROM (
        SELECT id, combination, spelt, ${fields}[column + 1] AS field,
          arrayJoin(splitByString('\\0', replaceAll(value, ${separators}[column + 1], '\\0'))) AS spelling
        FROM ${bench.table("combined")} WHERE ${slice} AND field > 0
      ) AS given
      JOIN (SELECT id, code FROM ${users} WHERE ${slice}) AS coded ON given.id = coded.id
      JOIN (SELECT field, arrayJoin(sources) AS spelling, number, key, label, ordinal FROM ${plainValues}) AS known
        ON given.field = known.field AND given.spelling = known.spelling`);
  }

  bench.progress(0.7, notice("compaction.indexing"));
  const newLayer = await writeAssignments(
    bench,
    tags.map((tag) => ({ ...tag, multiple: false, ...shapes.get(tag.field) })),
  );
  // A new tag with no values is left out, since nothing shows what kind it is.
  const blank = newLayer.tags.filter(
    ({ layout }, index) => layout.users === 0 && plan.tags[index]?.kind === undefined,
  );
  return {
    ...judged,
    newLayer: {
      ...newLayer,
      tags: newLayer.tags.filter((tag) => !blank.includes(tag)),
      reservations: await findReservations(bench, { plan, rows, options }, judged.rejected),
    },
    warnings: [
      ...judged.warnings,
      ...blank.map(({ name }) => notice("import.blankColumn", { column: name })),
    ],
    rejectedFile: await storeRejected(),
  };
}
