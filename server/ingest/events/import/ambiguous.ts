// An event that matches several users is left out, unless it withdraws consent. Then it counts for each of them.

import type { Workbench } from "#engine/layers/workbench";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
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

/**
 * A row that was ambiguous may match one user when its file comes again, and that user has its copy already. What this
 * returns takes the tallies of `selectNewRows`, and lets each such copy stand for one row of the file.
 */
export async function allowForCopies(bench: Workbench): Promise<(tallies: Sql) => Sql> {
  const withdrawing = await findWithdrawingEvents(bench);
  const rows = withdrawing && sql`${bench.table("parsed")} WHERE ${withdrawing.isNamed}`;
  if (!rows || !(await bench.hasRows(rows))) return (tallies) => tallies;
  const shared = await sharedProperties(bench, rows);
  const isCopy = sql`${withdrawing.isNamed} AND properties = ${shared}`;
  const alike = sql`PARTITION BY code, event, time, ${shared}`;
  return (tallies) => sql`(
    SELECT code, event, time, properties, former, if(own > 0, least(own, greatest(upToHere - copies, 0)), own) AS surplus
    FROM (
      SELECT *, surplus AS own, sum(if(${isCopy}, greatest(-surplus, 0), 0)) OVER (${alike}) AS copies,
        sum(greatest(surplus, 0)) OVER (${alike} ORDER BY properties ROWS UNBOUNDED PRECEDING) AS upToHere
      FROM ${tallies}))`;
}
