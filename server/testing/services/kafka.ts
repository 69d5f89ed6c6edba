import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { requireProgram } from "../../launcher/programs.mjs";

export const program = { binary: "kcat", debian: "kcat" };

/** librdkafka's test broker, which lasts as long as a producer waits for input. A topic has four partitions. */
export async function startKafka() {
  const binary = requireProgram(program);
  const child = spawn(binary, [
    "-P",
    "-b",
    "unused",
    "-t",
    "unused",
    "-X",
    "test.mock.num.brokers=1",
  ]);
  const ended = once(child, "close");
  let brokers = "";
  for await (const line of createInterface({ input: child.stderr })) {
    brokers = /127\.0\.0\.1:\d+/.exec(line)?.[0] ?? "";
    if (brokers) break;
  }
  if (!brokers) throw new Error("kcat did not start its test broker");
  child.stderr.resume();

  return {
    brokers,
    /** An empty message is a tombstone. With `key`, each has that key. */
    send(topic: string, partition: number, messages: (string | Uint8Array)[], key?: string) {
      const separator = "<end>";
      const input = Buffer.concat(
        messages.flatMap((message) => [
          Buffer.from(`${key ?? "k"}<key>`),
          Buffer.from(message),
          Buffer.from(separator),
        ]),
      );
      execFileSync(
        binary,
        [
          "-P",
          "-b",
          brokers,
          "-t",
          topic,
          "-p",
          String(partition),
          "-D",
          separator,
          "-K",
          "<key>",
          "-Z",
        ],
        { input },
      );
    },
    async stop() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}
