import { Zip, ZipDeflate } from "fflate";

/** Turns a file's lines into the bytes that are stored: a zip, or the lines as they are. */
export interface Envelope {
  /** The most bytes that may still come out after the last `push`. */
  readonly reserve: number;
  push(bytes: Uint8Array): Uint8Array[];
  end(): Uint8Array[];
}

export const bare: Envelope = { reserve: 0, push: (bytes) => [bytes], end: () => [] };

/** Sizes are 32 bits in a plain zip, so a part stays well below 4 GB even before it is compressed. */
export const MOST_ZIPPED_BYTES = 2 ** 31;

/** It compresses as it is fed, so that a part can be ended by its real size. */
export function zipEnvelope(entryName: string): Envelope {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    ready.push(bytes);
  });
  const entry = new ZipDeflate(entryName, { level: 1 });
  zip.add(entry);
  return {
    // The compressor's buffer of 96 KiB, and the directory.
    reserve: 2 ** 17,
    push(bytes) {
      entry.push(bytes);
      return ready.splice(0);
    },
    end() {
      entry.push(new Uint8Array(), true);
      zip.end();
      return ready.splice(0);
    },
  };
}
