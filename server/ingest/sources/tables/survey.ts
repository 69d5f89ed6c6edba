// What has to be known about the copied rows before they can be arranged.
import { randomUUID } from "node:crypto";
import type { Workbench } from "#engine/layers/workbench";
import { join, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/imports";
import { type Notice, notice } from "#shared/notices";
import type { Key } from "#shared/source-tags";
import type { Input } from "./inputs";

const SEPARATORS = ["|", "\u001f"];

/** More than any source may have, with room for skipped tags and other spellings. */
const MOST_KEYS = 10 * IMPORT_LIMITS.columns;

export interface Survey {
  /** Joins a user's several values. No value contains it. */
  readonly separator: string;
  readonly values: number;
  readonly keys: Key[];
  readonly warnings: Notice[];
}

function textsIn({ stored, form }: Input): Sql {
  return {
    text: sql`[${stored}]`,
    list: stored,
    keyed: sql`arrayConcat(${stored}.1, arrayFlatten(${stored}.2))`,
  }[form];
}

async function findKeys(
  bench: Workbench,
  table: string,
  { stored, column }: Input,
): Promise<Pick<Survey, "keys" | "warnings">> {
  const found = await bench.stores.warehouse.home.rows<{ key: string; filled: number }>(
    sql`SELECT entry.1 AS key, sum(arrayCount(value -> value != '', entry.2)) AS filled
      FROM ${bench.table("copy")} ARRAY JOIN ${stored} AS entry
      GROUP BY key ORDER BY filled DESC, key LIMIT ${MOST_KEYS + 1}`,
    // Stops the counting early when the wrong column was said to name the tags.
    {
      ...bench.options,
      settings: { max_rows_to_group_by: MOST_KEYS, group_by_overflow_mode: "break" },
    },
  );
  if (found.length > MOST_KEYS) {
    throw new CorralError("source.tooManyTags", { table, limit: IMPORT_LIMITS.columns });
  }
  const values = found.reduce((total, { key, filled }) => total + (key.trim() ? 0 : filled), 0);
  return {
    keys: found.filter(({ key }) => key.trim()).map(({ key }) => ({ column, key })),
    warnings: values > 0 ? [notice("source.namelessValues", { column, values })] : [],
  };
}

export async function surveyCopy(
  bench: Workbench,
  table: string,
  inputs: readonly Input[],
): Promise<Survey> {
  const anyText = (input: Input, test: Sql): Sql =>
    sql`max(arrayExists(text -> ${test}, ${textsIn(input)}))`;
  const holds = (separator: string): Sql =>
    sql`arrayMax([${join(inputs.map((input) => anyText(input, sql`position(text, ${separator}) > 0`)))}])`;
  const { values, isBinary, isTaken } = await bench.row<{
    values: number;
    isBinary: number[];
    isTaken: number[];
  }>(sql`
    SELECT arraySum([${join(inputs.map((input) => sql`sum(length(${textsIn(input)}))`))}]) AS values,
      [${join(inputs.map((input) => anyText(input, sql`NOT isValidUTF8(text)`)))}] AS isBinary,
      [${join(SEPARATORS.map(holds))}] AS isTaken
    FROM ${bench.table("copy")}`);
  const binary = inputs.find((_, index) => isBinary[index]);
  if (binary) throw new CorralError("source.notText", { column: binary.column });

  const separator = SEPARATORS.find((_, index) => !isTaken[index]) ?? `<${randomUUID()}>`;
  const survey: Survey = { separator, values, keys: [], warnings: [] };
  for (const input of inputs.filter(({ form }) => form === "keyed")) {
    const { keys, warnings } = await findKeys(bench, table, input);
    survey.keys.push(...keys);
    survey.warnings.push(...warnings);
  }
  return survey;
}
