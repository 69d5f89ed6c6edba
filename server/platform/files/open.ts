import { join } from "node:path";
import type { Settings } from "../config/settings";
import { openDirectoryStore } from "./directory";
import { openS3Store } from "./s3";
import type { FileStore } from "./store";

export async function openFileStore(settings: Settings): Promise<FileStore> {
  if (settings.s3) return openS3Store(settings.s3);
  return openDirectoryStore(join(settings.dataDirectory, "files"), {
    reserveBytes: settings.diskReserveBytes,
    alone: !settings.databaseUrl,
  });
}
