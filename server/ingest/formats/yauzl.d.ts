// The part of yauzl that is used here. It ships no types.
declare module "yauzl" {
  import type { Readable } from "node:stream";

  export interface Entry {
    /** Bytes, when `decodeStrings` is off. */
    fileName: Buffer;
    generalPurposeBitFlag: number;
    compressionMethod: number;
    compressedSize: number;
    uncompressedSize: number;
    crc32: number;
  }

  export interface ZipFile {
    entryCount: number;
    eachEntry(): AsyncIterable<Entry>;
    readLocalFileHeaderPromise(
      entry: Entry,
      options: { minimal: true },
    ): Promise<{ fileDataStart: number }>;
  }

  export class RandomAccessReader {
    _readStreamForRange(start: number, end: number): Readable;
  }

  export function fromRandomAccessReaderPromise(
    reader: RandomAccessReader,
    size: number,
    options: { autoClose: boolean; decodeStrings: false },
  ): Promise<ZipFile>;
}
