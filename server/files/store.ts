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
  /** Removing what is not there is no error. */
  remove(key: string): Promise<void>;
  close(): void;
}

export function checkedKey(key: string): string {
  if (!/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(key)) {
    throw new Error(`Not a file key: ${JSON.stringify(key)}`);
  }
  return key;
}
