// Combines many persons' values in the engine, as `combine.ts` does for a few.
import { ASSIGNMENT_COLUMNS, combinationIn } from "#engine/layers/held";
import { toCells, toValues } from "#engine/layers/small/own-values";
import type { Workbench } from "#engine/layers/workbench";
import { CELLS, type Cell } from "#engine/persons/own-values";
import { insertRows } from "#platform/warehouse/insert";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { combine, needsSeveral } from "./combine";
import { inSlices, isFieldOf } from "./own-table";
import type { FieldPolicy } from "./policies";

export interface Combined {
  /** The persons' values, as rows of assignments. */
  readonly assignments: Sql;
  /** The parts' rows under their person's `code`, each with its `precedence`. The lowest wins. */
  readonly ranked: Sql;
  /** The fields of single values in which somebody now has several. */
  readonly several: ReadonlySet<number>;
}

/** The combination of a value whose `key` is given. */
export function combinationOf(policies: readonly FieldPolicy[]): Sql {
  return combinationIn(
    policies.map(({ field, hasDimensions }) => ({ field, dimensions: hasDimensions ? [""] : [] })),
  );
}

const NUMBER = sql`CAST(cell.1, '${raw(NUMBER_TYPE)}')`;

/** However many persons there are, their parts give few different answers, and each set of them is judged once. */
async function combineConsents(
  bench: Workbench,
  policies: readonly FieldPolicy[],
  { assignments, ranked }: Omit<Combined, "several">,
): Promise<Set<number>> {
  const cases = await bench.createTable(
    "cases",
    sql`code UInt32, field UInt32, answers Array(Tuple(${CELLS}, Bool)),
      signature String MATERIALIZED hex(sipHash128(field, toString(answers)))`,
    "code",
  );
  await inSlices(
    bench,
    ranked,
    (slice) => sql`INSERT INTO ${cases}
      SELECT code, field, arrayMap(own -> (own.2, own.3), arraySort(groupArray((precedence, cells, isCleared))))
      FROM ${ranked} WHERE ${slice} AND ${isFieldOf(policies, () => true)} GROUP BY code, field`,
  );
  const different = await bench.rows<{
    signature: string;
    field: number;
    answers: [Cell[], boolean][];
  }>(sql`SELECT signature, field, answers FROM ${cases} LIMIT 1 BY signature`);
  const several = new Set<number>();
  const rows = different.map(({ signature, field, answers }) => {
    const policy = policies.find((own) => own.field === field) as FieldPolicy;
    const values = combine(
      policy,
      answers.map(([cells, isCleared]) => ({ values: toValues(cells), isCleared })),
    );
    if (!policy.multiple && needsSeveral(policy, values)) several.add(field);
    return { signature, kept: toCells(values) };
  });
  const verdicts = await bench.createTable(
    "combined_verdicts",
    sql`signature String, kept ${CELLS}`,
    "signature",
  );
  await insertRows(bench.stores.warehouse.home, verdicts, rows, bench.options);
  await bench.run(sql`
    INSERT INTO ${assignments} SELECT code, field, ${NUMBER}, cell.2, cell.3
    FROM (SELECT code, field, signature FROM ${cases}) AS judged JOIN ${verdicts} AS verdicts USING signature
    ARRAY JOIN kept AS cell`);
  return several;
}

/** `own` has the rows of all the persons' parts, and `parts` each one's `code` and `person`. */
export async function writeCombined(
  bench: Workbench,
  policies: readonly FieldPolicy[],
  own: Sql,
  parts: Sql,
): Promise<Combined> {
  const ranked = await bench.createTable(
    "ranked",
    sql`code UInt32, field UInt32, precedence UInt64, isCleared Bool, cells ${CELLS}`,
    "code",
  );
  const withCode = (high: Sql): Sql => sql`bitOr(bitShiftLeft(toUInt64(${high}), 32), code)`;
  await bench.run(
    sql`INSERT INTO ${ranked}
      SELECT person, field, if(${isFieldOf(policies, ({ takesNewest }) => takesNewest)},
        bitNot(${withCode(raw("changed"))}), ${withCode(raw("code != person"))}), isCleared, cells
      FROM ${own} AS own JOIN (SELECT code, person FROM ${parts}) AS parts USING code
      WHERE notEmpty(cells) OR isCleared`,
    { query_plan_join_swap_table: 0 },
  );

  const assignments = await bench.createTable("combined", ASSIGNMENT_COLUMNS, "code");
  // The parts compete for a slot, which holds one value.
  const slot = sql`multiIf(${isFieldOf(policies, ({ isIdentifier }) => isIdentifier)}, label,
    ${isFieldOf(policies, ({ multiple }) => multiple)}, concat(key, ' ', cell.1), ${combinationOf(policies)})`;
  await inSlices(
    bench,
    ranked,
    (slice) => sql`INSERT INTO ${assignments}
      SELECT code, field, ${NUMBER}, key, label FROM (
        SELECT code, field, cell, cell.2 AS key, cell.3 AS label FROM ${ranked} ARRAY JOIN cells AS cell
        WHERE ${slice} AND ${isFieldOf(policies, ({ stakes }) => stakes.length === 0)}
        ORDER BY code, precedence LIMIT 1 BY code, field, ${slot})`,
  );
  const ofConsent = policies.filter(({ stakes }) => stakes.length > 0);
  const tables = { assignments, ranked };
  const several = ofConsent.length > 0 ? await combineConsents(bench, ofConsent, tables) : [];
  return { ...tables, several: new Set(several) };
}
