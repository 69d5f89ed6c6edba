// A withdrawal of consent "stands" against loads, whose origin may not have heard of it. It ends when a server's
// key gives the consent again. A loader that has once "carried" it, by loading the same refusal, may later lift it.

import type { Publication } from "#engine/layers/outcome";
import { isCommitted } from "#engine/rules/conditions/event-sql";
import type { Catalog } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { log } from "#platform/runtime/log";
import { insertRows } from "#platform/warehouse/insert";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { Tag } from "#shared/tags";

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

/** The loader of a refusal that came in a file. Any later file may lift it, whatever its name. */
export const ANY_FILE = "files";

/** For a FROM clause: the latest answer of each user and tag, with the `loaders` that have carried it. */
export function selectLatest({ workspace }: Catalog, tags: readonly number[], users: Sql): Sql {
  return sql`(SELECT code, tag, batch, revision, withdraws, max(denied) AS denied, groupArrayIf(loader, loader != '') AS loaders
    FROM withdrawals WHERE tag IN ${among("UInt32", tags)} AND ${users} AND ${isCommitted(workspace.events)}
    GROUP BY code, tag, batch, revision, withdraws
    QUALIFY (batch, revision) = max((batch, revision)) OVER (PARTITION BY code, tag))`;
}

/** Changes whenever tracking records an answer on one of the tags. Nothing if they have no answer at all. */
export async function latestAnswer(
  warehouse: Warehouse,
  { workspace }: Catalog,
  tags: readonly number[],
): Promise<number | undefined> {
  if (tags.length === 0) return undefined;
  const [row] = await warehouse.home.rows<{ latest: number }>(sql`
    SELECT max(batch) AS latest FROM withdrawals
    WHERE tag IN ${among("UInt32", tags)} AND ${isCommitted(workspace.events)} HAVING count() > 0`);
  return row?.latest;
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
    sql`SELECT code, tag FROM ${selectLatest(catalog, tags, sql`code IN ${among("UInt32", codes)}`)} WHERE withdraws`,
  );
  const standing = new Set(found.map(({ code, tag }) => `${code} ${tag}`));
  const rows = answers.flatMap(({ code, tag, withdraws, knownTo }) => {
    const stands = standing.has(`${code} ${tag}`);
    const isNews = withdraws ? !knownTo || !stands : stands;
    return isNews ? { batch, code, tag, withdraws, loader: knownTo ? loaderOf(knownTo) : "" } : [];
  });
  await insertRows(warehouse.home, raw("withdrawals"), rows);
}

/** Call it after the load is published. If this write is lost, the withdrawals only stand for longer. */
export async function recordCarried(
  { stores, jobId }: WriteContext,
  { carried, source }: Publication,
): Promise<void> {
  if (!carried) return;
  await stores.warehouse.home
    .run(sql`
      INSERT INTO withdrawals (batch, revision, code, tag, withdraws, loader, job)
      SELECT batch, revision, code, tag, true, ${loaderOf(source)}, ${jobId ?? ""} FROM ${carried}`)
    .catch((error: unknown) =>
      log.warn({ err: error }, "The withdrawals in a load were not recorded"),
    );
}

/** A file that is rolled back was wrong, so its corrected copy is not taken to know of the withdrawals. */
export function forgetCarried(warehouse: Warehouse, jobId: string): Promise<void> {
  return warehouse.home.run(sql`ALTER TABLE withdrawals DELETE WHERE job = ${jobId}`, {
    settings: { mutations_sync: 1 },
  });
}
