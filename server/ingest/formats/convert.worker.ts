// Speaks in turns: after each message, it waits for the main thread's answer.
// A new order may come instead, and the conversion that was waiting is then dropped.
import { parentPort } from "node:worker_threads";
import { isCorralError } from "#shared/errors";
import type { NoticeCode, NoticeParams } from "#shared/notices";
import { type Conversions, conversions } from "./conversions";

export type ConverterMessage =
  | { readonly type: "read"; readonly stream: number; readonly path: string }
  | { readonly type: "close"; readonly stream: number }
  | { readonly type: "result"; readonly value: unknown }
  | { readonly type: "refusal"; readonly code: NoticeCode; readonly params: NoticeParams }
  | { readonly type: "done" };

export interface Order {
  readonly name: keyof Conversions;
  readonly input: unknown;
}

type Answer = Uint8Array | null;

let resume: (answer: Answer) => void;

function ask(message: ConverterMessage): Promise<Answer> {
  parentPort?.postMessage(message);
  return new Promise((resolve) => {
    resume = resolve;
  });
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

async function carryOut({ name, input }: Order): Promise<void> {
  try {
    for await (const value of conversions[name](read, input as never)) {
      await ask({ type: "result", value });
    }
    await ask({ type: "done" });
  } catch (error) {
    if (!isCorralError(error)) throw error;
    await ask({ type: "refusal", code: error.code, params: error.notice.params });
  }
}

parentPort?.on("message", (message: Order | Answer) =>
  message && "name" in message ? carryOut(message) : resume(message),
);
