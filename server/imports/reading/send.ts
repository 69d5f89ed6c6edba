import { Readable } from "node:stream";
import type { Shard, StatementOptions } from "../../warehouse/shard";
import type { Sql } from "../../warehouse/sql";

/** Streams the chunks to an `INSERT … FORMAT` statement. If reading them fails, that is what is thrown. */
export async function sendBytes(
  shard: Shard,
  statement: Sql,
  chunks: AsyncIterable<Uint8Array>,
  options: StatementOptions,
): Promise<void> {
  const source = chunks[Symbol.asyncIterator]();
  // The client reports a failing body as a broken connection, which hides the cause.
  let readFailure: unknown;
  try {
    // The first chunk may take longer than the engine would wait for it.
    let next = await source.next();
    async function* body(): AsyncIterable<Uint8Array> {
      try {
        for (; !next.done; next = await source.next()) yield next.value;
      } catch (error) {
        readFailure = error;
        throw error;
      }
    }
    await shard.write(statement, Readable.from(body(), { objectMode: false }), options);
  } catch (error) {
    throw readFailure ?? error;
  } finally {
    await source.return?.();
  }
}
