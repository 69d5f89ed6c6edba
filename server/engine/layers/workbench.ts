import type { AllocationPurpose } from "#kernel/allocations/draft";
import type { Catalog } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { scratchTable, UNMERGED } from "#platform/warehouse/schema";
import type { StatementOptions } from "#platform/warehouse/shard";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { Run, withRunOn } from "./run";

/** A run with one allocation to write under, and that allocation's scratch tables, which are on the first shard. */
export class Workbench extends Run {
  constructor(
    run: Run,
    readonly allocation: number,
  ) {
    super(run, run.catalog, run.draft, run.files);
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

  countRows(from: Sql): Promise<number> {
    return this.stores.warehouse.home.countRows(from, this.options);
  }

  hasRows(from: Sql): Promise<boolean> {
    return this.stores.warehouse.home.hasRows(from, this.options);
  }
}

/** Its allocation lasts as long as the run. */
export async function openWorkbench(run: Run, purpose: AllocationPurpose): Promise<Workbench> {
  return new Workbench(run, await run.draft(purpose));
}

export function withWorkbench<Result>(
  context: WriteContext,
  catalog: Catalog,
  purpose: AllocationPurpose,
  work: (bench: Workbench) => Promise<Result>,
): Promise<Result> {
  return withRunOn(context, catalog, async (run) => work(await openWorkbench(run, purpose)));
}

/** Waits for every step even if one fails, so that none is still writing while the allocation is removed. */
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
