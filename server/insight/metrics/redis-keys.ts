// A result in Redis. It is built under other names, and one transaction gives it the real ones.
import type { Redis } from "#ingest/connectors/redis";
import type { StoredResult } from "./record";

export type CopiedRow = readonly [key: string, rank: number, value: string];

const ROWS_PER_COMMAND = 2000;
const CHARACTERS_PER_COMMAND = 2 ** 20;
/** What a crash leaves half built goes by itself. */
const STAGED_SECONDS = 10 * 60;

function namesOf(prefix: string): Record<"rows" | "ranking" | "meta", string> {
  return { rows: `${prefix}:rows`, ranking: `${prefix}:ranking`, meta: `${prefix}:meta` };
}

export async function removeKeys(redis: Redis, prefix: string): Promise<void> {
  await redis.unlink(Object.values(namesOf(prefix)));
}

async function* inBatches(rows: AsyncIterable<CopiedRow>): AsyncIterable<CopiedRow[]> {
  let batch: CopiedRow[] = [];
  let characters = 0;
  for await (const row of rows) {
    characters += row[2].length;
    if (batch.push(row) < ROWS_PER_COMMAND && characters < CHARACTERS_PER_COMMAND) continue;
    yield batch;
    batch = [];
    characters = 0;
  }
  if (batch.length > 0) yield batch;
}

export class Staging {
  private readonly staged: ReturnType<typeof namesOf>;
  private rows = 0;

  constructor(
    private readonly redis: Redis,
    private readonly prefix: string,
    writer: string,
    private readonly isRanked: boolean,
  ) {
    this.staged = namesOf(`${prefix}:staged:${writer}`);
  }

  async fill(rows: AsyncIterable<CopiedRow>, afterBatch: () => Promise<void>): Promise<void> {
    const { redis, staged } = this;
    for await (const batch of inBatches(rows)) {
      const commands = redis.multi();
      commands
        .hSet(
          staged.rows,
          batch.flatMap(([key, , value]) => [key, value]),
        )
        .expire(staged.rows, STAGED_SECONDS);
      if (this.isRanked) {
        const members = batch.map(([value, score]) => ({ value, score }));
        commands.zAdd(staged.ranking, members).expire(staged.ranking, STAGED_SECONDS);
      }
      await commands.exec();
      this.rows += batch.length;
      await afterBatch();
    }
  }

  async publish({ asOf }: StoredResult): Promise<void> {
    const { redis, staged, rows } = this;
    const names = namesOf(this.prefix);
    const parts = this.isRanked ? (["rows", "ranking"] as const) : (["rows"] as const);
    // A Redis that is short of memory may evict a key, and the next batch would begin it again.
    await redis.watch([staged.rows, staged.ranking]);
    const ranked = this.isRanked ? await redis.zCard(staged.ranking) : rows;
    if ((await redis.hLen(staged.rows)) !== rows || ranked !== rows) {
      throw new Error("Redis lost rows while they were being written. It may be short of memory.");
    }
    // RENAME would free the old keys itself, and keep everyone waiting meanwhile.
    const commands = redis.multi();
    commands.unlink([names.rows, names.ranking]);
    for (const part of rows > 0 ? parts : [])
      commands.rename(staged[part], names[part]).persist(names[part]);
    await commands.set(names.meta, JSON.stringify({ asOf, rows })).exec();
  }

  async discard(): Promise<void> {
    await this.redis.unlink([this.staged.rows, this.staged.ranking]);
  }
}
