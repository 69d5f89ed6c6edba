// Whoever refuses consent while merged does so as the whole person. So the parts that are separated from the one
// that it came under take the refusal with them.
import { groupBy } from "es-toolkit";
import { type StoredOwn, toCells, toValues } from "#engine/layers/small/own-values";
import type { Workbench } from "#engine/layers/workbench";
import { insertRows } from "#platform/warehouse/insert";
import { type Sql, sql } from "#platform/warehouse/sql";
import { refusedBy, withRefusals } from "../publishing/parts/combine";
import { isFieldOf } from "../publishing/parts/own-table";
import type { FieldPolicy } from "../publishing/parts/policies";

interface Separation extends Record<"stored" | "refusals" | "changes", Sql> {
  readonly batch: number;
  /** The last batch of the merge that is undone. What was refused before it was never the whole person's. */
  readonly since: number;
}

type Part = Record<"code" | "person" | "before", number>;

/**
 * Fills `refusals` with the own values that change. What it returns makes them stand against loads, as the refusal
 * does for the part that made it.
 */
export async function shareRefusals(
  bench: Workbench,
  policies: readonly FieldPolicy[],
  { stored, refusals, changes, batch, since }: Separation,
): Promise<(batch: number, isWanted: Sql) => Promise<void>> {
  const { home } = bench.stores.warehouse;
  const isAtStake = isFieldOf(policies, ({ stakes }) => stakes.length > 0);
  const concerned = sql`${changes} WHERE before IN (SELECT before FROM ${changes}
    WHERE code IN (SELECT code FROM ${stored} WHERE ${isAtStake} AND whileMerged AND changed > ${since}))`;
  const parts = await bench.rows<Part>(sql`SELECT code, person, before FROM ${concerned}`);
  const rows = await bench.rows<StoredOwn & { field: number }>(
    sql`SELECT * FROM ${stored} WHERE ${isAtStake} AND code IN (SELECT code FROM ${concerned})`,
  );
  const owned = new Map(
    rows.map((row) => [`${row.field} ${row.code}`, { ...row, values: toValues(row.cells) }]),
  );
  const [changed, withdrawals]: [object[], object[]] = [[], []];
  for (const group of Object.values(groupBy(parts, ({ before }) => before))) {
    for (const policy of policies.filter(({ stakes }) => stakes.length > 0)) {
      const { field, stakes, owner, hasDimensions } = policy;
      const refusers = group.flatMap(({ code, person }) => {
        const own = owned.get(`${field} ${code}`);
        const refuses =
          own?.whileMerged && own.changed > since && refusedBy(stakes, own).length > 0;
        return refuses ? { ...own, person } : [];
      });
      for (const { code, person } of group) {
        const others = refusers.filter((refuser) => refuser.person !== person);
        if (others.length === 0) continue;
        const had = owned.get(`${field} ${code}`)?.values ?? [];
        const values = withRefusals(policy, had, others);
        if (!hasDimensions) withdrawals.push({ code, tag: owner });
        const isCleared = values.length === 0;
        changed.push({
          code,
          field,
          changed: batch,
          whileMerged: true,
          isCleared,
          cells: toCells(values),
        });
      }
    }
  }
  await insertRows(home, refusals, changed, bench.options);
  const standing = await bench.createTable("standing", sql`code UInt32, tag UInt32`, "code");
  await insertRows(home, standing, withdrawals, bench.options);
  return (committing, isWanted) =>
    bench.run(sql`INSERT INTO withdrawals (batch, code, tag, withdraws)
      SELECT ${committing}, code, tag, true FROM ${standing} WHERE ${isWanted}`);
}
