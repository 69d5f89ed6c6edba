// Which events take consent away, for when one has to count for more users than its own.

import type { Workbench } from "#engine/layers/workbench";
import { among, array, raw, type Sql, sql } from "#platform/warehouse/sql";
import { foldHeading } from "#shared/text";
import { loadEventTest, loadPropertiesRead } from "./events";
import { findStakes, type Stakes } from "./stakes";

/** Equal for the rows that have the same `event` and `properties`. */
export const EVENT_SIGNATURE = raw("hex(sipHash128(event, toString(properties)))");

export interface WithdrawingEvents {
  /** A test of `event`: whether some events of that name may withdraw consent. */
  readonly isNamed: Sql;
  /** Judges the rows of a FROM clause, and returns a test for those that may withdraw and cannot give. */
  testAmong(rows: Sql): Promise<Sql>;
}

/**
 * The `properties` that a copy of one of the `rows` has. The others may name the user that it came from, and are
 * nobody else's to keep.
 */
export async function sharedProperties(bench: Workbench, rows: Sql): Promise<Sql> {
  const read = await loadPropertiesRead(bench.stores.db, bench.catalog);
  const spellings = await bench.rows<{ spelling: string }>(
    sql`SELECT DISTINCT arrayJoin(mapKeys(properties)) AS spelling FROM ${rows}`,
  );
  const kept = spellings.flatMap(({ spelling }) =>
    read.has(foldHeading(spelling)) ? spelling : [],
  );
  return sql`mapFilter((spelling, text) -> has(${array("String", kept)}, spelling), properties)`;
}

/** What may give consent under these may take it away under the real ones. */
function reversed(stakes: Stakes): Stakes {
  const reverse = <Stake extends { gives: boolean }>(stake: Stake): Stake => ({
    ...stake,
    gives: !stake.gives,
  });
  return {
    ...stakes,
    tags: new Map([...stakes.tags].map(([id, own]) => [id, own.map(reverse)])),
    events: stakes.events.map(reverse),
    sealed: new Set(),
  };
}

/** Nothing if no event can withdraw under the `stakes`. */
export async function findWithdrawingEvents(
  bench: Workbench,
  stakes: Stakes = findStakes(bench.catalog),
): Promise<WithdrawingEvents | undefined> {
  const { stores, catalog } = bench;
  const taking = await loadEventTest(stores.db, catalog, reversed(stakes));
  if (taking.keys.length === 0) return undefined;
  const giving = await loadEventTest(stores.db, catalog);
  return {
    isNamed: sql`event IN ${among("String", taking.keys)}`,
    async testAmong(rows) {
      const kinds = await bench.rows<{
        signature: string;
        event: string;
        properties: Record<string, string>;
      }>(
        sql`SELECT ${EVENT_SIGNATURE} AS signature, event, properties FROM ${rows} LIMIT 1 BY signature`,
      );
      const signatures = kinds.flatMap(({ signature, event, properties }) => {
        const own = new Map(Object.entries(properties));
        return taking.mayGive(event, own) && !giving.mayGive(event, own) ? signature : [];
      });
      return sql`${EVENT_SIGNATURE} IN ${among("String", signatures)}`;
    },
  };
}
