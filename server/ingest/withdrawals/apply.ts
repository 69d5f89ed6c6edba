// Some values are not to be stored, as in a rejected row. This picks out those of them that withdraw consent, which
// count anyway.
import type { AssignedTag } from "#engine/layers/assignments";
import { combinationIn, slicesOf } from "#engine/layers/held";
import { toCells, toValues } from "#engine/layers/small/own-values";
import type { Workbench } from "#engine/layers/workbench";
import { CELL, CELLS, type Cell } from "#engine/persons/own-values";
import { insertRows } from "#platform/warehouse/insert";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { stakesOn } from "./stakes";
import { findWithdrawal } from "./values";

/** A row without `hasValue` offers to clear the user's values in that combination. */
export const OFFER_COLUMNS = sql`code UInt32, field UInt32, combination String, hasValue Bool,
  number ${raw(NUMBER_TYPE)}, key String, label String`;

interface Transition {
  signature: string;
  field: number;
  before: Cell[];
  offered: Cell[];
}

export interface Withdrawals {
  /** A table with the `code` and `field` of each withdrawal. */
  readonly users: Sql;
  /** Statements that give all of `base`'s rows, as the withdrawals leave them. */
  readonly amended: readonly Sql[];
}

/** `base` has what the users of the `offers` would hold otherwise, as rows of assignments. */
export async function applyWithdrawals(
  bench: Workbench,
  tags: readonly AssignedTag[],
  base: Sql,
  offers: Sql,
  tablePrefix = "",
): Promise<Withdrawals> {
  const changes = await bench.createTable(
    `${tablePrefix}changes`,
    sql`code UInt32, field UInt32, combination String, before ${CELLS}, offered ${CELLS},
      signature String MATERIALIZED hex(sipHash128(field, toString(before), toString(offered)))`,
    "code",
  );
  const combination = combinationIn(tags);
  for (const slice of await slicesOf(bench, offers)) {
    await bench.run(sql`
      INSERT INTO ${changes}
      SELECT code, field, combination, arraySort(groupUniqArrayIf(cell, side = 'held')) AS before,
        arraySort(groupUniqArrayIf(cell, side = 'offered')) AS offered
      FROM (
        SELECT code, field, combination, ${CELL} AS cell, if(hasValue, 'offered', 'cleared') AS side
        FROM ${offers} WHERE ${slice}
        UNION ALL
        SELECT code, field, ${combination}, ${CELL}, 'held' FROM ${base}
        WHERE ${slice} AND field IN (SELECT field FROM ${offers})
      )
      GROUP BY code, field, combination HAVING countIf(side != 'held') > 0 AND before != offered`);
  }

  // However many users there are, they make few different changes, and each is judged once.
  const transitions = await bench.rows<Transition>(
    sql`SELECT signature, field, before, offered FROM ${changes} LIMIT 1 BY signature`,
  );
  const stakes = new Map(tags.map(({ field, name }) => [field, stakesOn(bench.catalog, name)]));
  const rows = transitions.flatMap(({ signature, field, before, offered }) => {
    const values = findWithdrawal(stakes.get(field) ?? [], toValues(before), toValues(offered));
    if (!values) return [];
    return { signature, kept: toCells(values) };
  });
  const verdicts = await bench.createTable(
    `${tablePrefix}verdicts`,
    sql`signature String, kept ${CELLS}`,
    "signature",
  );
  await insertRows(bench.stores.warehouse.home, verdicts, rows, bench.options);

  const withdrawn = await bench.createTable(
    `${tablePrefix}withdrawn`,
    sql`code UInt32, field UInt32, combination String, kept ${CELLS}`,
    "code",
  );
  await bench.run(sql`
    INSERT INTO ${withdrawn} SELECT code, field, combination, kept
    FROM (SELECT code, field, combination, signature FROM ${changes}) AS changed
    JOIN ${verdicts} AS judged USING signature`);
  const untouched = (await slicesOf(bench, base)).map(
    (slice) => sql`SELECT * FROM ${base} WHERE ${slice}
      AND (code, field, ${combination}) NOT IN (SELECT code, field, combination FROM ${withdrawn} WHERE ${slice})`,
  );
  const stored = sql`SELECT code, field, CAST(cell.1, '${raw(NUMBER_TYPE)}') AS number, cell.2 AS key, cell.3 AS label
    FROM ${withdrawn} ARRAY JOIN kept AS cell`;
  return { users: withdrawn, amended: [...untouched, stored] };
}
