// Brings a restored workspace up to date with the erasures and opt-outs that came after its backup.

import { Readable } from "node:stream";
import { keyedHasher } from "#engine/dictionary/hashes";
import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { isMember } from "#engine/rules/membership";
import { withAllParts } from "#engine/searches/kept";
import { batchOfIdentifiers } from "#ingest/imports/matching/erased";
import { deleteErasedFeatures } from "#insight/metrics/privacy";
import { systemActor } from "#kernel/actor/actor";
import { changeCatalog } from "#kernel/catalog/change";
import { unattended } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { readList, selectListed } from "#library/suppression/list";
import { findSuppressed } from "#library/suppression/users";
import type { Transaction } from "#platform/db/types";
import { among, array, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { isRefusal } from "#shared/errors";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { Notice } from "#shared/notices";
import { hideUsers, storeHashes } from "./erasure/hide";
import { rebuildAffected } from "./erasure/packages";
import { separateSpared } from "./erasure/persons";
import { enqueuePurge } from "./erasure/purge";
import { type LedgerKind, type Piece, readPieces } from "./ledger/format";

/** `number` is its place among the entries that the workspace lacks. */
type Entry = Omit<Piece, "rows" | "isLast"> & { readonly number: number };

export interface Replayed {
  readonly erased: number;
  /** Changes to the suppression list. */
  readonly changes: number;
  /** Users whom only their ID could keep out: they had withdrawn consent, or listed an ID that the backup lacks. */
  readonly listed: number;
  readonly warnings: Notice[];
}

/** Fills a table with the `entry` and the `cells` of each row of the wanted entries. */
async function stage(
  bench: Workbench,
  pieces: AsyncIterable<Piece>,
  wanted: ReadonlySet<string>,
): Promise<{ rows: Sql; entries: Entry[] }> {
  const rows = await bench.createTable("rows", sql`entry UInt32, cells Array(String)`, "entry");
  const entries = new Map<string, Entry>();
  async function* lines(): AsyncIterable<Buffer> {
    for await (const { rows: texts, ...piece } of pieces) {
      if (!wanted.has(piece.key)) continue;
      const entry = entries.get(piece.key) ?? { ...piece, number: entries.size };
      entries.set(piece.key, entry);
      for (const text of texts)
        yield Buffer.from(`${JSON.stringify([entry.number, text.split(" ")])}\n`);
    }
  }
  await bench.stores.warehouse.home.write(
    sql`INSERT INTO ${rows} FORMAT JSONCompactEachRow`,
    Readable.from(lines(), { objectMode: false }),
  );
  return { rows, entries: [...entries.values()] };
}

function isOf(entries: readonly Entry[], ...kinds: LedgerKind[]): Sql {
  const numbers = entries.flatMap(({ kind, number }) => (kinds.includes(kind) ? number : []));
  return sql`entry IN ${among("UInt32", numbers)}`;
}

/** Returns the ID of a new change to the suppression list, which counts once it is committed. */
async function openChange(
  db: Transaction,
  change: { action: string; idType: string; entries: number },
): Promise<number> {
  const data = { ...change, note: "From the ledger", createdBy: systemActor.name };
  return (await db.suppressionChange.create({ data })).id;
}

/** Commits the changes whose digests the first shard has just been given. */
async function commitChanges({ stores }: Workbench, ids: readonly number[]): Promise<void> {
  await stores.warehouse.copyToOtherShards(
    raw("suppressed_ids"),
    sql`SELECT * FROM suppressed_ids WHERE change IN ${among("UInt32", ids)}`,
  );
  await changeCatalog(stores, (transaction) =>
    transaction.suppressionChange.updateMany({
      where: { id: { gte: ids[0] }, committedAt: null },
      data: { committedAt: new Date() },
    }),
  );
}

/** Returns the ID that each entry's change has here, by the entry's number. */
async function repeatChanges(
  bench: Workbench,
  rows: Sql,
  entries: readonly Entry[],
): Promise<number[]> {
  const ids = entries.map(() => 0);
  for (const { kind, subject, number, ids: count = 0 } of entries) {
    if (kind !== "add" && kind !== "remove") continue;
    const change = { action: kind, idType: subject, entries: count };
    ids[number] = await openChange(bench.stores.db, change);
  }
  if (!ids.some(Boolean)) return ids;
  const types = entries.map(({ subject }) => subject);
  await bench.run(sql`
    INSERT INTO suppressed_ids
    SELECT ${array("UInt32", ids)}[entry + 1], ${array("String", types)}[entry + 1], unhex(cells[1]), cells[2] = '1'
    FROM ${rows} WHERE ${isOf(entries, "add", "remove")}`);
  await commitChanges(bench, ids.filter(Boolean));
  return ids;
}

/** The SHA-256 of the ID of each user whose last word to the preset was to withdraw, but who has consent here. */
async function selectWithdrawn(
  run: Run,
  rows: Sql,
  entries: readonly Entry[],
  preset: string,
): Promise<Sql> {
  const { db, warehouse } = run.stores;
  const own = entries.filter(({ subject }) => subject === preset);
  const rule = run.catalog.workspace.consent.get(preset);
  // A rule that is broken here says nothing of who has consent.
  const consenting = await (rule ? run.plan(rule) : Promise.resolve(run.sets.everyone)).catch(
    (error: unknown) => (isRefusal(error) ? run.sets.everyone : Promise.reject(error)),
  );
  const hashOf = await keyedHasher(db);
  const ids = sql`SELECT id FROM dictionary WHERE ${isMember(await withAllParts(run, consenting), warehouse.buckets)}`;
  return sql`SELECT concat(SHA256(id), '') AS user FROM ${warehouse.gathered(ids)}
    WHERE lower(hex(${hashOf(raw("id"))})) IN (
      SELECT cells[1] FROM ${rows} WHERE ${isOf(own, "withdraw", "regain")}
      GROUP BY cells[1] HAVING argMax(${isOf(own, "withdraw")}, entry))`;
}

/** The same for the users who had a listed ID, unless that was taken off the list afterwards. */
async function selectFollowed({ stores }: Run, rows: Sql, entries: readonly Entry[]): Promise<Sql> {
  const types = entries.map(({ subject }) => subject);
  return sql`SELECT unhex(found.cells[1]) AS user
    FROM (SELECT entry, cells, cells[2] AS type, cells[3] AS digest FROM ${rows} WHERE ${isOf(entries, "follow")}) AS found
    LEFT JOIN (
      SELECT ${array("String", types)}[entry + 1] AS type, cells[1] AS digest, max(entry) AS removed
      FROM ${rows} WHERE ${isOf(entries, "remove")} GROUP BY type, digest
    ) AS lifted USING (type, digest)
    WHERE removed <= entry AND (type, unhex(digest)) IN (SELECT type, digest FROM (${selectListed(await readList(stores.db))}))`;
}

/** Lists by their IDs the users whom the restored data would let through. Returns how many. */
async function listUsers(run: Run, rows: Sql, entries: readonly Entry[]): Promise<number> {
  const { db, warehouse } = run.stores;
  const selects = [await selectFollowed(run, rows, entries)];
  const presets = entries.flatMap(({ kind, subject }) => (kind === "withdraw" ? subject : []));
  for (const preset of new Set(presets))
    selects.push(await selectWithdrawn(run, rows, entries, preset));
  const suppressed = sql`SELECT concat(SHA256(id), '') AS user FROM dictionary WHERE ${isMember(await findSuppressed(run), warehouse.buckets)}`;
  const bench = await openWorkbench(run, "scratch");
  const users = await bench.createTable("users", sql`user String`, "tuple()");
  await bench.run(sql`
    INSERT INTO ${users} SELECT DISTINCT user FROM (${unionAll(selects)})
    WHERE user NOT IN (SELECT user FROM ${warehouse.gathered(suppressed)})`);
  const count = await bench.countRows(users);
  if (count === 0) return 0;

  const id = await openChange(db, { action: "add", idType: USER_ID_TYPE, entries: count });
  await bench.run(
    sql`INSERT INTO suppressed_ids SELECT ${id}, ${USER_ID_TYPE}, user, false FROM ${users}`,
  );
  await commitChanges(bench, [id]);
  await db.ledgerEntry.create({ data: { kind: "add", subject: USER_ID_TYPE, batch: id } });
  return count;
}

/** Repeats all the erasures as one. The last of their entries is given the batch of hashes. */
async function repeatErasures(run: Run, rows: Sql, entries: readonly Entry[]): Promise<number> {
  const last = entries.findLast(({ kind }) => kind === "erase");
  if (!last) return 0;
  const bench = await openWorkbench(run, "scratch");
  const batch = bench.allocation;
  const hashes = sql`SELECT DISTINCT toFixedString(unhex(cells[1]), 16) FROM ${rows} WHERE ${isOf(entries, "erase")}`;
  await storeHashes(bench, sql`${hashes} AND cells[2] = ''`);
  if (await separateSpared(run, batch)) throw new Overtaken();
  await bench.run(
    sql`INSERT INTO erased_ids SELECT ${batchOfIdentifiers(batch)}, * FROM (${hashes} AND cells[2] = 'identifier')`,
  );
  const count = await bench.countRows(sql`erased_ids WHERE batch = ${batch}`);
  return hideUsers(run, { actor: systemActor, batch, entries: count }, async (transaction) => {
    await transaction.ledgerEntry.update({ where: { key: last.key }, data: { batch } });
    await enqueuePurge(transaction);
  });
}

/** Copies the entries into this workspace's ledger, and cancels their jobs, which the backup caught unfinished. */
async function adopt(
  db: Transaction,
  entries: readonly Entry[],
  changeIds: readonly number[],
): Promise<void> {
  await db.ledgerEntry.createMany({
    data: entries.map(({ key, kind, subject, at, jobId, number }) => ({
      key,
      kind,
      subject,
      jobId,
      createdAt: at,
      batch: changeIds[number] || null,
    })),
  });
  await db.$executeRaw`
    UPDATE "Job" SET state = 'cancelled', "finishedAt" = now()
    WHERE kind = 'suppress' AND state IN ('queued', 'running') AND id IN (SELECT "jobId" FROM "LedgerEntry")`;
}

/** `keys` are those of the entries to apply. No server may be running on the stores. */
export function replayLedger(
  stores: Stores,
  path: string,
  keys: ReadonlySet<string>,
): Promise<Replayed> {
  const context = unattended(stores);
  return withRun(context, async (outer) => {
    const { identity } = await stores.db.workspace.findFirstOrThrow();
    const bench = await openWorkbench(outer, "scratch");
    const { rows, entries } = await stage(bench, readPieces(path, identity), keys);
    // Each step takes a run of its own, to see what the one before has committed.
    await withRun(context, findSuppressed);
    const changeIds = await repeatChanges(bench, rows, entries);
    await adopt(stores.db, entries, changeIds);
    const listed = await withRun(context, (run) => listUsers(run, rows, entries));
    const erased = await withRun(context, (run) => repeatErasures(run, rows, entries));
    await deleteErasedFeatures(stores, context.signal);
    const { warnings } = await rebuildAffected(context);
    return { erased, changes: changeIds.filter(Boolean).length, listed, warnings };
  });
}
