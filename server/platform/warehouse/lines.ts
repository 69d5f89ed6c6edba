import type { Readable } from "node:stream";

/** The lines of a result, read no faster than they are taken. A broken stream throws. */
export async function* linesOf(bytes: Readable): AsyncIterable<string> {
  let rest = "";
  for await (const text of bytes.setEncoding("utf8")) {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}
