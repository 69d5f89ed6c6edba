// Properties are text. A column of numbers is stored in plain digits, however the file dressed them.

import type { Workbench } from "#engine/layers/workbench";
import { isMissing, isNotApplicable, trimmed } from "#platform/warehouse/cells";
import { array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Conventions } from "../../formats/file";
import { type Evidence, settleKinds } from "../../imports/kinds";
import { selectEvidence, withReadings } from "../../imports/spellings";
import { cellColumn } from "../../imports/staged";
import type { Column } from "./plan";

const WHOLE = String.raw`^-?(0|[1-9]\d*)$`;
const NUMBER_LIKE = String.raw`^[\p{Nd}\p{Sc}\p{Zs}.,'’%()+−．，－＋％-]{1,40}([eE][+-]?\d\d?)?$`;

/** ASCII text, the usual case, skips the slow normalisation. */
function composed(text: Sql): Sql {
  return sql`if(length(${text}) = lengthUTF8(${text}), ${text}, normalizeUTF8NFC(${text}))`;
}

/** IDs and free text may all differ, so one spelling stands for whole numbers and one for words. */
async function countSpellings(bench: Workbench, columns: readonly Column[]): Promise<Sql> {
  const counted = await bench.createTable(
    "counted",
    sql`field UInt32, spelling String, cells UInt64, firstPlace UInt64`,
    "field",
  );
  for (const { index } of columns) {
    const text = raw("text");
    await bench.run(sql`
      INSERT INTO ${counted}
      SELECT ${index}, multiIf(match(text, ${WHOLE}), '2', match(text, ${NUMBER_LIKE}), text,
        ${isMissing(text)} OR ${isNotApplicable(text)}, '', 'words') AS spelling, count(), min(row)
      FROM (SELECT row, ${trimmed(cellColumn(index))} AS text FROM ${bench.table("staged")} WHERE problem = '')
      GROUP BY spelling`);
  }
  return counted;
}

/** A staged row's properties, as a map in the order of their names. */
export async function readProperties(
  bench: Workbench,
  columns: readonly Column[],
  conventions: Conventions,
): Promise<Sql> {
  if (columns.length === 0) return sql`materialize(map())`;
  const spellings = bench.table("spellings");
  await bench.run(sql`
    CREATE TABLE ${spellings} ENGINE = MergeTree ORDER BY field AS
    SELECT field::UInt32 AS field, * EXCEPT field FROM (${withReadings(await countSpellings(bench, columns), [], "UTC")})`);
  const settled = settleKinds(
    columns.map((column) => ({
      ...column,
      field: column.index,
      kind: column.kind,
    })),
    await bench.rows<Evidence>(selectEvidence(spellings)),
    // Dates stay as they are written, so their order is no question.
    { ...conventions, dateOrder: "dmy" },
  );

  const ordered = settled.toSorted((left, right) => (left.name < right.name ? -1 : 1));
  const values = ordered.map(({ index, kind, reading }) => {
    const text = trimmed(cellColumn(index));
    if (kind !== "number") return sql`if(${isMissing(text)}, '', ${composed(text)})`;
    const plain = sql`toString(assumeNotNull(${raw(reading)}))`;
    const lists = sql`assumeNotNull((
      SELECT (groupArray(spelling), groupArray(${plain})) FROM ${spellings}
      WHERE field = ${raw(index)} AND isNotNull(${raw(reading)}) AND ${plain} != spelling))`;
    return sql`if(${isMissing(text)} OR ${isNotApplicable(text)}, '', transform(${text}, ${lists}.1, ${lists}.2, ${text}))`;
  });
  const names = array(
    "String",
    ordered.map(({ name }) => name),
  );
  return sql`mapFilter((property, value) -> value != '', mapFromArrays(${names}, [${join(values)}]))`;
}
