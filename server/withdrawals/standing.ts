// A withdrawal that came through tracking stands against loads, whose origin may not have heard of it.
// It ends when a server's key gives the consent again. A load that has once carried it is free of it.
import type { Catalog } from "../catalog/catalog";
import type { JobContext } from "../jobs/define";
import { log } from "../log";
import { isCommitted } from "../rules/events/sql";
import type { Publication } from "../segments/outcome";
import type { Tag } from "../shared/tags";
import { insertRows } from "../warehouse/insert";
import { among, raw, type Sql, sql } from "../warehouse/sql";
import type { Warehouse } from "../warehouse/warehouse";

/** What tracking says of one user's value of a tag that a consent rule reads. */
export interface Answer {
  readonly code: number;
  readonly tag: number;
  readonly withdraws: boolean;
  /** For an answer that changes no value: where the tag was last loaded from, which is taken to have carried it. */
  readonly knownTo: Tag["source"] | undefined;
}

/** Files are told apart by name: that one file carried a withdrawal says nothing of another. */
export function loaderOf({ id, type, name }: Tag["source"]): string {
  return id ?? `${type} ${name}`;
}

/** For a FROM clause: each standing withdrawal's `code`, `tag`, `batch`, and the `loaders` that have carried it. */
export function selectStanding(
  { workspace }: Catalog,
  tags: readonly number[],
  users: Sql = sql`1`,
): Sql {
  return sql`(SELECT code, tag, batch, groupArrayIf(loader, loader != '') AS loaders FROM withdrawals
    WHERE tag IN ${among("UInt32", tags)} AND ${users} AND ${isCommitted(workspace.events)}
    GROUP BY code, tag, batch, withdraws
    QUALIFY withdraws AND batch = max(batch) OVER (PARTITION BY code, tag))`;
}

/** Changes whenever tracking records an answer on one of the tags. Zero if it never has. */
export async function latestAnswer(
  warehouse: Warehouse,
  { workspace }: Catalog,
  tags: readonly number[],
): Promise<number> {
  if (tags.length === 0) return 0;
  const { latest } = await warehouse.home.row<{ latest: number }>(sql`
    SELECT max(batch) AS latest FROM withdrawals
    WHERE tag IN ${among("UInt32", tags)} AND ${isCommitted(workspace.events)}`);
  return latest;
}

/** Pages repeat a user's traits at every visit, so a repeat of a standing withdrawal is not written. */
export async function recordAnswers(
  warehouse: Warehouse,
  catalog: Catalog,
  answers: readonly Answer[],
  batch: number,
): Promise<void> {
  if (answers.length === 0) return;
  const tags = [...new Set(answers.map(({ tag }) => tag))];
  const codes = answers.map(({ code }) => code);
  const found = await warehouse.home.rows<{ code: number; tag: number }>(
    sql`SELECT code, tag FROM ${selectStanding(catalog, tags, sql`code IN ${among("UInt32", codes)}`)}`,
  );
  const standing = new Set(found.map(({ code, tag }) => `${code} ${tag}`));
  const rows = answers.flatMap(({ code, tag, withdraws, knownTo }) => {
    const stands = standing.has(`${code} ${tag}`);
    const isNews = withdraws ? !knownTo || !stands : stands;
    return isNews ? { batch, code, tag, withdraws, loader: knownTo ? loaderOf(knownTo) : "" } : [];
  });
  await insertRows(warehouse.home, raw("withdrawals"), rows);
}

/** For after the load is published. If this is lost, the withdrawals only stand for longer. */
export async function recordCarried(
  { stores, jobId }: JobContext,
  { carried, source }: Publication,
): Promise<void> {
  if (!carried) return;
  await stores.warehouse.home
    .run(sql`
      INSERT INTO withdrawals (batch, code, tag, withdraws, loader, job)
      SELECT batch, code, tag, true, ${loaderOf(source)}, ${jobId} FROM ${carried}`)
    .catch((error: unknown) =>
      log.warn({ err: error }, "The withdrawals in a load were not recorded"),
    );
}

/** A file that is rolled back was wrong, so its next edition may still be unaware of the withdrawals. */
export function forgetCarried(warehouse: Warehouse, jobId: string): Promise<void> {
  return warehouse.home.run(sql`ALTER TABLE withdrawals DELETE WHERE job = ${jobId}`, {
    settings: { mutations_sync: 1 },
  });
}
