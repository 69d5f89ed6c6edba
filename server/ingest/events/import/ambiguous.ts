// An event that matches several users is left out, unless it withdraws consent. Then it counts for each of them.

import type { Workbench } from "#engine/layers/workbench";
import { among, raw, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import { type Matching, withoutRow } from "../../imports/match-cells";
import { loadEventTest } from "../../withdrawals/events";
import { findStakes, type Stakes } from "../../withdrawals/stakes";

/** What may give consent under these may take it away under the real ones. */
function reversed({ tags, events, optIns }: Stakes): Stakes {
  const reverse = <Stake extends { gives: boolean }>(stake: Stake): Stake => ({
    ...stake,
    gives: !stake.gives,
  });
  return {
    tags: new Map([...tags].map(([id, stakes]) => [id, stakes.map(reverse)])),
    events: events.map(reverse),
    optIns,
    objectors: new Set(),
    sealed: new Set(),
  };
}

/** Adds them to the scratch table `parsed`, and returns their number. */
export async function spreadWithdrawals(
  bench: Workbench,
  matching: Matching,
): Promise<{ events: number; warnings: Notice[] }> {
  const { stores, catalog } = bench;
  const giving = await loadEventTest(stores.db, catalog);
  const taking = await loadEventTest(stores.db, catalog, reversed(findStakes(catalog)));
  if (taking.keys.length === 0) return { events: 0, warnings: [] };

  const parsed = bench.table("parsed");
  const rows = sql`(SELECT *, hex(sipHash128(event, toString(properties))) AS signature FROM ${parsed}
    WHERE problem = 'ambiguous' AND time > 0 AND event IN ${among("String", taking.keys)})`;
  const kinds = await bench.rows<{
    signature: string;
    event: string;
    properties: Record<string, string>;
  }>(sql`SELECT signature, event, properties FROM ${rows} LIMIT 1 BY signature`);
  const withdrawing = kinds.flatMap(({ signature, event, properties }) => {
    const own = new Map(Object.entries(properties));
    return taking.mayGive(event, own) && !giving.mayGive(event, own) ? signature : [];
  });
  if (withdrawing.length === 0) return { events: 0, warnings: [] };

  // Only the last of equal events, since a junk address may have thousands of rows and as many holders.
  const spread = sql`(
    SELECT row, user, xxh3(user), '' AS problem, true AS isAccepted, name, event, time, properties
    FROM (
      SELECT row, name, event, time, properties, ${withoutRow(matching, raw("id"))} AS owner FROM ${rows}
      WHERE signature IN ${among("String", withdrawing)} ORDER BY time DESC LIMIT 1 BY owner, signature
    ) AS given
    JOIN (SELECT id AS owner, user FROM ${matching.candidates}) AS holders USING owner)`;
  const events = await bench.countRows(spread);
  await bench.run(sql`INSERT INTO ${parsed} SELECT * FROM ${spread}`);
  return { events, warnings: [notice("match.eventsWithdraw", { events })] };
}
