// How well a file's first rows match, by their IDs and by their identifiers, for the wizard to compare.

import { z } from "zod";
import { withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { trimmed, withoutZeroFraction } from "#platform/warehouse/cells";
import { scrubbed } from "#platform/warehouse/spelling";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import { IMPORT_LIMITS, readingSchema } from "#shared/imports";
import { type MatchRates, MOST_COLUMNS_RATED } from "#shared/matching";
import { openTableFile } from "../formats/file";
import { findPublished } from "./codes";
import { findColumn } from "./columns";
import { matchCells } from "./match-cells";
import { reportOn } from "./match-report";

export const matchRatesRequestSchema = readingSchema.extend({
  id: z.string().max(1000).optional().describe("The column that may hold user IDs"),
  identifiers: z
    .array(z.strictObject({ type: z.string(), column: z.string().max(1000) }))
    .max(MOST_COLUMNS_RATED),
  country: z.string().length(2).optional().describe("For phone numbers without a country code"),
});

export async function measureMatchRates(
  stores: Stores,
  { id, identifiers, country, ...reading }: z.infer<typeof matchRatesRequestSchema>,
  signal?: AbortSignal,
): Promise<MatchRates> {
  const { head } = await openTableFile(stores, reading, { signal });
  const sample = head.sample.filter((row) => row.some((cell) => cell !== ""));
  function cellsOf(column: string): Sql {
    const index = findColumn(head.columns, column);
    const texts = sample.map((row) =>
      (row[index] ?? "").slice(0, IMPORT_LIMITS.idBytes + 1).toWellFormed(),
    );
    const cell = withoutZeroFraction(scrubbed(trimmed(raw("text"))));
    return sql`(SELECT ${cell} AS cell, true AS isSound, 0 AS line, '' AS problem FROM (SELECT arrayJoin(${array("String", texts)}) AS text))`;
  }

  return withRun(unattended(stores, signal), async (run) => {
    const rates: MatchRates = { rows: sample.length, known: 0, columns: [] };
    if (id !== undefined) {
      const bench = await openWorkbench(run, "scratch");
      const ids = sql`(SELECT cell AS id, xxh3(cell) AS hash FROM ${cellsOf(id)})`;
      const users = await findPublished(bench, "known", ids);
      rates.known = await bench.countRows(sql`${ids} WHERE id IN (SELECT id FROM ${users})`);
    }
    for (const { type, column } of identifiers) {
      const rows = cellsOf(column);
      const matching = await matchCells(run, rows, { type, create: false, country });
      const given = { rows, cell: raw("cell"), cells: [], columns: [], index: 0 };
      const { matched, unmatched, ambiguous } = (await reportOn(matching, given)).report.figures;
      rates.columns.push({ column, type, matched, unmatched, ambiguous });
    }
    return rates;
  });
}
