// What Corral is measured against: the same users in a typed wide table, in ClickHouse and in DuckDB.

import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { startEngine } from "../server/platform/warehouse/embedded/supervisor";
import { Shard } from "../server/platform/warehouse/shard";
import { raw, sql } from "../server/platform/warehouse/sql";
import { selectEvents } from "./event-data";
import type { ClickHouseTable, WideTable } from "./wide-tables";

export type Dialect = "ClickHouse" | "DuckDB";

/** Each engine has the table in the order of the file, and a sorted copy under the same name in another schema. */
export const CONTENDERS = ["ClickHouse", "ClickHouse sorted", "DuckDB", "DuckDB sorted"] as const;
export type Contender = (typeof CONTENDERS)[number];

export function dialectOf(contender: Contender): Dialect {
  return contender.startsWith("DuckDB") ? "DuckDB" : "ClickHouse";
}

export function databaseOf(contender: Contender): string {
  return contender.endsWith("sorted") ? "sorted" : "baseline";
}

const MEMORY_BYTES = 8 * 2 ** 30;

export class Baselines {
  private constructor(
    private readonly directory: string,
    readonly clickhouse: Shard,
    private readonly duckdb: DuckDBConnection,
    private readonly sortedDuckDb: DuckDBConnection,
    readonly stop: () => Promise<void>,
  ) {}

  static async start(directory: string): Promise<Baselines> {
    const engine = await startEngine({
      directory: join(directory, "clickhouse"),
      memoryBytes: MEMORY_BYTES,
    });
    const shard = new Shard(new URL(engine.url));
    await shard.run(sql`CREATE DATABASE IF NOT EXISTS baseline ENGINE = Atomic`);
    await shard.run(sql`CREATE DATABASE IF NOT EXISTS sorted ENGINE = Atomic`);
    const instance = await DuckDBInstance.create(join(directory, "users.duckdb"), {
      memory_limit: `${MEMORY_BYTES}B`,
    });
    const [plain, sorted] = [await instance.connect(), await instance.connect()];
    await sorted.run("CREATE SCHEMA IF NOT EXISTS sorted; USE sorted");
    return new Baselines(directory, shard, plain, sorted, () => shard.close().then(engine.stop));
  }

  async hasClickHouseTable(name: string, database = "baseline"): Promise<boolean> {
    const exists = sql`EXISTS TABLE ${raw(database)}.${raw(name)}`;
    return (await this.clickhouse.row<{ result: number }>(exists)).result === 1;
  }

  async prepareClickHouseLoad({ name, columns }: ClickHouseTable): Promise<void> {
    await this.clickhouse.run(sql`DROP TABLE IF EXISTS baseline.${raw(name)} SYNC`);
    await this.clickhouse.run(sql`DROP TABLE IF EXISTS baseline.loading SYNC`);
    await this.clickhouse.run(
      sql`CREATE TABLE baseline.loading (${raw(columns)}) ENGINE = MergeTree ORDER BY ()`,
    );
    // Merges would take a core from the load, and later from whatever is timed next.
    await this.clickhouse.run(sql`SYSTEM STOP MERGES baseline.loading`);
  }

  /** The engine reads the file itself, on all cores, and does not flush it to disk. */
  async loadClickHouse({ name, columns }: ClickHouseTable, csv: string): Promise<void> {
    const lists = [...columns.matchAll(/(\w+) Array/g)].map(
      ([, list]) => `splitByChar('|', ${list}) AS ${list}`,
    );
    await this.clickhouse.run(sql`
      INSERT INTO baseline.loading SELECT * ${raw(lists.length > 0 ? `REPLACE (${lists.join(", ")})` : "")}
      FROM file(${csv}, CSVWithNames, ${columns.replace(/Array\(\w+\)/g, "String")})
      SETTINGS max_insert_threads = 2`);
    await this.clickhouse.run(sql`RENAME TABLE baseline.loading TO baseline.${raw(name)}`);
  }

  /** Writes out what the load left in the page cache, which would otherwise slow whatever is timed next. */
  async settle(): Promise<void> {
    await this.clickhouse.run(sql`SYSTEM SYNC FILE CACHE`);
  }

  /** Once ClickHouse has loaded the file, gives the other three contenders their copies, if they lack them. */
  async complete({ name, columns, duckDbColumns, sortKey }: WideTable, csv: string): Promise<void> {
    await this.clickhouse.run(sql`SYSTEM STOP MERGES baseline.${raw(name)}`);
    if (!(await this.hasClickHouseTable(name, "sorted"))) {
      await this.clickhouse.run(sql`
        CREATE OR REPLACE TABLE sorted.loading (${raw(columns)}) ENGINE = MergeTree ORDER BY (${raw(sortKey)})`);
      await this.clickhouse.run(
        sql`INSERT INTO sorted.loading SELECT * FROM baseline.${raw(name)}`,
      );
      await this.clickhouse.run(sql`OPTIMIZE TABLE sorted.loading FINAL`);
      await this.clickhouse.run(sql`RENAME TABLE sorted.loading TO sorted.${raw(name)}`);
    }
    const tables = await this.duckdb.runAndReadAll(
      "SELECT 1 FROM duckdb_tables() WHERE schema_name = 'sorted' AND table_name = $name",
      { name },
    );
    if (tables.currentRowCount === 0) {
      await this.duckdb.run(
        `CREATE OR REPLACE TABLE ${name} AS
        SELECT ${duckDbColumns} FROM read_csv($csv, header = true, all_varchar = true)`,
        { csv },
      );
      await this.duckdb.run(`CREATE TABLE sorted.${name} AS FROM ${name} ORDER BY ${sortKey}`);
      await this.duckdb.run("CHECKPOINT");
    }
    await this.settle();
  }

  /**
   * Both get each user as a number. ClickHouse's table is sorted for a funnel and merged into one part.
   * DuckDB's is in the order of time, so that it passes over the days that a count leaves out.
   */
  async loadEvents(users: number): Promise<void> {
    if (!(await this.hasClickHouseTable("events"))) {
      await this.clickhouse.run(sql`
        CREATE OR REPLACE TABLE baseline.loading_events
          (person UInt32, time DateTime64(3, 'UTC'), event LowCardinality(String), page UInt16,
            amount Decimal32(2), coupon UInt8, product UInt16)
        ENGINE = MergeTree ORDER BY (event, person, time)`);
      await this.clickhouse.run(sql`
        INSERT INTO baseline.loading_events
        SELECT person, fromUnixTimestamp64Milli(toInt64(ms)), event, page, amount, coupon, product FROM (${raw(selectEvents(users))})`);
      await this.clickhouse.run(sql`OPTIMIZE TABLE baseline.loading_events FINAL`);
      await this.clickhouse.run(sql`RENAME TABLE baseline.loading_events TO baseline.events`);
    }
    const isLoaded = "SELECT 1 FROM duckdb_tables() WHERE table_name = 'events'";
    if ((await this.numbers("DuckDB", isLoaded)).length === 0) {
      const path = join(this.directory, "events.parquet");
      await this.clickhouse.read(raw(`${selectEvents(users)} FORMAT Parquet`), (bytes) =>
        pipeline(bytes, createWriteStream(path)),
      );
      await this.duckdb.run(
        `CREATE TABLE events AS
        SELECT person, epoch_ms(ms::BIGINT) AS time, event::ENUM('view', 'search', 'cart', 'buy') AS event, page
        FROM read_parquet($path) ORDER BY time`,
        { path },
      );
      await this.duckdb.run("CHECKPOINT");
      await rm(path);
    }
    await this.settle();
  }

  /** The statement's rows, as numbers. It names the tables without their schema. */
  async numbers(contender: Contender, statement: string): Promise<number[][]> {
    if (dialectOf(contender) === "ClickHouse") {
      const settings = { database: databaseOf(contender) };
      const rows = await this.clickhouse.rows<object>(raw(statement), { settings });
      return rows.map((row) => Object.values(row).map(Number));
    }
    const connection = contender === "DuckDB" ? this.duckdb : this.sortedDuckDb;
    return (await connection.runAndReadAll(statement)).getRows().map((row) => row.map(Number));
  }
}
