// Gives the sample's membership an order and two months of history, by loading its earlier tiers and then today's.

import { backdateHistory } from "#engine/layers/history/backdate";
import { tendHistory } from "#engine/layers/history/upkeep";
import { importUsers } from "#ingest/imports/job";
import { changeCatalog } from "#kernel/catalog/change";
import type { JobContext } from "#kernel/jobs/context";
import { setHistory } from "#library/tags/history";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { type Upload, userImportSchema } from "#shared/imports";
import { chance } from "./tags";

const KEY = "membership";
const TIERS = ["Basic", "Silver", "Gold", "Platinum"];
const KEPT_DAYS = 365;
const FIRST_DAYS_AGO = 62;
/** When each half of those who moved reached today's tier. */
const MOVES_DAYS_AGO = [21, 6];
const SHARE_MOVED = 0.11;

export async function loadSampleHistory(
  context: JobContext,
  users: Sql,
  uploadRows: (name: string, select: Sql) => Promise<Upload>,
): Promise<void> {
  const { stores, actor } = context;
  const { id, source, order } = (await stores.catalog.read()).requireTag(KEY);
  // The order is set last, so an earlier attempt that has it got through.
  if (order.length > 0) return;

  async function load(tier: Sql, test: Sql): Promise<void> {
    const select = sql`SELECT user_id, ${tier} AS tier FROM ${users}
      WHERE ${chance("moved")} < ${SHARE_MOVED} AND ${test} FORMAT CSV`;
    const { id: uploadId } = await uploadRows("synthetic-tiers.csv", select);
    const input = { uploadId, encoding: "utf-8", columns: ["user_id", KEY], id: "user_id" };
    await importUsers(context, userImportSchema.parse(input));
  }

  const tiers = array("String", TIERS);
  const step = sql`if(${chance("direction")} < 0.45, 1, -1)`;
  await setHistory(stores, actor, { key: KEY, days: null });
  await load(
    sql`${tiers}[clamp(toInt8(indexOf(${tiers}, membership)) + ${step}, 1, 4)::UInt8]`,
    sql`1`,
  );
  await setHistory(stores, actor, { key: KEY, days: KEPT_DAYS });
  let daysAgo = FIRST_DAYS_AGO;
  for (const [half, movedDaysAgo] of MOVES_DAYS_AGO.entries()) {
    await backdateHistory(stores, KEY, daysAgo - movedDaysAgo);
    await load(sql`membership`, sql`number % 2 = ${half}`);
    daysAgo = movedDaysAgo;
  }
  await backdateHistory(stores, KEY, daysAgo);
  await tendHistory(context);
  await changeCatalog(stores, (transaction) =>
    transaction.tag.update({ where: { id }, data: { source, order: TIERS } }),
  );
}
