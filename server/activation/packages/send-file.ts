import { ReadableStream } from "node:stream/web";
import parseRange from "range-parser";
import type { Stores } from "#kernel/stores";
import type { StoredFile } from "./files/store";

const CONTENT_TYPES: Readonly<Record<string, string>> = {
  txt: "text/plain; charset=utf-8",
  csv: "text/csv; charset=utf-8",
  zip: "application/zip",
  parquet: "application/vnd.apache.parquet",
};

type FileRequest = Pick<Request, "method" | "headers">;

/** From `start` up to, not including, `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Called before any byte is sent. What it returns is called just before the last ones are. */
export type OnSending = (span: Span) => Promise<(() => Promise<void>) | undefined>;

/** The same request, for the whole file. */
export function withoutRange({ method, headers }: FileRequest): FileRequest {
  const kept = new Headers(headers);
  kept.delete("range");
  return { method, headers: kept };
}

/** Returns nothing if the whole file is to be sent, which is also the answer to several ranges or a malformed one. */
function findRange(
  { headers }: FileRequest,
  size: number,
  etag: string,
): Span | "unsatisfiable" | undefined {
  const header = headers.get("range");
  if (!header?.startsWith("bytes=") || (headers.get("if-range") ?? etag) !== etag) return undefined;
  // A suffix longer than the file asks for all of it, but the parser turns that down.
  const clamped = header.replace(
    /^bytes=-(\d+)$/,
    (_, length) => `bytes=-${Math.min(size, Number(length))}`,
  );
  const ranges = parseRange(size, clamped, { combine: true });
  if (ranges === -1) return "unsatisfiable";
  const [range, another] = ranges === -2 ? [] : ranges;
  return range && !another ? { start: range.start, end: range.end + 1 } : undefined;
}

/** Runs `beforeLast` before the last chunk goes out, so a pull is on record as finished by the time its client has the file. */
async function* holdingBackLast(
  chunks: AsyncIterable<Buffer>,
  beforeLast?: () => Promise<void>,
): AsyncIterable<Buffer> {
  let held: Buffer | undefined;
  for await (const chunk of chunks) {
    if (held) yield held;
    held = chunk;
  }
  await beforeLast?.();
  if (held) yield held;
}

export async function sendFile(
  { files }: Stores,
  request: FileRequest,
  file: StoredFile,
  onSending: OnSending,
): Promise<Response> {
  const etag = `"${file.sha256}"`;
  const headers = { etag, "accept-ranges": "bytes", "cache-control": "private, no-store" };
  const known = request.headers.get("if-none-match")?.split(/\s*,\s*/) ?? [];
  if (known.some((tag) => [etag, `W/${etag}`, "*"].includes(tag)))
    return new Response(null, { status: 304, headers });

  const range = findRange(request, file.bytes, etag);
  if (range === "unsatisfiable") {
    return new Response(null, {
      status: 416,
      headers: { ...headers, "content-range": `bytes */${file.bytes}` },
    });
  }
  const { start, end } = range ?? { start: 0, end: file.bytes };
  const init = {
    status: range ? 206 : 200,
    headers: {
      ...headers,
      ...(range && { "content-range": `bytes ${start}-${end - 1}/${file.bytes}` }),
      "content-type":
        CONTENT_TYPES[file.name.split(".").at(-1) ?? ""] ?? "application/octet-stream",
      "content-length": String(end - start),
      "content-disposition": `attachment; filename="${file.name}"`,
    },
  };
  if (request.method === "HEAD") return new Response(null, init);

  const beforeLast = await onSending({ start, end });
  if (start === end) {
    await beforeLast?.();
    return new Response(null, init);
  }
  const chunks = await files.read(file.key, range && { start, end: end - 1 });
  return new Response(ReadableStream.from(holdingBackLast(chunks, beforeLast)) as BodyInit, init);
}
