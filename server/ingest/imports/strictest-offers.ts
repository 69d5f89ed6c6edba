// Several rows that are left out may each be a user's. Together their values would read as one answer, in which a yes
// hides a no, so each user is offered only the row that denies the most.

import type { Workbench } from "#engine/layers/workbench";
import { insertRows } from "#platform/warehouse/insert";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { stakesOn } from "../withdrawals/stakes";
import { denies } from "../withdrawals/values";
import type { TagColumn } from "./columns";
import { type Matching, withoutRow } from "./match-cells";

type Cell = [hasValue: boolean, number: string, key: string, label: string];

interface Offering {
  /** A FROM clause with the `id` of a user or of a row's stand-in, in place of the `code` of an offer. */
  readonly statements: Sql;
  /** The `id` and `code` of those users, and of the stand-ins' candidates. */
  readonly coded: Sql;
  readonly tags: readonly Pick<TagColumn, "field" | "name">[];
  /** The table to fill. */
  readonly offers: Sql;
}

export async function offerStrictest(
  bench: Workbench,
  name: string,
  matching: Matching,
  { statements, coded, tags, offers }: Offering,
): Promise<void> {
  const answers = await bench.createTable(
    `${name}_answers`,
    sql`owner String, field UInt32, combination String, cells Array(Tuple(Bool, String, String, String)),
      signature String MATERIALIZED hex(sipHash128(field, toString(cells)))`,
    "owner",
  );
  await bench.run(sql`
    INSERT INTO ${answers}
    SELECT DISTINCT ${withoutRow(matching, raw("id"))}, field, combination, arraySort(groupUniqArray((hasValue, toString(number), key, label)))
    FROM ${statements} GROUP BY id, field, combination`);
  const distinct = await bench.rows<{ signature: string; field: number; cells: Cell[] }>(
    sql`SELECT signature, field, cells FROM ${answers} LIMIT 1 BY signature`,
  );
  const ranked = distinct.map(({ signature, field, cells }) => {
    const values = cells.flatMap(([hasValue, number, key]) => (hasValue ? { number, key } : []));
    const stakes = stakesOn(bench.catalog, tags.find((tag) => tag.field === field)?.name ?? "");
    return { signature, denied: stakes.filter((stake) => denies(stake, values)).length };
  });
  const ranks = await bench.createTable(
    `${name}_ranks`,
    sql`signature String, denied UInt32`,
    "signature",
  );
  await insertRows(bench.stores.warehouse.home, ranks, ranked, bench.options);
  await bench.run(sql`
    INSERT INTO ${offers}
    SELECT code, field, combination, cell.1, CAST(cell.2, '${raw(NUMBER_TYPE)}'), cell.3, cell.4 FROM (
      SELECT code, field, combination, argMax(cells, (denied, signature)) AS strictest
      FROM (
        SELECT owner, field, combination, cells, signature, denied
        FROM (SELECT *, signature FROM ${answers}) AS given JOIN ${ranks} AS judged USING signature
      ) AS ranked
      JOIN (SELECT id AS owner, code FROM ${coded}) AS users USING owner
      GROUP BY code, field, combination
    ) ARRAY JOIN strictest AS cell`);
}
