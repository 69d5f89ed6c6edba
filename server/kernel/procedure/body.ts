import { takeTurns } from "#platform/runtime/turns";
import { CorralError } from "#shared/errors";

/** For JSON. Files go through stream routes, which have limits of their own. */
export const BODY_LIMIT_MEGABYTES = 16;
const BODY_LIMIT_BYTES = BODY_LIMIT_MEGABYTES * 2 ** 20;
/** The largest rule and its drawing together have about 400,000. */
const VALUE_LIMIT = 500_000;

const utf8 = new TextDecoder("utf-8", { fatal: true });

function checkSize(bytes: number): void {
  if (bytes > BODY_LIMIT_BYTES) {
    throw new CorralError("request.tooLarge", { megabytes: BODY_LIMIT_MEGABYTES });
  }
}

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/**
 * Counts a body's values before it is parsed, since two bytes of JSON can take a hundred in memory, and far more in
 * a schema's list of errors.
 */
function checkValueCount(body: ArrayBuffer): ArrayBuffer {
  if (body.byteLength <= VALUE_LIMIT) return body;
  const bytes = new Uint8Array(body);
  let values = 0;
  let inText = false;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index];
    if (byte === QUOTE) inText = !inText;
    else if (inText) index += Number(byte === BACKSLASH);
    else if ((byte === COMMA || byte === BRACKET || byte === BRACE) && ++values > VALUE_LIMIT) {
      throw new CorralError("request.tooManyValues", { limit: VALUE_LIMIT });
    }
  }
  return body;
}

async function readBytes(request: Request): Promise<ArrayBuffer> {
  const declared = request.headers.get("content-length");
  if (declared !== null) {
    checkSize(Number(declared));
    return checkValueCount(await request.arrayBuffer());
  }
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let bytes = 0;
  // Cancelling would close the socket before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    checkSize(bytes);
    chunks.push(chunk);
  }
  return checkValueCount(await new Blob(chunks).arrayBuffer());
}

function parseJson(bytes: ArrayBuffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new CorralError("request.notJson", { reason: (error as Error).message });
  }
}

/** Undefined for an empty body. Text that is not UTF-8 is refused, as it would match nobody. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request);
  const body = bytes.byteLength === 0 ? undefined : parseJson(bytes);
  // Checking so large a body takes as long again.
  if (bytes.byteLength > VALUE_LIMIT) await takeTurns().next();
  return body;
}

/** A copy with its body read within the limit, for libraries that would read any amount. */
export async function withBoundedBody(request: Request): Promise<Request> {
  const { url, method, headers, signal } = request;
  const body = method === "GET" || method === "HEAD" ? undefined : await readBytes(request);
  return new Request(url, { method, headers: [...headers], signal, body });
}
