import type { Actor } from "#kernel/actor/actor";
import { type AllocationPurpose, type Draft, withDrafts } from "#kernel/allocations/draft";
import type { Catalog, StoredSet } from "#kernel/catalog/catalog";
import { type WriteContext, withoutProgress } from "#kernel/jobs/context";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { type DraftFiles, withDraftFiles } from "#kernel/uploads/loose";
import type { Transaction } from "#platform/db/types";
import type { StatementOptions } from "#platform/warehouse/shard";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { RuleContent } from "#shared/rule";
import { countOnShards } from "../counts/count";
import { storeSet } from "../counts/evaluate";
import { planRules } from "../counts/plan";
import { SetBuilder, type SetNode } from "../rules/sets";
import { measureSet } from "../rules/stored-sets";
import { readKept } from "../searches/kept";

/** A write context that holds one catalog. Whatever it allocates or writes and does not commit is removed. */
export class Run implements WriteContext {
  readonly stores: Stores;
  readonly actor: Actor;
  readonly jobId: string | null;
  readonly signal: AbortSignal;
  readonly progress: WriteContext["progress"];
  readonly finish: WriteContext["finish"];
  readonly options: StatementOptions;
  readonly sets: SetBuilder;
  /** All its rules are read at this moment, however long it takes. */
  readonly now = new Date();

  constructor(
    context: WriteContext,
    readonly catalog: Catalog,
    readonly draft: Draft,
    readonly files: DraftFiles,
  ) {
    this.stores = context.stores;
    this.actor = context.actor;
    this.jobId = context.jobId;
    this.signal = context.signal;
    this.progress = context.progress;
    this.finish = context.finish;
    this.options = { signal: context.signal };
    this.sets = new SetBuilder(catalog.workspace.everyone);
  }

  /** The same run for a step that reports no progress of its own, perhaps on a newer catalog. */
  quietly(catalog = this.catalog): Run {
    return new Run(withoutProgress(this), catalog, this.draft, this.files);
  }

  async plan({ root }: RuleContent): Promise<SetNode> {
    const { stores, catalog, options, sets, now } = this;
    return (await planRules(stores, catalog, [root], options, sets, now)).toSet(root);
  }

  /** The users who are in a stored list, snapshot or arm as things are now. */
  kept(set: StoredSet | null | undefined): Promise<SetNode> {
    return readKept(this, set);
  }

  count(...sets: SetNode[]): Promise<number[]> {
    return countOnShards(this.stores, this.catalog, this.sets.everyone, sets, this.signal);
  }

  async store(purpose: AllocationPurpose, set: SetNode): Promise<StoredSet> {
    const { codeEnd } = this.catalog.workspace;
    return storeSet(this.stores.warehouse, set, await this.draft(purpose), codeEnd, this.options);
  }

  /** Stores the `code` of each row that `from` has on each shard, as the allocation's own set. */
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

  /** Fails if other than the expected number of users were written. If an erasure explains it, the run starts again. */
  async requireComplete(found: number, expected: number): Promise<void> {
    if (found === expected) return;
    await this.requireNoNewErasure(this.stores.db);
    throw new CorralError("warehouse.incomplete", { found, expected });
  }
}

/** One attempt, on the given catalog. */
export function withRunOn<Result>(
  context: WriteContext,
  catalog: Catalog,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const { stores } = context;
  return withDrafts(stores, (draft) =>
    withDraftFiles(stores, (files) => work(new Run(context, catalog, draft, files))),
  );
}

/**
 * Works on the current catalog, and again on a newer one if it is overtaken. That catalog has the
 * restricted tags, which a consent rule may use, so check the actor's access first.
 */
export function withRun<Result>(
  context: WriteContext,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const { stores } = context;
  return retryIfOvertaken(stores, async () =>
    withRunOn(context, (await stores.catalog.read()).whole, work),
  );
}
