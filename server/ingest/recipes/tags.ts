// The job, the task and the records that the tags of each kind of recipe have.
import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { defineJob, type JobDefinition } from "#kernel/jobs/define";
import { commitJobs, enqueueJob } from "#kernel/jobs/enqueue";
import { retryIfOvertaken } from "#kernel/jobs/overtaken";
import { withLastJob } from "#kernel/jobs/read";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import { insertDefinedTag } from "#library/tags/derived";
import type { Recipe as RecipeRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { RecipeState, TagNaming } from "#shared/recipes";
import type { TagKind } from "#shared/tags";
import { nodeId } from "#shared/tasks";
import type { RecipeKind } from "./recipe";
import { refresh, stampOf } from "./refresh";

/** `key` lets the job be hidden from those who may not see a restricted tag. */
const jobInputSchema = z.object({ tagId: z.int(), key: z.string() });
const BUSY = ["queued", "running"];

/** Tracking changes inputs all the time, so a refresh is followed by a rest that is longer than it was. */
const REST = { leastMs: 30_000, timesDuration: 5 };

function isResting({ readAt, refreshedAt }: RecipeRow, now: Date): boolean {
  if (!readAt || !refreshedAt) return false;
  const duration = refreshedAt.getTime() - readAt.getTime();
  const rest = Math.max(REST.leastMs, REST.timesDuration * duration);
  return now.getTime() < refreshedAt.getTime() + rest;
}

interface Shape {
  readonly kind: TagKind;
  readonly multiple?: boolean;
  readonly inputIds?: number[];
  /** The `source.name`. */
  readonly origin: string;
}

type Described<Definition> = RecipeState & { definition: Definition };

export class RecipeTags<Definition extends object> {
  readonly job: JobDefinition<typeof jobInputSchema>;

  constructor(private readonly kind: RecipeKind<Definition>) {
    this.job = defineJob({
      kind: `refresh-${kind.source}-tag`,
      lane: "refresh",
      scope: "tags:write",
      input: jobInputSchema,
      run: (context, { tagId }) =>
        retryIfOvertaken(context.stores, () => refresh(kind, context, tagId)),
    });
  }

  /** Part of a transaction of `changeTags`. It adds the tag, and queues its first refresh. */
  async insert(
    transaction: Transaction,
    actor: Actor,
    catalog: Catalog,
    naming: TagNaming,
    { origin, ...shape }: Shape,
    definition: Definition,
  ): Promise<{ jobId: string }> {
    const source = { type: this.kind.source, name: origin };
    const columns = { ...shape, source, loadedAt: new Date() };
    const tag = await insertDefinedTag(transaction, actor, catalog, naming, columns, {
      definition,
    });
    await transaction.recipe.create({ data: { tagId: tag.id, definition: toJson(definition) } });
    return this.enqueue(transaction, actor, tag);
  }

  async require(db: Transaction, { id, key, source }: CatalogTag): Promise<RecipeRow> {
    const isOwn = source.type === this.kind.source;
    const row = isOwn && (await db.recipe.findUnique({ where: { tagId: id } }));
    if (!row) throw new CorralError("recipe.notFound", { tag: key, source: this.kind.source });
    return row;
  }

  /** Joins a refresh that is still waiting, since that one will see the same inputs. */
  async enqueue(
    transaction: Transaction,
    actor: Actor,
    { id: tagId, key }: Pick<CatalogTag, "id" | "key">,
  ): Promise<{ jobId: string }> {
    const { jobId } = await transaction.recipe.findUniqueOrThrow({ where: { tagId } });
    if (jobId && (await transaction.job.count({ where: { id: jobId, state: "queued" } }))) {
      return { jobId };
    }
    const job = await enqueueJob(transaction, actor, this.job, { tagId, key }, key);
    await transaction.recipe.update({ where: { tagId }, data: job });
    return job;
  }

  async startRefresh(stores: Stores, actor: Actor, key: string): Promise<{ jobId: string }> {
    const tag = (await stores.catalog.read()).requireTag(key);
    return commitJobs(stores, async (transaction) => {
      await this.require(transaction, tag);
      return this.enqueue(transaction, actor, tag);
    });
  }

  async refreshIfBehind(context: WriteContext, tagId: number): Promise<void> {
    const { stores } = context;
    const row = await stores.db.recipe.findUnique({ where: { tagId } });
    if (!row) return;
    const stamp = await stampOf(this.kind, stores, await stores.catalog.read(), row, new Date());
    if (stamp !== row.stamp) await refresh(this.kind, context, tagId);
  }

  async read(stores: Stores, key: string): Promise<Described<Definition>> {
    const { db } = stores;
    const catalog = await stores.catalog.read();
    const tag = catalog.requireTag(key);
    const row = await withLastJob(db, (transaction) => this.require(transaction, tag));
    return {
      key: tag.key,
      name: tag.name,
      definition: this.kind.schema.parse(row.definition),
      refreshedAt: row.refreshedAt?.toISOString() ?? null,
      isBehind: (await stampOf(this.kind, stores, catalog, row, new Date())) !== row.stamp,
      job: row.job,
    };
  }

  async list(stores: Stores): Promise<Described<Definition>[]> {
    const tags = this.ownTags(await stores.catalog.read());
    return Promise.all(tags.map(({ key }) => this.read(stores, key)));
  }

  readonly tasks = async (stores: Stores, now: Date): Promise<TaskEntry[]> => {
    const catalog = await stores.catalog.read();
    const tags = this.ownTags(catalog);
    if (tags.length === 0) return [];
    const rows = await stores.db.recipe.findMany({ orderBy: { tagId: "asc" } });
    const busy = await stores.db.job.findMany({
      where: { kind: this.job.kind, state: { in: BUSY } },
      select: { id: true },
    });
    return rows.flatMap((row) => {
      const tag = tags.find(({ id }) => id === row.tagId);
      const isRunning = busy.some(({ id }) => id === row.jobId);
      const readStamp = (): Promise<string> => stampOf(this.kind, stores, catalog, row, now);
      return tag ? this.toEntry(tag, row, isRunning, readStamp, now) : [];
    });
  };

  private ownTags({ tags }: Catalog): CatalogTag[] {
    return tags.filter(({ source }) => source.type === this.kind.source);
  }

  private toEntry(
    tag: CatalogTag,
    row: RecipeRow,
    isRunning: boolean,
    readStamp: () => Promise<string>,
    now: Date,
  ): TaskEntry {
    // A refresh that failed or was given up is not started again by the very change that started it.
    const isBehind = async (): Promise<boolean> =>
      (await readStamp()) !== (row.triedStamp ?? row.stamp);
    let triedStamp: string | undefined;
    return {
      id: nodeId("tag", tag.id),
      kind: "tag",
      name: tag.name,
      cron: null,
      paused: false,
      scheduledAt: row.createdAt,
      windows: "latest",
      succeededAt: row.refreshedAt,
      isRunning,
      follows: { readAt: row.readAt, isBehind },
      hasChanged: async () => !isRunning && !isResting(row, now) && isBehind(),
      async prepare() {
        triedStamp = await readStamp();
        return undefined;
      },
      enqueue: async (transaction, actor) => {
        // The task's runs keep the history, so of the scheduler's jobs only the latest stays in the list.
        await transaction.job.deleteMany({
          where: {
            id: row.jobId ?? "",
            state: "succeeded",
            actor: { path: ["kind"], equals: "system" },
          },
        });
        await transaction.recipe.update({ where: { tagId: tag.id }, data: { triedStamp } });
        return this.enqueue(transaction, actor, tag);
      },
    };
  }
}
