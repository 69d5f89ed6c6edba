// What a file is, by its first bytes. Its name plays no part.
import { CorralError } from "#shared/errors";
import { type Bytes, gunzippedBytes, plainBytes, type StoredFile } from "./streams/bytes";
import { openZip } from "./zip";

export type Container =
  | { readonly type: "text"; readonly bytes: Bytes; readonly isPacked: boolean }
  | { readonly type: "xlsx"; readonly parts: ReadonlyMap<string, Bytes> }
  | { readonly type: "parquet" };

const SIGNATURES = {
  ZIP: "PK\x03\x04",
  gzip: "\x1f\x8b",
  Parquet: "PAR1\x15",
  XLS: "\xd0\xcf\x11\xe0",
  Zstandard: "\x28\xb5\x2f\xfd",
  xz: "\xfd7zXZ",
  "7z": "7z\xbc\xaf",
  RAR: "Rar!\x1a",
  PDF: "%PDF-",
  Avro: "Obj\x01",
};

const OTHER_ARCHIVES = {
  "xl/workbook.bin": "XLSB",
  "content.xml": "ODS",
  "word/document.xml": "Word",
  "index/document.iwa": "Numbers",
};

async function signatureOf(bytes: Bytes): Promise<string | undefined> {
  for await (const chunk of bytes()) {
    const start = String.fromCharCode(...chunk.subarray(0, 10));
    if (/^BZh\d1AY&SY/.test(start)) return "bzip2";
    return Object.entries(SIGNATURES).find(([, signature]) => start.startsWith(signature))?.[0];
  }
  throw new CorralError("file.empty");
}

async function packedText(bytes: Bytes): Promise<Container> {
  if (await signatureOf(bytes)) throw new CorralError("file.packedTwice");
  return { type: "text", bytes, isPacked: true };
}

async function openArchive(file: StoredFile): Promise<Container> {
  const parts = await openZip(file);
  const [, format] = Object.entries(OTHER_ARCHIVES).find(([path]) => parts.has(path)) ?? [];
  if (format) throw new CorralError("file.otherFormat", { format });
  if (parts.has("_rels/.rels")) return { type: "xlsx", parts };
  const [only] = parts.values();
  if (!only || parts.size > 1) throw new CorralError("file.zipOfSeveral", { count: parts.size });
  return packedText(only);
}

export async function openContainer(file: StoredFile): Promise<Container> {
  const format = await signatureOf(plainBytes(file));
  switch (format) {
    case undefined:
      return { type: "text", bytes: plainBytes(file), isPacked: false };
    case "gzip":
      return packedText(gunzippedBytes(file));
    case "ZIP":
      return openArchive(file);
    case "Parquet":
      return { type: "parquet" };
    case "XLS":
      throw new CorralError("file.oldWorkbook");
    default:
      throw new CorralError("file.otherFormat", { format });
  }
}
