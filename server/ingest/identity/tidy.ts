// Removes what merges have stored and nothing needs any more.
import { chunk } from "es-toolkit";
import { isCommitted } from "#engine/rules/conditions/event-sql";
import type { Stores } from "#kernel/stores";
import { linksTable } from "#platform/warehouse/schema";
import { among, array, raw, sql } from "#platform/warehouse/sql";
import { UNDO_DAYS } from "../publishing/undo";

const CODES_PER_STATEMENT = 5000;

/** Deletes the links of the codes in `purged_codes`, since a link has the identifier that made it. */
export async function purgeLinks({ db, warehouse }: Stores, signal: AbortSignal): Promise<void> {
  const purged = sql`(SELECT code FROM ${warehouse.whole(raw("purged_codes"))})`;
  const where = { purpose: "grouping", publishedAt: { not: null } };
  for (const { id } of await db.allocation.findMany({ where })) {
    const rows = await warehouse.home.rows<{ code: number }>(
      sql`SELECT code FROM (SELECT DISTINCT arrayJoin([code, target]) AS end FROM ${linksTable(id)}) ARRAY JOIN [end] AS code
        WHERE code IN ${purged}`,
      { signal },
    );
    for (const some of chunk(rows, CODES_PER_STATEMENT)) {
      const codes = among(
        "UInt32",
        some.map(({ code }) => code),
      );
      await warehouse.home.run(
        sql`ALTER TABLE ${linksTable(id)} DELETE WHERE code IN ${codes} OR target IN ${codes}`,
        {
          signal,
          settings: { mutations_sync: 1 },
        },
      );
    }
  }
}

/** Deletes the own values of deleted tags, and those that were replaced too long ago for a rollback or a history to need them. */
export async function tidyOwnValues({ db, warehouse, catalog }: Stores, now: Date): Promise<void> {
  const { workspace, tags } = (await catalog.read()).whole;
  const { events } = workspace;
  const deleted = await db.tag.findMany({
    where: { deletedAt: { not: null } },
    select: { id: true },
  });
  const isOfDeleted = sql`owner IN ${among(
    "Int32",
    deleted.map(({ id }) => id),
  )}`;
  const kept = tags.flatMap(({ id, past }) =>
    past && past.keptDays > UNDO_DAYS ? { id, days: past.keptDays } : [],
  );
  const [owners, days] = [kept.map(({ id }) => id), kept.map((own) => own.days)];
  const keptDays = sql`${array("Int32", [UNDO_DAYS, ...days])}[1 + indexOf(${array("Int32", owners)}, owner)]`;
  const isSettled = sql`${isCommitted(events)}
    AND toInt64(written) + (${keptDays} + 1) * 86400 < ${Math.floor(now.getTime() / 1000)}`;
  const settled = sql`${warehouse.local(raw("own_values"))} WHERE ${isSettled}`;
  for (const shard of warehouse.shards) {
    const { isDue } = await shard.row<{ isDue: number }>(
      sql`SELECT count() > 2 * uniq(owner, code) AS isDue FROM ${settled}`,
    );
    const options = { settings: { mutations_sync: 1 } };
    if (await shard.hasRows(sql`own_values WHERE ${isOfDeleted}`))
      await shard.run(sql`ALTER TABLE own_values DELETE WHERE ${isOfDeleted}`, options);
    if (!isDue) continue;
    await shard.run(
      sql`ALTER TABLE own_values DELETE WHERE ${isSettled}
        AND (owner, code, batch) NOT IN (SELECT owner, code, max(batch) FROM ${settled} GROUP BY owner, code)`,
      options,
    );
  }
}
