import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { z } from "zod";
import { type OpenStores, openStores } from "#admin/workspace/open-stores";
import { startEventImport } from "#ingest/events/import/job";
import { importUsers, startUserImport } from "#ingest/imports/job";
import { systemActor } from "#kernel/actor/actor";
import type { JobContext } from "#kernel/jobs/context";
import { startJobRunner } from "#kernel/jobs/runner";
import { waitForJob } from "#kernel/jobs/wait";
import type { Stores } from "#kernel/stores";
import { storeUpload } from "#kernel/uploads/uploads";
import { jobDefinitions } from "#main/boot/jobs";
import { type Environment, readSettings, type Settings } from "#platform/config/settings";
import { type EventImportResult, eventImportSchema } from "#shared/events";
import { type ImportResult, userImportSchema } from "#shared/imports";
import { copyEmptyDatabase } from "./empty-database";
import { openOnSpare } from "./spare-stores";

export type TestStores = Awaited<ReturnType<typeof openTestStores>>;

async function openOnOwn(overrides: Partial<Settings>, env: Environment): Promise<OpenStores> {
  const dataDirectory = await mkdtemp(join(tmpdir(), "corral-test-"));
  const remove = () => rm(dataDirectory, { recursive: true, force: true });
  if (!env.DATABASE_URL) await copyEmptyDatabase(dataDirectory);
  try {
    const stores = await openStores(readSettings({ dataDirectory, ...overrides }, env));
    return { ...stores, close: () => stores.close().then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** A new workspace on the real engine and database, with its jobs running. */
export async function openTestStores(overrides: Partial<Settings> = {}, env: Environment = {}) {
  // Any other setting may concern the engine or the database, which a spare has started with already.
  const isUsual = Object.keys({ ...overrides, ...env }).every((name) =>
    ["bucketShift", "smallLoadCells"].includes(name),
  );
  const stores = await (isUsual ? openOnSpare(overrides) : openOnOwn(overrides, env));
  const runner = startJobRunner(stores, jobDefinitions);
  return {
    ...stores,
    async close() {
      await runner.stop();
      await stores.close();
    },
  };
}

/** The job's result. A failure is thrown, with the notice's fields. */
export async function resultOf<Result>(stores: Stores, { jobId }: { jobId: string }) {
  const job = await waitForJob(stores, jobId);
  if (job.state !== "succeeded")
    throw Object.assign(new Error(job.error?.message ?? job.state), job.error);
  return { ...(job.result as Result), jobId };
}

export type ImportOptions = Omit<z.input<typeof userImportSchema>, "uploadId"> & {
  fileName?: string;
};

async function uploadCsv(
  stores: Stores,
  content: string | Uint8Array,
  { fileName = "users.csv", ...options }: ImportOptions,
) {
  const upload = await storeUpload(stores, fileName, Readable.from([Buffer.from(content)]));
  return userImportSchema.parse({
    id: options.rowIds ? undefined : "id",
    ...options,
    uploadId: upload.id,
  });
}

/** Imports through the real job. The ID column is `id` unless the options say otherwise. */
export async function importCsv(
  stores: Stores,
  content: string | Uint8Array,
  options: ImportOptions = {},
) {
  const input = await uploadCsv(stores, content, options);
  return resultOf<ImportResult>(stores, await startUserImport(stores, systemActor, input));
}

/** Imports past the queue, as another instance would. `beforePublishing` runs ahead of each try to publish. */
export async function importWithoutJob(
  stores: Stores,
  content: string,
  beforePublishing?: () => Promise<void>,
) {
  const context: JobContext = {
    stores,
    jobId: "none",
    actor: systemActor,
    signal: new AbortController().signal,
    progress() {},
    async finish(work) {
      await beforePublishing?.();
      return stores.db.$transaction(work);
    },
  };
  return importUsers(context, await uploadCsv(stores, content, {}));
}

/** The columns are `id`, `time` and `event` unless the options say otherwise. */
export async function importEventsCsv(
  stores: Stores,
  content: string | Uint8Array,
  options: Partial<z.input<typeof eventImportSchema>> = {},
) {
  const upload = await storeUpload(stores, "events.csv", Readable.from([Buffer.from(content)]));
  const columns = { id: "id", time: "time", event: options.eventName ? undefined : "event" };
  const input = eventImportSchema.parse({ ...columns, ...options, uploadId: upload.id });
  return resultOf<EventImportResult>(stores, await startEventImport(stores, systemActor, input));
}
