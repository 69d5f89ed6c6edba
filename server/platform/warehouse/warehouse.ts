import { sum } from "es-toolkit";
import type { Buckets } from "./buckets";
import { qualifyTables } from "./qualify";
import type { Shard, StatementOptions } from "./shard";
import { identifier, type Sql, sql } from "./sql";

export interface Topology {
  readonly database: string;
  /** Unset for a single server. */
  readonly cluster: string | undefined;
  readonly shards: readonly [Shard, ...Shard[]];
  /** The first shard, reached as the account that runs user SQL. */
  readonly restricted?: Shard | undefined;
}

/**
 * The one way to ClickHouse. Data keyed by user code is spread over the shards by bucket.
 * The first shard also holds what has no bucket (tag values, files being imported) and merges results.
 */
export class Warehouse {
  constructor(
    private readonly topology: Topology,
    readonly buckets: Buckets,
  ) {}

  get home(): Shard {
    return this.topology.shards[0];
  }

  /** The database that holds Corral's own tables. */
  get database(): string {
    return this.topology.database;
  }

  /** The database of the views that user SQL may read. */
  get viewDatabase(): string {
    return `${this.database}_query`;
  }

  get restricted(): Shard | undefined {
    return this.topology.restricted;
  }

  get shards(): readonly Shard[] {
    return this.topology.shards;
  }

  async runOnEveryShard(statement: Sql, options?: StatementOptions): Promise<void> {
    await this.rowsOfEveryShard(statement, options);
  }

  /** Fails if any shard fails, so a missing shard is never a smaller answer. */
  async rowsOfEveryShard<Row>(statement: Sql, options?: StatementOptions): Promise<Row[]> {
    const answers = await Promise.all(
      this.shards.map((shard) => shard.rows<Row>(statement, options)),
    );
    return answers.flat();
  }

  /** The rows that all shards have together. `from` is what follows FROM, and may end in a WHERE. */
  async countOnEveryShard(from: Sql, options?: StatementOptions): Promise<number> {
    return sum(await Promise.all(this.shards.map((shard) => shard.countRows(from, options))));
  }

  /** Appends what `select` gives on the first shard to the table on each of the others. */
  async copyToOtherShards(table: Sql, select: Sql, options?: StatementOptions): Promise<void> {
    for (const shard of this.shards.slice(1)) {
      await this.home.read(
        sql`${select} FORMAT RowBinary`,
        (bytes) => shard.write(sql`INSERT INTO ${table} FORMAT RowBinary`, bytes, options),
        options,
      );
    }
  }

  /** A table's name with its database, for a statement that one shard passes to another. */
  local(table: Sql): Sql {
    return sql`${this.databaseName}.${table}`;
  }

  /** For a FROM clause on the first shard: the rows that `select` gives on each shard, subqueries and all. */
  gathered(select: Sql): Sql {
    // The subquery keeps the rest of the statement on the first shard, beside the tables that only it fills.
    return this.topology.cluster === undefined
      ? sql`(${select})`
      : sql`(SELECT * FROM ${this.distributed(select)})`;
  }

  /**
   * As `gathered`, but each shard also runs the statement around it, which must therefore name no other table. On
   * those shards the current database is not Corral's, so the tables in `select` get its name in front.
   */
  distributed(select: Sql): Sql {
    const { cluster } = this.topology;
    return cluster === undefined
      ? sql`(${select})`
      : sql`cluster(${cluster}, view(${qualifyTables(select, this.databaseName)}))`;
  }

  /** For a FROM clause on the first shard: a table's rows from all shards. Join it only from a subquery. */
  whole(table: Sql): Sql {
    const { cluster } = this.topology;
    return cluster === undefined ? table : sql`cluster(${cluster}, ${this.local(table)})`;
  }

  /** For INSERT INTO on the first shard: each row goes to the shard that holds its `code`. */
  spread(table: Sql): Sql {
    const { cluster } = this.topology;
    return cluster === undefined
      ? table
      : sql`FUNCTION cluster(${cluster}, ${this.local(table)}, ${this.buckets.shardOfCode})`;
  }

  private get databaseName(): Sql {
    return identifier(this.database);
  }
}
