import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startEngine } from "#platform/warehouse/embedded/supervisor";
import { Shard } from "#platform/warehouse/shard";
import { raw } from "#platform/warehouse/sql";

/** A second ClickHouse for sources to query. It needs nothing installed. */
export async function startOriginWarehouse() {
  const directory = await mkdtemp(join(tmpdir(), "corral-service-"));
  const engine = await startEngine({ directory });
  const url = new URL(engine.url);
  const shard = new Shard(url, "dw");
  await new Shard(url).run(raw("CREATE DATABASE dw"));
  return {
    /** For `POST /connections`. */
    connection: {
      name: "dw",
      settings: {
        type: "clickhouse" as const,
        url: url.origin,
        database: "dw",
        user: url.username,
      },
      password: url.password,
    },
    async run(...statements: string[]) {
      for (const statement of statements) await shard.run(raw(statement));
    },
    async stop() {
      await engine.kill();
      await rm(directory, { recursive: true, force: true });
    },
  };
}
