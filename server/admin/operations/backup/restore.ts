import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { resolveDataDirectory } from "#platform/config/data-directory";
import { type Environment, readSettings, type Settings } from "#platform/config/settings";
import { checksumOf, type Migration, migrate, readMigrations } from "#platform/db/migrate";
import { WORKSPACE_FORMAT } from "#platform/warehouse/formats";
import { MIGRATIONS } from "#platform/warehouse/migrations";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { checkArchive, readArchive } from "./archive";
import { loadEngineTable } from "./engine";
import { type AppliedLedger, applyLedger, findLedger, type LedgerChoice } from "./ledger";
import { type Manifest, streamNames } from "./manifest";
import { loadMetadataTable, setSequences, withoutForeignKeys } from "./metadata";
import { requireEmptyDirectory, type Target, withEmptyStores } from "./target";

const EDITIONS_SKIPPED = 1_000_000;

export interface Restored {
  dataDirectory: string;
  takenAt: string;
  users: number;
  /** What was applied from the ledger, if there was one. */
  ledger: AppliedLedger | null;
  warnings: Notice[];
}

export interface RestoreOptions {
  readonly directory?: string | undefined;
  readonly ledger?: LedgerChoice;
  progress?(step: Notice, fraction: number): void;
  readonly env?: Environment;
}

/** A stream of the archive: how it is loaded, and the rows or bytes that must then be there. */
interface Expected {
  size: number;
  load(chunks: AsyncIterable<Uint8Array>): Promise<number>;
}

/** The migrations that made the backup's tables. Later ones run afterwards, as in any upgrade. */
async function migrationsOf(manifest: Manifest): Promise<Migration[]> {
  if (manifest.workspaceFormat > WORKSPACE_FORMAT || manifest.engineFormat > MIGRATIONS.length) {
    throw new CorralError("restore.newer");
  }
  const known = await readMigrations();
  return manifest.migrations.map(({ name, checksum }) => {
    const migration = known.find((candidate) => candidate.name === name);
    if (!migration) throw new CorralError("restore.newer");
    if (checksumOf(migration) !== checksum) {
      throw new CorralError("database.changedMigration", { name });
    }
    return migration;
  });
}

function listExpected(manifest: Manifest, target: Target): Map<string, Expected> {
  const { connection, shards, files } = target;
  const expected = new Map<string, Expected>();
  for (const { name, rows } of manifest.metadata) {
    expected.set(streamNames.metadata(name), {
      size: rows,
      load: (chunks) => loadMetadataTable(connection, name, chunks),
    });
  }
  for (const [position, shard] of shards.entries()) {
    for (const table of manifest.shards[position] ?? []) {
      expected.set(streamNames.engine(position, table.name), {
        size: table.rows,
        load: (chunks) => loadEngineTable(shard, table, chunks),
      });
    }
  }
  for (const { key, bytes } of manifest.files) {
    expected.set(streamNames.file(key), {
      size: bytes,
      load: async (chunks) => (await files.write(key, chunks)).bytes,
    });
  }
  return expected;
}

/** The original may still be reading the same slot or consumer group, or have read on in it. */
async function pauseStreams(connection: Target["connection"]): Promise<boolean> {
  await connection.exec(`
    UPDATE "Version" SET "keepUntil" = now() WHERE id IN (SELECT (position ->> 'inbox')::int FROM "Source");
    UPDATE "Job" SET state = 'cancelled', "finishedAt" = now() WHERE state IN ('queued', 'running')
      AND id IN (SELECT "jobId" FROM "Source" WHERE origin ->> 'type' IN ('table', 'kafka'))`);
  const { rows } = await connection.query(
    `UPDATE "Source" SET paused = true, position = NULL, follower = NULL, "leaseUntil" = NULL, problem = $1::text::jsonb
     WHERE origin ->> 'type' IN ('table', 'kafka') RETURNING id`,
    [JSON.stringify({ state: "paused", reason: notice("source.restored") })],
  );
  return rows.length > 0;
}

/** The original may still be writing the same keys, which an old result must not replace. */
async function holdRedisCopies(connection: Target["connection"]): Promise<boolean> {
  await connection.exec(`DELETE FROM "RedisCopy" WHERE "metricId" IS NULL`);
  const { rows } = await connection.query(
    `UPDATE "RedisCopy" SET "isHeld" = true, writer = NULL, "leaseUntil" = NULL, problem = $1::text::jsonb RETURNING id`,
    [JSON.stringify(notice("metric.restored"))],
  );
  return rows.length > 0;
}

/**
 * Consumers may have pulled from the original since the backup. Their next add file therefore holds
 * everything, and editions are numbered far beyond any that they could name as `since`.
 */
async function doubtConsumers(connection: Target["connection"]): Promise<void> {
  await connection.exec(`
    UPDATE "Holding" SET certain = false;
    UPDATE "PackagePull" SET pending = false WHERE pending;
    UPDATE "PackageLink" SET generation = generation + 1;
    SELECT setval('"Version_id_seq"', nextval('"Version_id_seq"') + ${EDITIONS_SKIPPED})`);
}

/** The original may have made the remote, sent any of a plan's rows since, removed any member, and added anyone. */
async function doubtSyncs(connection: Target["connection"]): Promise<boolean> {
  // The tables are still those of the backup, and format 1 has no syncs.
  const tables = await connection.query(`SELECT 1 WHERE to_regclass('"Sync"') IS NOT NULL`);
  if (tables.rows.length === 0) return false;
  await connection.exec(`UPDATE "SyncPlan" SET "inFlight" = 2 ^ 30 WHERE state = 'sending'`);
  const { rows } = await connection.query(
    `UPDATE "Sync" SET "wantsResend" = true, "hasAskedRemote" = true, revision = revision + 1,
       "erasuresAtRestore" = coalesce("erasuresAtRestore", (SELECT erasures FROM "Workspace")) RETURNING id`,
  );
  return rows.length > 0;
}

function saveSecret({ dataDirectory }: Settings, secret: string): Promise<void> {
  return writeFile(join(dataDirectory, "secret"), `${secret}\n`, { mode: 0o600, flush: true });
}

/** Fills the stores that `serve` would use with the same directory and variables. They must be empty. */
export async function restoreBackup(
  path: string,
  { directory, ledger: choice, progress = () => {}, env = process.env }: RestoreOptions,
): Promise<Restored> {
  const dataDirectory = resolveDataDirectory(directory, env);
  await requireEmptyDirectory(dataDirectory);
  const { size } = await stat(path);
  const reporting = (step: Notice) => (bytes: number) => progress(step, bytes / size);
  const manifest = await checkArchive(path, reporting(notice("restore.checking")));
  const migrations = await migrationsOf(manifest);

  const ledgerPlaces = findLedger(choice, manifest, env.CORRAL_LEDGER || undefined);

  // The secret comes from the backup, so none may be generated.
  const settings = readSettings({ dataDirectory, secret: "unused" }, env);
  const warnings: Notice[] = [];
  async function fill(target: Target): Promise<void> {
    const { connection, shards } = target;
    if (shards.length !== manifest.shards.length) {
      const counts = { expected: manifest.shards.length, found: shards.length };
      throw new CorralError("restore.otherShards", counts);
    }
    const expected = listExpected(manifest, target);

    async function load(name: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
      if (name === streamNames.secret) {
        const secret = (await buffer(chunks)).toString();
        if ((env.CORRAL_SECRET || secret) !== secret) warnings.push(notice("restore.otherSecret"));
        return saveSecret(settings, secret);
      }
      const stream = expected.get(name);
      if (!stream) throw new CorralError("restore.damaged");
      const found = await stream.load(chunks);
      if (found !== stream.size) {
        throw new CorralError("restore.incomplete", { name, found, expected: stream.size });
      }
      expected.delete(name);
    }

    await migrate(connection, migrations);
    // The metadata commits last, so that until then there is no workspace to open.
    await connection.exec("BEGIN");
    await withoutForeignKeys(connection, () =>
      readArchive(path, reporting(notice("restore.loading")), load),
    );
    for (const [name, { size }] of expected) {
      throw new CorralError("restore.incomplete", { name, found: 0, expected: size });
    }
    await setSequences(connection, manifest);
    // The job that took this backup is in it, and so are the records of other backups' files.
    await connection.exec(`
      DELETE FROM "Job" WHERE kind = 'backup' AND state IN ('queued', 'running');
      DELETE FROM "LooseFile"`);
    await doubtConsumers(connection);
    if (await pauseStreams(connection)) warnings.push(notice("restore.streamsPaused"));
    if (await holdRedisCopies(connection)) warnings.push(notice("metric.restored"));
    if (await doubtSyncs(connection)) warnings.push(notice("restore.syncs"));
    await connection.exec("COMMIT");
  }

  const applied = await withEmptyStores(settings, fill, async (stores) => {
    progress(notice("ledger.applying"), 1);
    const replayed = await applyLedger(stores, ledgerPlaces);
    const { everyoneCount } = await stores.db.workspace.findFirstOrThrow();
    return { ...replayed, users: Number(everyoneCount) };
  });
  const { ledger, users } = applied;
  return {
    dataDirectory,
    takenAt: manifest.takenAt,
    users,
    ledger,
    warnings: [...warnings, ...applied.warnings],
  };
}
