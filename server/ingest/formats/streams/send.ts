import { Readable } from "node:stream";
import type { Shard, StatementOptions } from "#platform/warehouse/shard";
import type { Sql } from "#platform/warehouse/sql";

/** The planner would number rows before an ARRAY JOIN has cut them up, and give the pieces one number. */
const ROWS_AS_WRITTEN = { query_plan_lift_up_array_join: 0 };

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
    const settings = { ...options.settings, ...ROWS_AS_WRITTEN };
    await shard.write(statement, Readable.from(body(), { objectMode: false }), {
      ...options,
      settings,
    });
  } catch (error) {
    throw readFailure ?? error;
  } finally {
    await source.return?.();
  }
}
