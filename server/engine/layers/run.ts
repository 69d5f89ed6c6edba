import { type AllocationPurpose, type Draft, withDrafts } from "../../kernel/allocations/draft";
import type { Catalog, StoredSet } from "../../kernel/catalog/catalog";
import type { JobContext } from "../../kernel/jobs/define";
import type { Stores } from "../../kernel/stores";
import { type DraftFiles, withDraftFiles } from "../../kernel/uploads/loose";
import type { Transaction } from "../../platform/db/types";
import type { StatementOptions } from "../../platform/warehouse/shard";
import { type Sql, sql } from "../../platform/warehouse/sql";
import type { RuleContent } from "../../shared/rule";
import { countSets } from "../counts/count";
import { measureSet, storeSet } from "../counts/evaluate";
import { planRules } from "../counts/plan";
import { SetBuilder, type SetNode } from "../rules/sets";
import { Workbench } from "./workbench";

export type RunContext = Pick<JobContext, "stores" | "signal" | "progress">;

/** For work that is no job, and so has no progress to show. */
export function unattended(stores: Stores, signal = new AbortController().signal): RunContext {
  return { stores, signal, progress(): void {} };
}

/** Thrown at the commit by a run whose ground has shifted. It starts again. */
export class Overtaken extends Error {}

/** One attempt to make sets and files from one catalog. Whatever it does not commit is removed. */
export class Run {
  readonly stores: Stores;
  readonly signal: AbortSignal;
  readonly progress: JobContext["progress"];
  readonly options: StatementOptions;
  readonly sets: SetBuilder;

  constructor(
    { stores, signal, progress }: RunContext,
    /** With restricted tags, which a consent rule may use. Access is checked before a run. */
    readonly catalog: Catalog,
    readonly draft: Draft,
    readonly files: DraftFiles,
  ) {
    [this.stores, this.signal, this.progress] = [stores, signal, progress];
    this.options = { signal };
    this.sets = new SetBuilder(catalog.workspace.everyone);
  }

  async bench(purpose: AllocationPurpose): Promise<Workbench> {
    return new Workbench(
      this.stores,
      this.catalog,
      await this.draft(purpose),
      this.signal,
      this.progress,
    );
  }

  async plan({ root }: RuleContent): Promise<SetNode> {
    return (await planRules(this.stores, this.catalog, [root], this.options, this.sets)).toSet(
      root,
    );
  }

  count(...sets: SetNode[]): Promise<number[]> {
    return countSets(this.stores, this.catalog, this.sets.everyone, sets, this.signal);
  }

  async store(purpose: AllocationPurpose, set: SetNode): Promise<StoredSet> {
    const { codeEnd } = this.catalog.workspace;
    return storeSet(this.stores.warehouse, set, await this.draft(purpose), codeEnd, this.options);
  }

  /** Stores the `code` of each row that `from` has on each shard, as the version's own set. */
  async storeCodes(allocation: number, from: Sql): Promise<StoredSet> {
    const { warehouse } = this.stores;
    await warehouse.runOnEveryShard(
      sql`INSERT INTO bitmaps
        SELECT ${allocation}, 0, 0, 0, ${warehouse.buckets.ofCode} AS bucket, groupBitmapState(code)
        FROM ${from} GROUP BY bucket`,
      this.options,
    );
    return measureSet(warehouse, allocation, this.options);
  }

  /** Part of the commit. The lock makes an erasure wait until it can see what was made. */
  async requireNoNewErasure(transaction: Transaction): Promise<void> {
    const [row] = await transaction.$queryRaw<
      { erasures: number }[]
    >`SELECT erasures FROM "Workspace" FOR SHARE`;
    if (row?.erasures !== this.catalog.workspace.erasures) throw new Overtaken();
  }
}

export async function withRun<Result>(
  context: RunContext,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const { stores } = context;
  for (;;) {
    const { whole } = await stores.catalog.read();
    try {
      return await withDrafts(stores, (draft) =>
        withDraftFiles(stores, (files) => work(new Run(context, whole, draft, files))),
      );
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
      stores.catalog.invalidate();
    }
  }
}
