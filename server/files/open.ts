import { join } from "node:path";
import type { Settings } from "../settings";
import { openDirectoryStore } from "./directory";
import type { FileStore } from "./store";

export function openFileStore(settings: Pick<Settings, "dataDirectory">): FileStore {
  return openDirectoryStore(join(settings.dataDirectory, "files"));
}
