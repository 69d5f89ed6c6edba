import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Where a server is and a key for it. */
export interface Connection {
  url: string;
  key: string;
}

function pathIn(dataDirectory: string): string {
  return join(dataDirectory, "server.json");
}

export function findLocalServer(dataDirectory: string): Connection | undefined {
  const path = pathIn(dataDirectory);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

/**
 * Lets the command line in. Whoever can read this file can read the data beside it, so the key
 * gives away nothing more. Returns a function that takes the file back.
 */
export function announceLocalServer(dataDirectory: string, connection: Connection): () => void {
  const path = pathIn(dataDirectory);
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(connection), { mode: 0o600 });
  renameSync(draft, path);
  return () => {
    if (findLocalServer(dataDirectory)?.key === connection.key) {
      rmSync(path);
    }
  };
}
