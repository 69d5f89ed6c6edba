// What Corral is measured against: the same users in one typed wide table, in ClickHouse and in DuckDB.

import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { startEngine } from "../server/platform/warehouse/embedded/supervisor";
import { Shard } from "../server/platform/warehouse/shard";
import { raw, sql } from "../server/platform/warehouse/sql";
import { selectEvents } from "./event-data";

export type Dialect = "ClickHouse" | "DuckDB";
export const DIALECTS: readonly Dialect[] = ["ClickHouse", "DuckDB"];

const MEMORY_BYTES = 8 * 2 ** 30;

const COLUMNS = `id String, gender UInt8, age UInt8, platform UInt8, city UInt16, level UInt8,
  interests Array(UInt16), topics Array(UInt32), spend Decimal32(2), joined Date, device String`;

export class Baselines {
  private duckdb: DuckDBConnection | undefined;

  private constructor(
    private readonly directory: string,
    readonly clickhouse: Shard,
    readonly stop: () => Promise<void>,
  ) {}

  static async start(directory: string): Promise<Baselines> {
    const engine = await startEngine({
      directory: join(directory, "clickhouse"),
      memoryBytes: MEMORY_BYTES,
    });
    const shard = new Shard(new URL(engine.url));
    await shard.run(sql`CREATE DATABASE IF NOT EXISTS baseline ENGINE = Atomic`);
    return new Baselines(directory, shard, () => shard.close().then(engine.stop));
  }

  async hasClickHouseTable(name = "users"): Promise<boolean> {
    const exists = sql`EXISTS TABLE baseline.${raw(name)}`;
    return (await this.clickhouse.row<{ result: number }>(exists)).result === 1;
  }

  async prepareClickHouseLoad(): Promise<void> {
    await this.clickhouse.run(sql`DROP TABLE IF EXISTS baseline.users SYNC`);
    await this.clickhouse.run(sql`DROP TABLE IF EXISTS baseline.loading SYNC`);
    await this.clickhouse.run(
      sql`CREATE TABLE baseline.loading (${raw(COLUMNS)}) ENGINE = MergeTree ORDER BY ()`,
    );
    // Merges would take a core from the load, and later from whatever is timed next.
    await this.clickhouse.run(sql`SYSTEM STOP MERGES baseline.loading`);
  }

  /** The engine reads the file itself, on all cores, and does not flush it to disk. */
  async loadClickHouse(csv: string): Promise<void> {
    const structure = COLUMNS.replace(/Array\(\w+\)/g, "String");
    await this.clickhouse.run(sql`
      INSERT INTO baseline.loading
      SELECT * REPLACE (splitByChar('|', interests) AS interests, splitByChar('|', topics) AS topics)
      FROM file(${csv}, CSVWithNames, ${structure}) SETTINGS max_insert_threads = 2`);
    await this.clickhouse.run(sql`RENAME TABLE baseline.loading TO baseline.users`);
  }

  /** Writes out what the load left in the page cache, which would otherwise slow whatever is timed next. */
  async settle(): Promise<void> {
    await this.clickhouse.run(sql`SYSTEM SYNC FILE CACHE`);
  }

  /** DuckDB only ever counts, so it gets no IDs. */
  async openDuckDb(csv: string): Promise<void> {
    await this.clickhouse.run(sql`SYSTEM STOP MERGES baseline.users`);
    const path = join(this.directory, "users.duckdb");
    const options = { memory_limit: `${MEMORY_BYTES}B`, preserve_insertion_order: "false" };
    if (!existsSync(path)) {
      await rm(`${path}.part`, { force: true });
      const instance = await DuckDBInstance.create(`${path}.part`, options);
      const connection = await instance.connect();
      await connection.run(
        `CREATE TABLE users AS
        SELECT gender::UTINYINT AS gender, age::UTINYINT AS age, platform::UTINYINT AS platform,
          city::USMALLINT AS city, level::UTINYINT AS level,
          string_split(interests, '|')::USMALLINT[] AS interests, string_split(topics, '|')::UINTEGER[] AS topics,
          spend::DECIMAL(9, 2) AS spend, joined::DATE AS joined
        FROM read_csv($csv, header = true, all_varchar = true)`,
        { csv },
      );
      connection.closeSync();
      instance.closeSync();
      await rename(`${path}.part`, path);
    }
    this.duckdb = await (await DuckDBInstance.create(path, options)).connect();
  }

  /**
   * Both get each user as a number. ClickHouse's table is sorted for a funnel and merged into one part.
   * DuckDB's is in the order of time, so that it passes over the days that a count leaves out.
   */
  async loadEvents(users: number): Promise<void> {
    if (!(await this.hasClickHouseTable("events"))) {
      await this.clickhouse.run(sql`
        CREATE OR REPLACE TABLE baseline.loading_events
          (person UInt32, time DateTime64(3, 'UTC'), event LowCardinality(String), page UInt16)
        ENGINE = MergeTree ORDER BY (event, person, time)`);
      await this.clickhouse.run(sql`
        INSERT INTO baseline.loading_events
        SELECT person, fromUnixTimestamp64Milli(toInt64(ms)), event, page FROM (${raw(selectEvents(users))})`);
      await this.clickhouse.run(sql`OPTIMIZE TABLE baseline.loading_events FINAL`);
      await this.clickhouse.run(sql`RENAME TABLE baseline.loading_events TO baseline.events`);
    }
    const isLoaded = "SELECT 1 FROM duckdb_tables() WHERE table_name = 'events'";
    if ((await this.numbers("DuckDB", isLoaded)).length === 0) {
      const path = join(this.directory, "events.parquet");
      await this.clickhouse.read(raw(`${selectEvents(users)} FORMAT Parquet`), (bytes) =>
        pipeline(bytes, createWriteStream(path)),
      );
      await this.duckdb?.run(
        `CREATE TABLE events AS
        SELECT person, epoch_ms(ms::BIGINT) AS time, event::ENUM('view', 'search', 'cart', 'buy') AS event, page
        FROM read_parquet($path) ORDER BY time`,
        { path },
      );
      await this.duckdb?.run("CHECKPOINT");
      await rm(path);
    }
    await this.settle();
  }

  /** The statement's rows, as numbers. It names the tables `users` and `events`. */
  async numbers(dialect: Dialect, statement: string): Promise<number[][]> {
    if (dialect === "ClickHouse") {
      const settings = { database: "baseline" };
      const rows = await this.clickhouse.rows<object>(raw(statement), { settings });
      return rows.map((row) => Object.values(row).map(Number));
    }
    if (!this.duckdb) throw new Error("DuckDB is not open");
    return (await this.duckdb.runAndReadAll(statement)).getRows().map((row) => row.map(Number));
  }
}
