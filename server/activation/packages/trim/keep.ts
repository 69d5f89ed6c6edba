// Which of the lines that were written may stay. An ID stays only if a member who may be sent has it now.
// One that its member has since given up goes too, since nothing shows any more whose it was.

import type { Workbench } from "#engine/layers/workbench";
import { DURABLE, linesTable } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import type { Format } from "#shared/packages";
import { lineOfCells } from "../files/row-cells";
import { type IdRecipe, placeOfUserId } from "../format";
import { idsOfLine } from "../id-rows";
import { keepsSpelling, LINE_COLUMNS } from "../lines";
import { type StoredType, selectRows } from "../rows";

/** A raw ID that was imported again in another case is still the same ID. */
function keyOf(recipe: IdRecipe, id: Sql): Sql {
  const ignoresCase = recipe.loaded.some(({ hash, form }) => hash === null && form !== "keep");
  return keepsSpelling(recipe) && ignoresCase ? sql`lowerUTF8(${id})` : id;
}

async function createKept(bench: Workbench): Promise<Sql> {
  const table = linesTable(bench.allocation);
  await bench.run(sql`
    CREATE TABLE ${table} (${LINE_COLUMNS}, position UInt32)
    ENGINE = MergeTree ORDER BY position SETTINGS ${DURABLE}`);
  return table;
}

async function keepLines(
  bench: Workbench,
  written: Sql,
  { recipe, lines: allowed }: StoredType,
): Promise<Sql> {
  const table = await createKept(bench);
  await bench.run(sql`
    INSERT INTO ${table}
    SELECT anyIf(line, place > 0), groupArrayArray(holders), false, minIf(place, place > 0) FROM (
      SELECT line, position AS place, emptyArrayUInt32() AS holders FROM ${written}
      UNION ALL
      SELECT line, toUInt32(0), codes FROM ${allowed})
    GROUP BY ${keyOf(recipe, raw("line"))} HAVING max(place) > 0 AND min(place) = 0`);
  return table;
}

/** A FROM clause with the holders' `codes` of each allowed `id`, which is the place of its type and its key. */
function allowedIds(types: readonly StoredType[]): Sql {
  const selects = types.map(
    ({ recipe, lines }, place) =>
      sql`SELECT (toUInt8(${place}), ${keyOf(recipe, raw("line"))}) AS id, codes FROM ${lines}`,
  );
  return sql`(${unionAll(selects)})`;
}

/**
 * A SELECT of what is left of each written row: its `position`, its `line`, and as `telling` the ID that best
 * tells whose row it is. That is the user ID or else the one with the fewest holders.
 */
function selectRemains(format: Format, written: Sql, types: readonly StoredType[]): Sql {
  const entries = types.map(({ recipe }, place) => {
    const cell = sql`cells[${raw(place + 1)}]`;
    return sql`((toUInt8(${place}), ${keyOf(recipe, cell)}), ${cell})`;
  });
  const staying = sql`
    SELECT id, holders, sighting.1 AS position, sighting.2 AS text FROM (
      SELECT id, sum(held) AS holders, groupArrayIf((seenAt, seenAs), seenAt > 0) AS sightings FROM (
        SELECT entry.1 AS id, position AS seenAt, entry.2 AS seenAs, toUInt64(0) AS held
        FROM (SELECT position, ${idsOfLine(format, raw("line"))} AS cells FROM ${written})
        ARRAY JOIN [${join(entries)}] AS entry WHERE seenAs != ''
        UNION ALL
        SELECT id, toUInt32(0), '', length(codes) FROM ${allowedIds(types)})
      GROUP BY id HAVING holders > 0
    ) ARRAY JOIN sightings AS sighting`;
  const userPlace = placeOfUserId(format);
  const isUserId = userPlace === undefined ? sql`false` : sql`id.1 = ${userPlace}`;
  const line = lineOfCells(types.map((_, place) => sql`anyIf(text, id.1 = ${place})`));
  return sql`
    SELECT position, ${line} AS line, argMin(id, (NOT (${isUserId}), holders, id.1)) AS telling
    FROM (${staying}) GROUP BY position ${userPlace === undefined ? sql`` : sql`HAVING max(${isUserId})`}`;
}

/**
 * An ID that may not stay is blanked, and a row goes with its last ID or with its user ID. Rows that have become
 * equal are one line.
 *
 * A line's `codes` are the members who would get that very row today. If there are none, since their IDs have
 * changed, they are the holders of its most telling ID.
 */
async function keepRows(
  bench: Workbench,
  scratch: Workbench,
  format: Format,
  written: Sql,
  types: readonly StoredType[],
): Promise<Sql> {
  const remaining = await scratch.createTable(
    "remaining",
    sql`line String, codes Array(UInt32), position UInt32, telling Tuple(UInt8, String)`,
    "tuple()",
  );
  await scratch.run(sql`
    INSERT INTO ${remaining}
    SELECT line, groupArrayIf(code, position = 0), minIf(position, position > 0), argMinIf(telling, position, position > 0)
    FROM (
      SELECT position, line, telling, toUInt32(0) AS code FROM (${selectRemains(format, written, types)})
      UNION ALL
      SELECT toUInt32(0), line, (toUInt8(0), ''), code FROM (${selectRows(types)}))
    GROUP BY line HAVING max(position) > 0`);

  const table = await createKept(bench);
  await bench.run(sql`
    INSERT INTO ${table} SELECT line, codes, false, position FROM ${remaining} WHERE notEmpty(codes)`);
  await bench.run(sql`
    INSERT INTO ${table} SELECT row.1, holders, false, row.2 FROM (
      SELECT groupArrayIf((line, position), position > 0) AS rows, arrayDistinct(groupArrayArray(codes)) AS holders FROM (
        SELECT telling AS id, line, position, codes FROM ${remaining} WHERE empty(codes)
        UNION ALL
        SELECT id, '', toUInt32(0), codes FROM ${allowedIds(types)})
      GROUP BY id
    ) ARRAY JOIN rows AS row`);
  return table;
}

/** Fills and returns the bench's lines table, where each line also has its `position` in the files. */
export function keepAllowed(
  bench: Workbench,
  scratch: Workbench,
  format: Format,
  written: Sql,
  types: readonly StoredType[],
): Promise<Sql> {
  const [only, another] = types;
  return only && !another
    ? keepLines(bench, written, only)
    : keepRows(bench, scratch, format, written, types);
}
