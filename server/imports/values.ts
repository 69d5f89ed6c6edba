import { createValuesTable, numberValues } from "../segments/values";
import type { Workbench } from "../segments/workbench";
import { IMPORT_LIMITS } from "../shared/imports";
import type { TagKind } from "../shared/tags";
import { dayText, folded } from "../warehouse/cells";
import { NUMBER_TYPE } from "../warehouse/schema";
import { array, raw, type Sql, sql } from "../warehouse/sql";
import type { TagColumn } from "./columns";
import type { ValueReading } from "./kinds";
import { cellColumn, cellValues } from "./staged";

export type SettledTag = TagColumn & { readonly kind: TagKind; readonly reading: ValueReading };

/** The spellings with the `number` and `key` of their value, and whether they `fit` their tag's kind. */
export function selectInterpreted(bench: Workbench, tags: readonly SettledTag[]): Sql {
  const among = (test: (tag: SettledTag) => boolean): Sql =>
    sql`has(${array(
      "UInt32",
      tags.filter(test).map(({ field }) => field),
    )}, field)`;
  const readAs = (reading: ValueReading): Sql => among((tag) => tag.reading === reading);
  const exact = (value: string): Sql => raw(`CAST(${value}, 'Nullable(${NUMBER_TYPE})')`);
  return sql`(
    SELECT field, spelling, cells, firstRow, ${readAs("text")} AS isChoice,
      multiIf(${readAs("withPoint")}, withPoint, ${readAs("withComma")}, withComma,
        ${readAs("dayFirst")}, ${exact("coalesce(dayFirst, compactDay)")},
        ${readAs("monthFirst")}, ${exact("coalesce(monthFirst, compactDay)")},
        ${readAs("yesNo")}, ${exact("yesNo")}, ${exact("0")}) AS parsed,
      isNotNull(parsed) AND length(text) <= ${IMPORT_LIMITS.valueBytes} AS fits,
      ifNull(parsed, 0) AS number,
      multiIf(NOT isChoice, '', ${among((tag) => tag.caseSensitive)}, normalizeUTF8NFC(text), ${folded(raw("text"))}) AS key,
      multiIf(${among(({ kind }) => kind === "number")}, toString(number),
        ${among(({ kind }) => kind === "date")}, ${dayText(raw("number"))}, text) AS shown
    FROM ${bench.table("spellings")}
    WHERE isChoice OR NOT notApplicable
  )`;
}

/** Numbers the values, and makes for each tag a table from spelling to ordinal. */
export async function numberSpellings(
  bench: Workbench,
  tags: readonly SettledTag[],
): Promise<void> {
  await createValuesTable(bench, "String");
  await numberValues(
    bench,
    sql`SELECT field, number, key, argMin(shown, firstRow) AS label, sum(cells) AS weight, groupArray(spelling) AS sources
      FROM ${selectInterpreted(bench, tags)} WHERE fits GROUP BY field, number, key`,
  );
  for (const { field } of tags) {
    await bench.run(sql`
      CREATE TABLE ${bench.table(`ordinals${field}`)} ENGINE = Join(ANY, LEFT, spelling) AS
      SELECT arrayJoin(sources) AS spelling, ordinal FROM ${bench.table("values")} WHERE field = ${field}`);
  }
}

/** A staged row's ordinal for the tag, or 0 for no value; a list of them if the tag takes several. */
export function ordinalsOf(bench: Workbench, tag: SettledTag): Sql {
  const lookUp = (spelling: Sql): Sql =>
    sql`joinGet('${bench.table(`ordinals${tag.field}`)}', 'ordinal', ${spelling})`;
  return tag.separator === undefined
    ? lookUp(cellColumn(tag.index))
    : sql`arrayDistinct(arrayFilter(ordinal -> ordinal != 0, arrayMap(part -> ${lookUp(raw("part"))}, ${cellValues(tag)})))`;
}
