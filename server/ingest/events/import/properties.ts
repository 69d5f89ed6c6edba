// Properties are text. A column of numbers is stored in plain digits, however the file dressed them, and a list as JSON.

import type { Workbench } from "#engine/layers/workbench";
import { dayText, isMissing, isNotApplicable } from "#platform/warehouse/cells";
import { tidied } from "#platform/warehouse/spelling";
import { array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CURRENCY_CODES, CURRENCY_WORDS, SIGN_PREFIXES } from "#shared/currencies";
import type { Notice } from "#shared/notices";
import { PATTERNS } from "#shared/spelling";
import type { Conventions } from "../../formats/file";
import { type Evidence, settleKinds } from "../../imports/kinds";
import { warnOfText } from "../../imports/load-staged";
import { selectEvidence, withReadings } from "../../imports/spellings";
import { cellColumn, cellValues, IS_SOUND } from "../../imports/staged";
import type { Column } from "./plan";

const WHOLE = String.raw`^-?(0|[1-9]\d*)$`;
const UNIT = `(?:${CURRENCY_CODES}|${SIGN_PREFIXES}|${CURRENCY_WORDS})?`;
const NUMBER_LIKE = String.raw`^[+-]?${UNIT}(?:[\p{Nd}\p{Sc}\p{Zs}.,'’%()+−．，－＋％-]|${PATTERNS.unseen}){1,40}([eE][+-]?\d\d?)?${UNIT}$`;

const text = raw("text");

/** ASCII text, the usual case, skips the slow normalisation. */
function composed(text: Sql): Sql {
  return sql`if(length(${text}) = lengthUTF8(${text}), ${text}, normalizeUTF8NFC(${text}))`;
}

/** Only a date that does not begin as `2024-03-05` has to be read. */
function isOddDate({ kind }: Column): Sql {
  return kind === "date" ? sql`NOT match(text, '^[0-9]{4}-[0-9]{2}-[0-9]{2}')` : sql`0`;
}

/** IDs and free text may all differ, so one spelling stands for whole numbers and one for words. */
async function countSpellings(bench: Workbench, columns: readonly Column[]): Promise<Sql> {
  const counted = await bench.createTable(
    "counted",
    sql`field UInt32, spelling String, cells UInt64, firstPlace UInt64`,
    "field",
  );
  for (const column of columns.filter(({ kind }) => kind !== "choice" && kind !== "boolean")) {
    await bench.run(sql`
      INSERT INTO ${counted}
      SELECT ${column.index}, multiIf(${isOddDate(column)}, text, match(text, ${WHOLE}), '2', match(text, ${NUMBER_LIKE}), text,
        ${isMissing(text)} OR ${isNotApplicable(text)}, '', 'words') AS spelling, count(), min(row)
      FROM (SELECT row, ${tidied(cellColumn(column.index))} AS text FROM ${bench.table("staged")} WHERE ${IS_SOUND})
      GROUP BY spelling`);
  }
  return counted;
}

/** A cell's items as JSON, or an empty text if it has none. */
export function listIn(column: Column): Sql {
  const items = sql`arrayFilter(item -> NOT ${isMissing(raw("item"))}, arrayMap(part -> ${tidied(raw("part"))}, ${cellValues(column)}))`;
  // The engine would write a slash with a backslash before it, unlike the senders of tracking.
  const json = sql`replaceRegexpAll(toJSONString(${items}), ${String.raw`\\(/)|(\\.)`}, ${"\\1\\2"})`;
  return sql`if(empty(${items}), '', ${composed(json)})`;
}

export interface Properties {
  /** Further columns of the staged rows, which `map` reads. */
  readonly texts: readonly Sql[];
  /** A row's properties, in the order of their names. */
  readonly map: Sql;
  readonly warnings: readonly Notice[];
}

export async function readProperties(
  bench: Workbench,
  columns: readonly Column[],
  conventions: Conventions,
): Promise<Properties> {
  if (columns.length === 0) return { texts: [], map: sql`materialize(map())`, warnings: [] };
  const spellings = bench.table("spellings");
  const counted = await countSpellings(bench, columns);
  await bench.run(sql`
    CREATE TABLE ${spellings} ENGINE = MergeTree ORDER BY field AS
    SELECT field::UInt32 AS field, * EXCEPT field FROM (${withReadings(counted, [], bench.catalog.workspace.timeZone)})`);
  const evidence = await bench.rows<Evidence>(selectEvidence(spellings));
  const fields = columns.map((column) => ({ ...column, field: column.index, kind: column.kind }));
  // Dates stay as they are written unless they are declared, so their order is no question.
  const dateOrder = columns.some(({ kind }) => kind === "date") ? conventions.dateOrder : "dmy";
  const settled = settleKinds(fields, evidence, { ...conventions, dateOrder });

  const ordered = settled.toSorted((left, right) => (left.name < right.name ? -1 : 1));
  const values = ordered.map((column) => {
    const { index, kind, reading, separator } = column;
    const own = raw(`text${index}`);
    if (separator !== undefined) return listIn(column);
    const isDate = kind === "date" && columns.some((each) => each.index === index && each.kind);
    if (kind !== "number" && !isDate) return sql`if(${isMissing(own)}, '', ${composed(own)})`;
    const value = raw(isDate ? `coalesce(${reading}, compactDay)` : reading);
    const plain = sql`assumeNotNull(${isDate ? dayText(value) : sql`toString(${value})`})`;
    const lists = sql`assumeNotNull((
      SELECT (groupArray(spelling), groupArray(${plain})) FROM ${spellings}
      WHERE field = ${raw(index)} AND isNotNull(${value}) AND ${plain} != spelling))`;
    return sql`if(${isMissing(own)} OR ${isNotApplicable(own)}, '', transform(${own}, ${lists}.1, ${lists}.2, ${own}))`;
  });
  const names = array(
    "String",
    ordered.map(({ name }) => name),
  );
  return {
    texts: ordered.map(({ index }) => sql`${tidied(cellColumn(index))} AS text${raw(index)}`),
    map: sql`mapFilter((property, value) -> value != '', mapFromArrays(${names}, [${join(values)}]))`,
    warnings: warnOfText(fields, evidence),
  };
}
