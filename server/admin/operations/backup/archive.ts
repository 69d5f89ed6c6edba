// A backup is a tar file. An entry must state its size first, so each stream is cut into gzipped pieces.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { extract, pack } from "tar-stream";
import { CorralError } from "#shared/errors";
import { MANIFEST, type Manifest, parseManifest } from "./manifest";

const PIECE_BYTES = 4 * 2 ** 20;
/** Compressing a piece takes a thread of Node's pool of four, which also serves every file read. */
const PIECES_AT_ONCE = 2;
const LARGEST_ENTRY_BYTES = 256 * 2 ** 20;
const ZLIB_OPTIONS = { level: 1, chunkSize: 2 ** 18 };

type Bytes = AsyncIterable<Uint8Array>;

/** Yields at least one piece, so that an empty file is in the archive too. */
async function* inPieces(chunks: Bytes): AsyncIterable<Buffer> {
  let held: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if (size >= PIECE_BYTES) {
      yield Buffer.concat(held);
      held = [];
      size = 0;
    }
    held.push(chunk);
    size += chunk.length;
  }
  yield Buffer.concat(held);
}

export class ArchiveWriter {
  private readonly tar = pack();
  private readonly digest = createHash("sha256");

  /** The archive. Writing waits while nobody reads it. */
  get bytes(): Bytes {
    return this.tar as Bytes;
  }

  async add(name: string, chunks: Bytes): Promise<void> {
    const underWay: Promise<Buffer>[] = [];
    let number = 0;
    const writeOldest = async (): Promise<void> => {
      const packed = await (underWay.shift() as Promise<Buffer>);
      const entry = `${name}.${String(++number).padStart(6, "0")}.gz`;
      this.digest.update(entry).update(packed);
      await this.write(entry, packed);
    };
    for await (const piece of inPieces(chunks)) {
      if (underWay.push(promisify(gzip)(piece, ZLIB_OPTIONS)) >= PIECES_AT_ONCE)
        await writeOldest();
    }
    while (underWay.length > 0) await writeOldest();
  }

  /** The last entry is the checksum of all the others, so a file that was cut short has none. */
  async finish(manifest: Manifest): Promise<void> {
    const text = Buffer.from(JSON.stringify(manifest, null, 2));
    await this.write(MANIFEST, text);
    await this.write(
      "checksum",
      Buffer.from(this.digest.update(MANIFEST).update(text).digest("hex")),
    );
    this.tar.finalize();
  }

  abort(error: unknown): void {
    this.tar.destroy(error as Error);
  }

  private write(name: string, content: Buffer): Promise<void> {
    return new Promise((resolve, reject) => {
      this.tar
        .entry({ name, mode: 0o600 }, content, (error) => (error ? reject(error) : resolve()))
        .on("error", reject);
    });
  }
}

interface Entry {
  name: string;
  content: Buffer;
}

/** Ends only after the checksum has matched. */
async function* readEntries(path: string, onRead: (bytes: number) => void): AsyncIterable<Entry> {
  const entries = extract();
  const file = createReadStream(path, { highWaterMark: 2 ** 20 });
  // A failure of either stream ends the loop below.
  pipeline(file, entries as unknown as NodeJS.WritableStream, () => {});
  const digest = createHash("sha256");
  let matched = false;
  try {
    for await (const entry of entries) {
      const { name, size } = entry.header;
      if (matched || size > LARGEST_ENTRY_BYTES) throw new Error("Not an entry of a backup");
      const content = await buffer(entry as Bytes);
      onRead(file.bytesRead);
      if (name === "checksum") {
        matched = content.toString() === digest.digest("hex");
      } else {
        digest.update(name).update(content);
        yield { name, content };
      }
    }
  } catch (cause) {
    const isOfDisk = (cause as NodeJS.ErrnoException).syscall !== undefined;
    throw isOfDisk ? cause : new CorralError("restore.damaged", {}, { cause });
  }
  if (!matched) throw new CorralError("restore.damaged");
}

/** Reads the whole file, and gives its manifest only if every entry is as it was written. */
export async function checkArchive(
  path: string,
  onRead: (bytes: number) => void,
): Promise<Manifest> {
  let manifest: Buffer | undefined;
  for await (const { name, content } of readEntries(path, onRead)) {
    if (name === MANIFEST) manifest = content;
  }
  if (!manifest) throw new CorralError("restore.damaged");
  return parseManifest(manifest.toString());
}

/** Hands each stream that was added to `consume`, which must read it to its end. */
export async function readArchive(
  path: string,
  onRead: (bytes: number) => void,
  consume: (name: string, chunks: Bytes) => Promise<void>,
): Promise<void> {
  const entries = readEntries(path, onRead)[Symbol.asyncIterator]();
  const streamOf = ({ name }: Entry): string => name.replace(/\.\d+\.gz$/, "");
  let next = await entries.next();
  async function* piecesOf(stream: string): Bytes {
    while (!next.done && streamOf(next.value) === stream) {
      yield await promisify(gunzip)(next.value.content, ZLIB_OPTIONS);
      next = await entries.next();
    }
  }
  try {
    while (!next.done) {
      const stream = streamOf(next.value);
      if (stream === MANIFEST) next = await entries.next();
      else await consume(stream, piecesOf(stream));
    }
  } finally {
    await entries.return?.();
  }
}
