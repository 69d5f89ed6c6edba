import type { Readable } from "node:stream";

/** Both ends are inclusive, as in HTTP. */
export interface ByteRange {
  start: number;
  end: number;
}

/** Holds uploads and packages. Keys are made by the server, such as `uploads/<id>`. */
export interface FileStore {
  /** The file appears whole and flushed to disk, or not at all. */
  write(key: string, stream: AsyncIterable<Uint8Array>): Promise<{ bytes: number }>;
  read(key: string, range?: ByteRange): Promise<Readable>;
  list(): Promise<{ key: string; bytes: number }[]>;
  /** Removing what is not there is no error. */
  remove(key: string): Promise<void>;
  close(): void;
}

export function isKey(name: string): boolean {
  return /^\w[\w.-]*(\/\w[\w.-]*)*$/.test(name);
}

export function checkedKey(key: string): string {
  if (!isKey(key)) {
    throw new Error(`Not a file key: ${JSON.stringify(key)}`);
  }
  return key;
}
