import { buffer } from "node:stream/consumers";
import { CorralError } from "../../shared/errors";
import type { Reading, Upload } from "../../shared/imports";
import type { Stores } from "../../stores";
import { readUpload, type StoredUpload, uploadKey } from "../../uploads/uploads";
import { decode, requireEncoding } from "./decode";
import { type Head, readHead } from "./head";

export interface DelimitedFile {
  readonly upload: StoredUpload;
  readonly encoding: string;
  readonly head: Head;
  /** The data rows as UTF-8. `onRead` is told the share of the file read so far. */
  body(onRead: (share: number) => void): AsyncIterable<Buffer>;
}

const HEAD_CHARACTERS = 512 * 1024;

const OTHER_FORMATS = [
  { name: "XLSX / ZIP", signature: "PK\x03\x04" },
  { name: "XLS", signature: "\xd0\xcf\x11\xe0" },
  { name: "gzip", signature: "\x1f\x8b" },
  { name: "Parquet", signature: "PAR1\x15" },
];

async function refuseOtherFormats({ files }: Stores, upload: Upload): Promise<void> {
  if (upload.bytes === 0) throw new CorralError("file.empty");
  const start = await buffer(await files.read(uploadKey(upload.id), { start: 0, end: 7 }));
  const format = OTHER_FORMATS.find(({ signature }) =>
    start.toString("latin1").startsWith(signature),
  );
  if (format) throw new CorralError("file.otherFormat", { format: format.name });
}

export async function openDelimitedFile(stores: Stores, reading: Reading): Promise<DelimitedFile> {
  const upload = await readUpload(stores, reading.uploadId);
  const { workspace } = await stores.catalog.read();
  const encoding = requireEncoding(reading.encoding ?? workspace.defaultEncoding);
  await refuseOtherFormats(stores, upload);

  async function* bytes(onRead?: (share: number) => void): AsyncIterable<Uint8Array> {
    let read = 0;
    for await (const chunk of await stores.files.read(uploadKey(upload.id))) {
      read += chunk.length;
      onRead?.(read / upload.bytes);
      yield chunk;
    }
  }

  let start = "";
  for await (const text of decode(bytes(), encoding)) {
    start += text;
    if (start.length > HEAD_CHARACTERS) break;
  }
  const head = readHead(start, start.length <= HEAD_CHARACTERS, reading);

  async function* body(onRead: (share: number) => void): AsyncIterable<Buffer> {
    let toSkip = head.bytesBefore;
    for await (const text of decode(bytes(onRead), encoding)) {
      const chunk = Buffer.from(text);
      if (chunk.length > toSkip) yield chunk.subarray(toSkip);
      toSkip = Math.max(0, toSkip - chunk.length);
    }
  }
  return { upload, encoding, head, body };
}
