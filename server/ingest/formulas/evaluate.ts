// The restricted user is sent the inputs along with the statement. A view of them could be read by any other typed SQL.

import { buffer } from "node:stream/consumers";
import { ClickHouseError } from "@clickhouse/client";
import { uniqBy } from "es-toolkit";
import type { Workbench } from "#engine/layers/workbench";
import { inCodes } from "#engine/rules/conditions/event-sql";
import { foldedValue } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError, isCorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { selectAssignments } from "../recipes/cells";
import type { Compiled } from "./compile";
import { isHoldable, selectGiven, type Users } from "./gather";
import { showInput, structureOf } from "./inputs";

const BYTES_PER_STATEMENT = 32 * 2 ** 20;

/** The engine's own words would quote somebody's value. */
function explainFailure(error: unknown): never {
  const cause = isCorralError(error) && error.code === "sql.failed" && error.cause;
  if (!(cause instanceof ClickHouseError)) throw error;
  throw new CorralError("formula.failed", { reason: cause.type ?? cause.code });
}

/** Works the formula out for users whose inputs have been gathered in `cells`. */
export async function evaluate(
  bench: Workbench,
  cells: Sql,
  assignments: Sql,
  { kind, inputs, statement }: Compiled,
  { codes }: Users,
): Promise<void> {
  const { home } = bench.stores.warehouse;
  const { bytes, end } = await bench.row<{ bytes: number; end: number }>(
    sql`SELECT sum(length(text)) + countIf(position = 0) * ${4 + 9 * inputs.length} AS bytes, toUInt64(max(code)) + 1 AS end
      FROM ${cells} WHERE ${inCodes(codes)}`,
  );
  if (bytes === 0) return;
  const step = Math.ceil((end - codes.from) / Math.ceil(bytes / BYTES_PER_STATEMENT));
  const insert = sql`INSERT INTO ${assignments}
    ${selectAssignments(kind, sql`input('code UInt32, cell String')`)} FORMAT RowBinary`;
  for (let from = codes.from; from < end; from += step) {
    const given = selectGiven(cells, inputs, inCodes({ from, to: Math.min(from + step, end) }));
    const rows = await home.read(sql`${given} FORMAT RowBinary`, buffer, bench.options);
    const attachment = { structure: structureOf(inputs), rows };
    await statement
      .send((shard, results, options) =>
        shard.read(
          sql`SELECT code, cell FROM ${results} WHERE cell != '' FORMAT RowBinary`,
          (result) => home.write(insert, result, bench.options),
          // Held back until the end, a failure arrives with its cause and not as a broken stream.
          { ...options, attachment, settings: { ...options.settings, wait_end_of_query: 1 } },
        ),
      )
      .catch(explainFailure);
  }
}

/** What the gathered inputs show to be doubtful: a likely slip in the formula, or values that it cannot read. */
export async function findDoubts(
  bench: Workbench,
  cells: Sql,
  { inputs, comparisons }: Compiled,
): Promise<Notice[]> {
  const doubts = [
    ...inputs.flatMap((input) => {
      const isOwn = sql`position = ${input.position}`;
      const params = { input: showInput(input), kind: input.tag.kind };
      return [
        { test: sql`countIf(${isOwn}) = 0`, warning: notice("formula.emptyInput", params) },
        {
          test: sql`countIf(${isOwn} AND NOT (${isHoldable(input)})) > 0`,
          warning: notice("formula.outOfRange", params),
        },
      ];
    }),
    ...comparisons.map(({ input, text, key }) => ({
      test: sql`countIf(position = ${input.position} AND ${raw(input.tag.caseSensitive ? "exact" : "folded")} = ${key}) = 0`,
      warning: notice("formula.unknownValue", { input: showInput(input), value: text }),
    })),
  ];
  if (doubts.length === 0) return [];
  const { found } = await bench.row<{ found: number[] }>(sql`
    SELECT [${join(doubts.map(({ test }) => test))}] AS found FROM (
      SELECT position, amount, ${foldedValue(raw("text"))} AS folded, ${foldedValue(raw("text"), true)} AS exact FROM ${cells})`);
  const warnings = doubts.flatMap(({ warning }, place) => (found[place] ? warning : []));
  return uniqBy(warnings, ({ message }) => message);
}
