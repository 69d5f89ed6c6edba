import { join } from "node:path";
import type { Settings } from "../settings";
import { openDirectoryStore } from "./directory";
import { openS3Store } from "./s3";
import type { FileStore } from "./store";

export async function openFileStore({
  dataDirectory,
  s3,
  diskReserveBytes,
}: Settings): Promise<FileStore> {
  return s3 ? openS3Store(s3) : openDirectoryStore(join(dataDirectory, "files"), diskReserveBytes);
}
