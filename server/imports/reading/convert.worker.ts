// Speaks in turns: after each message, it waits for the main thread's answer.
import { once } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { isCorralError } from "../../shared/errors";
import type { NoticeCode, NoticeParams } from "../../shared/notices";
import { type Conversions, conversions } from "./conversions";

export type ConverterMessage =
  | { readonly type: "read"; readonly stream: number; readonly path: string }
  | { readonly type: "close"; readonly stream: number }
  | { readonly type: "result"; readonly value: unknown }
  | { readonly type: "refusal"; readonly code: NoticeCode; readonly params: NoticeParams }
  | { readonly type: "done" };

async function ask(message: ConverterMessage): Promise<Uint8Array | null> {
  if (!parentPort) throw new Error("This runs in a worker thread");
  parentPort.postMessage(message);
  const [answer] = await once(parentPort, "message");
  return answer;
}

let streams = 0;

async function* read(path: string): AsyncIterable<Uint8Array> {
  const request = { type: "read", stream: streams++, path } as const;
  try {
    for (let chunk = await ask(request); chunk; chunk = await ask(request)) yield chunk;
  } finally {
    await ask({ type: "close", stream: request.stream });
  }
}

const { name, input } = workerData as { name: keyof Conversions; input: never };
try {
  for await (const value of conversions[name](read, input)) await ask({ type: "result", value });
  await ask({ type: "done" });
} catch (error) {
  if (!isCorralError(error)) throw error;
  await ask({ type: "refusal", code: error.code, params: error.notice.params });
}
