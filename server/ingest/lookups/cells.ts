// Reads a lookup table's cells as a file of users has its values read, and spells them as a source's copy does.
import type { Workbench } from "#engine/layers/workbench";
import { isMissing, isNotApplicable } from "#platform/warehouse/cells";
import { tidied } from "#platform/warehouse/spelling";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import type { Column as TypedColumn } from "#shared/origins";
import { foldHeading } from "#shared/text";
import { listIn } from "../events/import/properties";
import type { Conventions } from "../formats/file";
import type { TagColumn } from "../imports/columns";
import { settleKinds } from "../imports/kinds";
import { kindWarnings } from "../imports/load-staged";
import { readSpellings } from "../imports/spellings";
import { cellColumn } from "../imports/staged";
import { type SettledTag, selectInterpreted } from "../imports/values";
import type { LookupPlan } from "./plan";

export interface ReadColumn extends TypedColumn {
  /** Of a staged row. It is NULL where the cell is blank. */
  readonly cell: Sql;
}

interface Fit {
  readonly field: number;
  /** The cells that are not of the column's kind, and the first of them. */
  readonly strays: number;
  readonly example: string;
  readonly fractions: number;
}

function cellOf(bench: Workbench, column: SettledTag): Sql {
  const written = cellColumn(column.index);
  const text = tidied(written);
  if (column.separator !== undefined) return sql`nullIf(${listIn(column)}, '')`;
  if (column.kind === "choice") return sql`if(${isMissing(text)}, NULL, ${text})`;
  const plain = raw(column.kind === "boolean" ? "if(number = 1, 'true', 'false')" : "shown");
  const lists = sql`assumeNotNull((SELECT (groupArray(spelling), groupArray(${plain}))
    FROM ${selectInterpreted(bench, [column])} WHERE fits AND ${plain} != spelling))`;
  return sql`if(${isMissing(text)} OR ${isNotApplicable(text)}, NULL,
    transform(${written}, ${lists}.1, ${lists}.2, ${text}))`;
}

/** A column with a stray cell is text, so that the cell is not lost. A range still reads its other cells. */
function typeOf({ kind, separator }: SettledTag, fit: Fit | undefined): TypedColumn["type"] {
  if (separator !== undefined) return "list";
  if (kind === "choice" || fit?.strays) return "text";
  return kind === "number" && !fit?.fractions ? "integer" : kind;
}

export async function readColumns(
  bench: Workbench,
  plan: LookupPlan,
  rows: number,
  conventions: Conventions,
  earlier: readonly TypedColumn[] = [],
): Promise<{ columns: ReadColumn[]; warnings: Notice[] }> {
  // A spreadsheet may turn dates into numbers of days, which only the table's earlier type tells from amounts.
  const wasDate = (name: string): boolean =>
    earlier.some((own) => own.type === "date" && foldHeading(own.name) === foldHeading(name));
  const tags = plan.columns.map(
    (column): TagColumn => ({
      ...column,
      field: column.index,
      separator: column.separator,
      kind: column.kind ?? (wasDate(column.name) ? "date" : undefined),
      existing: undefined,
      isDeclared: column.kind !== undefined,
      caseSensitive: false,
    }),
  );
  const unsettled = tags.filter(({ kind }) => kind !== "choice");
  const evidence = await readSpellings(bench, unsettled, rows);
  const settled = settleKinds(tags, evidence, conventions);
  const typed = settled.filter(({ kind }) => kind !== "choice");
  const fits = await bench.rows<Fit>(sql`
    SELECT field, sumIf(cells, NOT fits) AS strays, leftUTF8(argMinIf(spelling, firstPlace, NOT fits), 60) AS example,
      countIf(position(shown, '.') > 0) AS fractions
    FROM ${selectInterpreted(bench, typed)} GROUP BY field`);
  const fitOf = ({ field }: SettledTag): Fit | undefined => fits.find((fit) => fit.field === field);
  return {
    columns: settled.map((column) => ({
      name: column.name,
      type: typeOf(column, fitOf(column)),
      cell: cellOf(bench, column),
    })),
    warnings: [
      ...kindWarnings({ ...plan, tags }, evidence),
      ...typed.flatMap((column) => {
        const { strays: cells = 0, example = "" } = fitOf(column) ?? {};
        const params = { column: column.name, kind: column.kind, cells, example };
        return cells > 0 ? notice("lookup.strayCells", params) : [];
      }),
    ],
  };
}
