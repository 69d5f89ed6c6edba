import { Readable } from "node:stream";
import { ClickHouseError } from "@clickhouse/client";
import { sumBy } from "es-toolkit";
import { committedCodes } from "#engine/dictionary/allocator";
import type { JobContext } from "#kernel/jobs/context";
import { BACKUP_FOLDER } from "#kernel/uploads/loose";
import type { Transaction } from "#platform/db/types";
import { MIGRATIONS } from "#platform/warehouse/migrations";
import { CorralError, isCorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { ledgerPaths, tryToWriteLedger } from "../../privacy/ledger/keeper";
import type { ArchiveWriter } from "./archive";
import { dumpTable, type Frozen, freezeTables, type Needed } from "./engine";
import { ARCHIVE_FORMAT, type EngineTable, type Manifest, streamNames } from "./manifest";
import { dumpMetadata, readAppliedMigrations, readSequences } from "./metadata";

const LONGEST_SNAPSHOT_MS = 3_600_000;
const SCHEMA_CHANGES = ["UNKNOWN_TABLE", "INCOMPATIBLE_COLUMNS", "TABLE_IS_DROPPED"];

interface Snapshot extends Needed {
  readonly erasures: number;
  readonly manifest: Omit<Manifest, "shards" | "sequences">;
}

async function publishedAllocations(db: Transaction): Promise<Set<number>> {
  const where = { publishedAt: { not: null } };
  return new Set(
    (await db.allocation.findMany({ where, select: { id: true } })).map(({ id }) => id),
  );
}

/** Dumps the metadata in one transaction, which fixes the backup's moment. Whatever it points to was written before that. */
function snapshotMetadata(
  { stores, signal }: JobContext,
  archive: ArchiveWriter,
): Promise<Snapshot> {
  return stores.db.$transaction(
    async (transaction) => {
      const workspace = await transaction.workspace.findFirstOrThrow();
      const takenAt = new Date().toISOString();
      const loose = new Set((await transaction.looseFile.findMany()).map(({ key }) => key));
      const files = (await stores.files.list()).filter(
        ({ key }) => !loose.has(key) && !key.startsWith(BACKUP_FOLDER),
      );
      return {
        erasures: workspace.erasures,
        allocations: await publishedAllocations(transaction),
        codes: await committedCodes(transaction as typeof stores.db),
        manifest: {
          format: ARCHIVE_FORMAT,
          takenAt,
          users: Number(workspace.everyoneCount),
          ledgerPaths: ledgerPaths(stores.settings),
          workspaceFormat: workspace.format,
          engineFormat: MIGRATIONS.length,
          migrations: await readAppliedMigrations(transaction),
          metadata: await dumpMetadata(transaction, archive, signal),
          files,
        },
      };
    },
    { isolationLevel: "RepeatableRead", timeout: LONGEST_SNAPSHOT_MS },
  );
}

/** Only a purge, which follows an erasure, and the collector take data away. */
async function refuseIfOvertaken(db: Transaction, snapshot: Snapshot): Promise<void> {
  const { erasures } = await db.workspace.findFirstOrThrow();
  const remaining = await publishedAllocations(db);
  if (
    erasures !== snapshot.erasures ||
    [...snapshot.allocations].some((id) => !remaining.has(id))
  ) {
    throw new CorralError("backup.overtaken");
  }
}

/** Whether data was removed under the backup, so that another try may well succeed. */
export function wasOvertaken(error: unknown): boolean {
  return isCorralError(error)
    ? error.code === "backup.overtaken" || error.code === "files.missing"
    : error instanceof ClickHouseError && SCHEMA_CHANGES.includes(error.type ?? "");
}

/** Writes the whole workspace to the archive. `allocation` is a draft, for its scratch tables. */
export async function takeBackup(
  context: JobContext,
  allocation: number,
  archive: ArchiveWriter,
): Promise<Manifest> {
  const { stores, signal, progress } = context;
  const { db, files, settings, warehouse } = stores;
  progress(0, notice("backup.metadata"));
  await archive.add(streamNames.secret, Readable.from([Buffer.from(settings.secret)]));
  const snapshot = await snapshotMetadata(context, archive);
  // A restore refuses a ledger that lacks something which the backup has.
  await tryToWriteLedger(stores);

  const frozen: Frozen[][] = [];
  for (const shard of warehouse.shards) {
    frozen.push(await freezeTables(shard, allocation, snapshot, signal));
  }
  await refuseIfOvertaken(db, snapshot);
  // Read last, so that no number under which the frozen tables have rows is ever given out again.
  const sequences = await readSequences(db);

  const total = sumBy([...frozen.flat(), ...snapshot.manifest.files], ({ bytes }) => bytes);
  let done = 0;
  async function* reporting(
    chunks: AsyncIterable<Uint8Array>,
    bytes: number,
    step: "backup.tables" | "backup.files",
  ): AsyncIterable<Uint8Array> {
    const end = done + bytes;
    const described = notice(step);
    for await (const chunk of chunks) {
      signal.throwIfAborted();
      done = Math.min(end, done + chunk.length);
      progress(done / total, described);
      yield chunk;
    }
    done = end;
  }

  const shards: EngineTable[][] = [];
  for (const [position, shard] of warehouse.shards.entries()) {
    const tables: EngineTable[] = [];
    for (const table of frozen[position] ?? []) {
      const { name, definition, source, bytes } = table;
      const stream = streamNames.engine(position, name);
      tables.push({ name, definition, rows: await shard.countRows(source, { signal }) });
      const add = (chunks: Readable): Promise<void> =>
        archive.add(stream, reporting(chunks, bytes, "backup.tables"));
      await dumpTable(shard, table, add, signal);
    }
    shards.push(tables);
  }
  for (const { key, bytes } of snapshot.manifest.files) {
    await archive.add(
      streamNames.file(key),
      reporting(await files.read(key), bytes, "backup.files"),
    );
  }

  const manifest = { ...snapshot.manifest, sequences, shards };
  await archive.finish(manifest);
  return manifest;
}
