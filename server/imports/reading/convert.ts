import { on } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageRoot } from "../../package-root";
import { CorralError } from "../../shared/errors";
import type { Conversions } from "./conversions";
import type { ConverterMessage } from "./convert.worker";
import type { ReadPart } from "./xlsx/xml";

type Input<Name extends keyof Conversions> = Parameters<Conversions[Name]>[1];
type Result<Name extends keyof Conversions> =
  ReturnType<Conversions[Name]> extends AsyncGenerator<infer Value> ? Value : never;

const HEAP_MEBIBYTES = 256;

/** Runs a conversion in a thread of its own, which gets the file's bytes only as fast as its results are taken. */
export async function* convert<Name extends keyof Conversions>(
  name: Name,
  input: Input<Name>,
  read: ReadPart,
  signal?: AbortSignal,
): AsyncGenerator<Result<Name>> {
  signal?.throwIfAborted();
  const worker = new Worker(join(packageRoot, "dist/convert.worker.js"), {
    workerData: { name, input },
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MEBIBYTES },
  });
  const streams = new Map<number, AsyncIterator<Uint8Array>>();
  try {
    for await (const [message] of on(worker, "message", { signal }) as AsyncIterable<
      [ConverterMessage]
    >) {
      let answer: Uint8Array | null = null;
      if (message.type === "done") return;
      if (message.type === "refusal") throw new CorralError(message.code, message.params);
      if (message.type === "result") yield message.value as Result<Name>;
      if (message.type === "close") await streams.get(message.stream)?.return?.();
      if (message.type === "read") {
        const stream = streams.get(message.stream) ?? read(message.path)[Symbol.asyncIterator]();
        streams.set(message.stream, stream);
        answer = (await stream.next()).value ?? null;
      }
      worker.postMessage(answer);
    }
  } catch (cause) {
    signal?.throwIfAborted();
    if ((cause as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw cause;
    throw new CorralError("file.needsTooMuchMemory", { limit: HEAP_MEBIBYTES }, { cause });
  } finally {
    await worker.terminate();
    for (const stream of streams.values()) await stream.return?.();
  }
}

/** For a conversion that has one result. */
export async function convertOnce<Name extends keyof Conversions>(
  ...call: Parameters<typeof convert<Name>>
): Promise<Result<Name>> {
  for await (const result of convert(...call)) return result;
  throw new Error("The conversion gave no result");
}
