// A destination says which rows it took, so its holdings are exact: those that it surely has and, if some are in
// doubt, those that it may have.

import type { Run } from "#engine/layers/run";
import { inSlices } from "#engine/layers/slices";
import { openWorkbench } from "#engine/layers/workbench";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Transaction } from "#platform/db/types";
import { raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { readHoldings } from "../../links/difference";
import { addDoubt, listHoldings, lockLink, settle } from "../../links/holdings";
import { createLinesTable, LINE_COLUMNS } from "../../packages/lines";
import { type SyncRow, updateOwn } from "../state/record";

const EFFECTS = { gained: 1, lost: 2, mayHave: 4, mayLack: 8, doubted: 12 } as const;

/** What has been learnt of the `lines`, an array, of each row that `from` has. */
export function selectEffect(effect: keyof typeof EFFECTS, lines: string, from: Sql): Sql {
  return sql`SELECT own AS text, codes, toUInt32(0) AS holding, ${raw(EFFECTS[effect])} AS effect
    FROM (SELECT arrayJoin(${raw(lines)}) AS own, codes FROM ${from})`;
}

export interface Amendment {
  /** Whether a line has come into doubt, or has been gained. */
  readonly differs: boolean;
  /** Part of the commit. */
  keep(transaction: Transaction): Promise<void>;
}

export async function amendHoldings(
  run: Run,
  sync: SyncRow,
  effects: readonly Sql[],
): Promise<Amendment> {
  const { selects, mayHave, surelyHas } = readHoldings(await listHoldings(run.stores.db, sync.id));
  const rows = [...effects, ...selects.map((select) => sql`SELECT *, 0 FROM (${select})`)];
  const had = (effect: keyof typeof EFFECTS): Sql =>
    raw(`bitAnd(groupBitOr(effect), ${EFFECTS[effect]}) > 0`);
  const upper = await openWorkbench(run, "lines");
  const table = await createLinesTable(upper, sql`${LINE_COLUMNS}, isSure Bool, differs Bool`);
  await inSlices(upper, unionAll(rows), raw("text"), (slice) =>
    upper.run(sql`INSERT INTO ${table}
      SELECT text AS line, argMin(codes, holding), false,
        ${had("gained")} OR (${surelyHas} AND NOT ${had("lost")} AND NOT ${had("mayLack")}) AS isSure,
        isSure != ${surelyHas} OR NOT ${mayHave}
      FROM ${slice} GROUP BY text
      HAVING ${had("gained")} OR ${had("mayHave")} OR (${mayHave} AND NOT ${had("lost")})`),
  );
  const { members, doubted, differs } = await upper.row<
    Record<"members" | "doubted" | "differs", number>
  >(
    sql`SELECT countIf(isSure) AS members, countIf(NOT isSure) AS doubted, countIf(differs) AS differs FROM ${table}`,
  );
  const lower = doubted === 0 ? upper : await openWorkbench(run, "lines");
  if (lower !== upper) {
    const sure = await createLinesTable(lower);
    await lower.run(sql`INSERT INTO ${sure} SELECT line, codes, false FROM ${table} WHERE isSure`);
  }

  return {
    differs: differs > 0,
    async keep(transaction) {
      await updateOwn(transaction, sync, { members });
      for (const { allocation } of new Set([lower, upper]))
        await keepAllocation(transaction, allocation, 0);
      await settle(transaction, await lockLink(transaction, sync.id), lower.allocation);
      const link = await lockLink(transaction, sync.id);
      await addDoubt(transaction, link, { linesId: upper.allocation });
      // No answer is ever taken back, so earlier states are of no use. They may name erased users.
      await transaction.holding.deleteMany({
        where: { linkId: sync.id, replacedAt: { not: null } },
      });
    },
  };
}
