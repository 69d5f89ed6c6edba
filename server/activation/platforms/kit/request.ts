import { attempt } from "es-toolkit";
import type { z } from "zod";
import type { Access } from "./define";
import { Denied, type PlatformFailure, Stopped, Throttled, Unavailable } from "./failures";

const TIMEOUT_MS = 60_000;
const LONGEST_REPLY_BYTES = 16 * 2 ** 20;

export interface Reply {
  readonly status: number;
  readonly ok: boolean;
  readonly headers: Headers;
  readonly text: string;
  /** Undefined unless the text is JSON. */
  readonly json: unknown;
}

async function readText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > LONGEST_REPLY_BYTES) throw new Error("The reply is too long");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Gives whatever the platform answered, and throws `Unavailable` if it did not. */
export async function request(
  { signal }: Pick<Access, "signal">,
  url: string | URL,
  init: RequestInit = {},
): Promise<Reply> {
  const limit = new AbortController();
  const stop = (): void => limit.abort(signal.reason);
  const timer = setTimeout(() => limit.abort(new Error("No answer for a minute")), TIMEOUT_MS);
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    // A redirect would take the members and the secrets to an address that no admin approved.
    const response = await fetch(url, { ...init, redirect: "manual", signal: limit.signal });
    const { status, ok, headers } = response;
    const text = await readText(response);
    return { status, ok, headers, text, json: attempt(() => JSON.parse(text))[1] ?? undefined };
  } catch (error) {
    signal.throwIfAborted();
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    throw new Unavailable(cause?.code ?? cause?.message ?? message);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}

/** `Retry-After` is a number of seconds, or a date. */
export function retryAfterMs({ headers }: Reply): number | undefined {
  const text = headers.get("retry-after")?.trim();
  if (!text) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export function describeReply({ status, text }: Reply): string {
  return `HTTP ${status} ${text.replace(/\s+/g, " ").trim()}`.trim();
}

/** What a failed reply means by its status alone. */
export function failureOf(reply: Reply, reason = describeReply(reply)): PlatformFailure {
  const { status } = reply;
  const waitMs = retryAfterMs(reply);
  if (status === 429 || (status >= 500 && waitMs !== undefined))
    return new Throttled(reason, waitMs);
  if (status === 408 || status >= 500) return new Unavailable(reason);
  return status === 401 || status === 403 ? new Denied(reason) : new Stopped(reason);
}

/** A reply of another shape, such as a proxy's page, is no acceptance. */
export function parseReply<Schema extends z.ZodType>(
  reply: Reply,
  schema: Schema,
): z.output<Schema> {
  const { success, data } = schema.safeParse(reply.json);
  if (!success) throw new Unavailable(`An unexpected reply: ${describeReply(reply)}`);
  return data;
}
