// What happens unasked: the rule runs when identifiers have changed, and tags are combined again when their policy has.
import { hash } from "node:crypto";
import { z } from "zod";
import type { Catalog } from "#kernel/catalog/catalog";
import { loadCatalog } from "#kernel/catalog/load";
import { type WriteContext, withoutProgress } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { enqueueJob } from "#kernel/jobs/enqueue";
import { retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import type { IdentityRule } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { IDENTITY_TASK } from "#shared/identity";
import { findUnsettled } from "../publishing/parts/policies";
import { mergeUsers } from "./merge";
import { requireTypes } from "./plan-rule";
import { publishRegrouping } from "./publish";
import { readRule } from "./settings";

/** A run reads every identifier of its types, and tracking may change some every second. */
const REST_TIMES_DURATION = 5;

/** Combines again the tags whose policy has changed, such as by a new consent rule. It finishes no job. */
export function settleTags(context: WriteContext): Promise<void> {
  const { stores } = context;
  const own: WriteContext = {
    ...withoutProgress(context),
    finish: (work) => stores.db.$transaction(work),
  };
  return retryIfOvertaken(stores, async () => {
    const plannedOn = await loadCatalog(stores.db);
    if (findUnsettled(plannedOn).length === 0) return;
    await publishRegrouping(
      own,
      { plannedOn, name: "Users", quality: "skip" },
      async () => async () => {},
    );
  });
}

/** A digest of all that a run of the rule reads. A compaction keeps the revision of the newest layer. */
async function stampOf(db: Transaction, catalog: Catalog, rule: IdentityRule): Promise<string> {
  const { by, mostSharing, largestGroup } = rule;
  const typeIds = requireTypes(catalog, by).flatMap((type) =>
    catalog.loadedForms(type).map(({ id }) => id),
  );
  const summary = { _count: true, _max: { id: true } } as const;
  const state = [
    [by, mostSharing, largestGroup, catalog.workspace.erasures],
    await db.identifierLayer.aggregate({
      where: { typeId: { in: typeIds }, retiredAt: null },
      _max: { revision: true },
    }),
    await db.blockedValue.aggregate(summary),
    await db.differentUsers.aggregate(summary),
  ];
  return hash("sha256", JSON.stringify(state), "base64url");
}

export const tendIdentityJob = defineJob({
  kind: "merge-by-rule",
  lane: "bulk",
  scope: "users:merge",
  input: z.object({}),
  async run(context): Promise<unknown> {
    const { stores } = context;
    const startedAt = Date.now();
    await settleTags(context);
    const rule = await readRule(stores.db);
    if (rule.by.length === 0) return {};
    const stamp = await stampOf(stores.db, await stores.catalog.read(), rule);
    return mergeUsers(context, {
      by: rule.by,
      keepUndone: true,
      dryRun: false,
      automatic: (transaction) =>
        transaction.identityRule.updateMany({
          data: { stamp, ranAt: new Date(), tookMs: Date.now() - startedAt },
        }),
    });
  },
});

export async function identityTasks(stores: Stores, now: Date): Promise<TaskEntry[]> {
  const { db } = stores;
  const catalog = await stores.catalog.read();
  const rule = await db.identityRule.findFirst();
  if (!rule?.by.length && !catalog.workspace.everyone.merged) return [];
  async function hasChanged(): Promise<boolean> {
    if (findUnsettled(catalog).length > 0) return true;
    if (!rule?.by.length) return false;
    const restsUntil = (rule.ranAt?.getTime() ?? 0) + REST_TIMES_DURATION * rule.tookMs;
    return now.getTime() >= restsUntil && (await stampOf(db, catalog, rule)) !== rule.stamp;
  }
  return [
    {
      ...IDENTITY_TASK,
      cron: null,
      paused: false,
      scheduledAt: new Date(0),
      succeededAt: rule?.ranAt ?? null,
      windows: "latest",
      hasChanged,
      async enqueue(transaction, actor) {
        // The task's runs and the merges keep the history, so of these jobs only the latest stays in the list.
        await transaction.job.deleteMany({
          where: { kind: tendIdentityJob.kind, state: "succeeded" },
        });
        return enqueueJob(transaction, actor, tendIdentityJob, {}, rule?.by.join(", ") || "Users");
      },
    },
  ];
}
