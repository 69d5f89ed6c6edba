import type { Catalog } from "../../kernel/catalog/catalog";
import type { Stores } from "../../kernel/stores";
import { scratchTable, UNMERGED } from "../../platform/warehouse/schema";
import type { StatementOptions } from "../../platform/warehouse/shard";
import { raw, type Sql, sql } from "../../platform/warehouse/sql";
import type { Notice } from "../../shared/notices";

/** What the steps that write one version share. Its scratch tables are on the first shard. */
export class Workbench {
  readonly options: StatementOptions;

  constructor(
    readonly stores: Stores,
    readonly catalog: Catalog,
    readonly allocation: number,
    readonly signal: AbortSignal,
    readonly progress: (fraction: number, step: Notice) => void,
  ) {
    this.options = { signal };
  }

  with(settings: StatementOptions["settings"]): StatementOptions {
    return { signal: this.signal, settings };
  }

  table(name: string): Sql {
    return scratchTable(this.allocation, name);
  }

  async createTable(name: string, columns: Sql, orderBy: string): Promise<Sql> {
    await this.run(sql`
      CREATE TABLE ${this.table(name)} (${columns})
      ENGINE = MergeTree ORDER BY ${raw(orderBy)} SETTINGS ${UNMERGED}`);
    return this.table(name);
  }

  /** An empty table on every shard. */
  async createEverywhere(name: string, columns: Sql): Promise<Sql> {
    await this.stores.warehouse.runOnEveryShard(
      sql`CREATE TABLE ${this.table(name)} (${columns})
        ENGINE = MergeTree ORDER BY tuple() SETTINGS ${UNMERGED}`,
      this.options,
    );
    return this.table(name);
  }

  /** Gives the other shards the rows that the first one has in the table. */
  share(table: Sql): Promise<void> {
    return this.stores.warehouse.copyToOtherShards(
      table,
      sql`SELECT * FROM ${table}`,
      this.options,
    );
  }

  run(statement: Sql, settings?: StatementOptions["settings"]): Promise<void> {
    return this.stores.warehouse.home.run(statement, this.with(settings));
  }

  rows<Row>(statement: Sql): Promise<Row[]> {
    return this.stores.warehouse.home.rows(statement, this.options);
  }

  row<Row>(statement: Sql): Promise<Row> {
    return this.stores.warehouse.home.row(statement, this.options);
  }
}

/** Waits for every step even if one fails, so that none is still writing while the version is removed. */
export async function allOf(steps: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(steps);
  await Promise.all(steps);
}

/** Most statements here spend much of their time on one core, so two run side by side. */
export function inPairs(steps: readonly (() => Promise<unknown>)[]): Promise<void> {
  const waiting = [...steps];
  const work = async (): Promise<void> => {
    try {
      for (let step = waiting.shift(); step; step = waiting.shift()) await step();
    } finally {
      waiting.length = 0;
    }
  };
  return allOf([work(), work()]);
}
