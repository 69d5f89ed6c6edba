import { CorralError } from "../shared/errors";

/** For JSON. Files go through stream routes, which have limits of their own. */
export const BODY_LIMIT_MEGABYTES = 16;
const BODY_LIMIT_BYTES = BODY_LIMIT_MEGABYTES * 2 ** 20;

const utf8 = new TextDecoder("utf-8", { fatal: true });

function checkSize(bytes: number): void {
  if (bytes > BODY_LIMIT_BYTES) {
    throw new CorralError("request.tooLarge", { megabytes: BODY_LIMIT_MEGABYTES });
  }
}

async function readBytes(request: Request): Promise<ArrayBuffer> {
  const declared = request.headers.get("content-length");
  if (declared !== null) {
    checkSize(Number(declared));
    return request.arrayBuffer();
  }
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let bytes = 0;
  // Cancelling would close the socket before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    checkSize(bytes);
    chunks.push(chunk);
  }
  return new Blob(chunks).arrayBuffer();
}

/** Undefined for an empty body. Text that is not UTF-8 is refused, as it would match nobody. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request);
  try {
    return bytes.byteLength === 0 ? undefined : JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new CorralError("request.notJson", { reason: (error as Error).message });
  }
}

/** A copy with its body read within the limit, for libraries that would read any amount. */
export async function withBoundedBody(request: Request): Promise<Request> {
  const { url, method, headers, signal } = request;
  const body = method === "GET" || method === "HEAD" ? undefined : await readBytes(request);
  return new Request(url, { method, headers: [...headers], signal, body });
}
