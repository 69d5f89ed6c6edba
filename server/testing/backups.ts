import { writeFile } from "node:fs/promises";
import type { TestServer } from "./server";
import { resultOf } from "./stores";

/** Takes a backup, and downloads it to `file`. */
export async function saveBackup({ stores, trpc, rest }: TestServer, file: string) {
  const started = await trpc.operations.startBackup.mutate({});
  await resultOf(stores, started);
  await writeFile(file, (await rest("GET", `/backups/${started.jobId}/file`)).body);
}
