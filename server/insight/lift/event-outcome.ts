// An event within some days of each user's own entry into a delivery.
import { queryReader } from "#engine/event-store/query-reader";
import { inCodes, inPeriod, isCommitted, matches } from "#engine/rules/conditions/event-sql";
import { isMember } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { EventOutcome } from "#shared/lift";
import { type Notice, notice } from "#shared/notices";
import { readEntries } from "./entries";
import type { Group } from "./groups";
import type { Counting } from "./outcomes";

const DAY_SECONDS = 86_400;

export async function planEventOutcome(
  counting: Counting,
  groups: readonly Group[],
  compared: SetNode,
  outcome: EventOutcome,
): Promise<{ converts: SetNode; warnings: Notice[] }> {
  const { stores, catalog, sets, signal } = counting;
  const { warehouse } = stores;
  const id = groups[0]?.arm?.deliveryId;
  if (id === undefined) throw new CorralError("lift.needsDelivery");
  const entries = await readEntries(counting, id);
  if (!entries) return { converts: sets.nobody, warnings: [] };

  const reader = queryReader(catalog);
  const filter = reader.filter(outcome);
  const assignments = entries.rows;
  const end = sql`entered + ${outcome.withinDays * DAY_SECONDS}`;
  const past = { ...reader.period({}), to: reader.futureFrom };
  const converts = sets.fromEvents({
    key: JSON.stringify([filter, past, entries.key, outcome.withinDays]),
    select: (codes) => sql`
      SELECT code FROM (
        SELECT code, time FROM events
        WHERE ${matches(filter)} AND ${inPeriod(past)} AND ${inCodes(codes)} AND ${isCommitted(catalog.workspace.events)}
      ) AS done
      JOIN (SELECT code, entered FROM ${assignments} WHERE ${inCodes(codes)}) AS assigned USING code
      WHERE time >= entered AND time < ${end}`,
  });
  const users = await warehouse.countOnEveryShard(
    sql`${assignments} WHERE ${end} > now() AND ${isMember(compared, warehouse.buckets)}`,
    { signal },
  );
  const early = users > 0 ? [notice("lift.stillOpen", { users, days: outcome.withinDays })] : [];
  return { converts, warnings: [...reader.warnings, ...early] };
}
