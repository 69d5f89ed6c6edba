import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { z } from "zod";
import { systemActor } from "../auth/actor";
import { startUserImport } from "../imports/job";
import { jobDefinitions } from "../jobs/registry";
import { startJobRunner } from "../jobs/runner";
import { waitForJob } from "../jobs/wait";
import { type Environment, readSettings, type Settings } from "../settings";
import { type ImportResult, userImportSchema } from "../shared/imports";
import { openStores, type Stores } from "../stores";
import { storeUpload } from "../uploads/uploads";

export type TestStores = Awaited<ReturnType<typeof openTestStores>>;

/** A new workspace on the real engine and database, with its jobs running. */
export async function openTestStores(overrides: Partial<Settings> = {}, env: Environment = {}) {
  const dataDirectory = await mkdtemp(join(tmpdir(), "corral-test-"));
  const stores = await openStores(readSettings({ dataDirectory, ...overrides }, env)).catch(
    async (error) => {
      await rm(dataDirectory, { recursive: true, force: true });
      throw error;
    },
  );
  const runner = startJobRunner(stores, jobDefinitions);
  return {
    ...stores,
    async close() {
      await runner.stop();
      await stores.close();
      await rm(dataDirectory, { recursive: true, force: true });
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

export type ImportOptions = Omit<z.input<typeof userImportSchema>, "uploadId">;

/** Imports through the real job. The ID column is `id` unless the options say otherwise. */
export async function importCsv(
  stores: Stores,
  content: string | Uint8Array,
  options: ImportOptions = {},
) {
  const upload = await storeUpload(stores, "users.csv", Readable.from([Buffer.from(content)]));
  const input = userImportSchema.parse({
    id: options.rowIds ? undefined : "id",
    ...options,
    uploadId: upload.id,
  });
  return resultOf<ImportResult>(stores, await startUserImport(stores, systemActor, input));
}
