// An event that matches several users is left out, unless it withdraws consent. Then it counts for each of them.

import type { Workbench } from "#engine/layers/workbench";
import { raw, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import { type Matching, withoutRow } from "../../imports/match-cells";
import {
  EVENT_SIGNATURE,
  findWithdrawingEvents,
  sharedProperties,
} from "../../withdrawals/withdrawing-events";

/** Adds them to the scratch table `parsed`, and returns their number. It warns of those that match nobody. */
export async function spreadWithdrawals(
  bench: Workbench,
  matching: Matching,
): Promise<{ events: number; warnings: Notice[] }> {
  const withdrawing = await findWithdrawingEvents(bench);
  if (!withdrawing) return { events: 0, warnings: [] };

  const parsed = bench.table("parsed");
  const named = sql`${parsed} WHERE ${withdrawing.isNamed}`;
  const hasUnmatched = await bench.hasRows(sql`${named} AND problem = 'unmatched'`);
  const warnings: Notice[] = hasUnmatched ? [notice("match.consentLeftOut")] : [];
  const rows = sql`${named} AND problem = 'ambiguous' AND time > 0`;

  // Only the last of equal events, since a junk address may have thousands of rows and as many holders.
  const spread = sql`(
    SELECT row, user, xxh3(user), '' AS problem, true AS isAccepted, name, event, time,
      ${await sharedProperties(bench, rows)}
    FROM (
      SELECT row, name, event, time, properties, ${withoutRow(matching, raw("id"))} AS owner FROM ${rows}
      AND ${await withdrawing.testAmong(rows)} ORDER BY time DESC LIMIT 1 BY owner, ${EVENT_SIGNATURE}
    ) AS given
    JOIN (SELECT id AS owner, user FROM ${matching.candidates}) AS holders USING owner)`;
  const events = await bench.countRows(spread);
  if (events === 0) return { events, warnings };
  await bench.run(sql`INSERT INTO ${parsed} SELECT * FROM ${spread}`);
  return { events, warnings: [...warnings, notice("match.eventsWithdraw", { events })] };
}
