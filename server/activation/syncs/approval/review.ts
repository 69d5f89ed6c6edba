// What an approver is shown, and who may approve it.

import { isDeepStrictEqual } from "node:util";
import { withRun } from "#engine/layers/run";
import { type Actor, requireScope } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import { isRuleHidden } from "#kernel/catalog/view";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { digest } from "#library/audiences/stamp";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError, isRefusal } from "#shared/errors";
import type { RuleContent } from "#shared/rule";
import type { Approval } from "#shared/syncs";
import { approvedOf, definitionsOf } from "../../deliveries/approved";
import { requireDelivery } from "../../deliveries/read";
import { findPending, type Pending, summarise } from "./pending";

type Differences = Pick<Approval, "audiences" | "tags" | "shaping">;
type Version = Approval["audiences"][number]["after"];

export interface Review extends Pending, Differences {
  readonly stamp: string;
}

async function readVersion(db: Transaction, audienceId: string, number: number): Promise<Version> {
  const { rule, count } = await db.audienceVersion.findUniqueOrThrow({
    where: { audienceId_number: { audienceId, number } },
  });
  return { version: number, rule: rule as RuleContent | null, count: Number(count) };
}

/** Of all that is behind the delivery now, what was not so when it was approved. */
async function findDifferences(
  db: Transaction,
  catalog: Catalog,
  pending: Pending,
): Promise<Differences> {
  const { whole } = catalog;
  const earlier = approvedOf(pending.delivery);
  const current = definitionsOf(whole, pending.delivery);
  const audiences: Differences["audiences"] = [];
  for (const [id, version] of Object.entries(current.audiences)) {
    const wasBehind = earlier?.audiences[id] !== undefined;
    const then = pending.approved.catalog.requireAudience(id);
    if (wasBehind && then.version === version) continue;
    audiences.push({
      id,
      name: then.name,
      before: wasBehind ? await readVersion(db, id, then.version) : null,
      after: await readVersion(db, id, version),
    });
  }
  const tags = whole.tags.flatMap(({ id, key }) => {
    const [before = null, after = null] = [earlier?.tags[id], current.tags[id]];
    return after && !isDeepStrictEqual(toJson(before), toJson(after)) ? { key, before, after } : [];
  });
  const before = earlier?.shaping ?? { limit: null, excludeDays: null };
  const shaping = isDeepStrictEqual(before, current.shaping)
    ? null
    : { before: earlier && before, after: current.shaping };
  return { audiences, tags, shaping };
}

export async function requireReview(
  db: Transaction,
  actor: Actor,
  catalog: Catalog,
  reference: string,
): Promise<Review> {
  const { id } = await requireDelivery(db, catalog, reference);
  const [pending] = await findPending(db, catalog, id);
  if (!pending) throw new CorralError("approval.nothingWaits");
  const differences = await findDifferences(db, catalog, pending);
  const earlierRules = [
    ...differences.audiences.map(({ before }) => before?.rule ?? null),
    ...differences.tags.flatMap(({ before }) => before?.values.map(({ rule }) => rule) ?? []),
  ];
  if (earlierRules.some((rule) => isRuleHidden(catalog, rule)))
    requireScope(actor, "tags:restricted");
  const newIds = pending.syncs.flatMap((sync) => (sync.isApproved ? [] : sync.id));
  return {
    ...pending,
    ...differences,
    stamp: digest([definitionsOf(catalog, pending.delivery), newIds]),
  };
}

/** The accounts that made a waiting sync, or an edit since that or the last approval, themselves or by a key. */
async function findAuthors(db: Transaction, review: Review): Promise<(string | null)[]> {
  const { delivery, syncs, audiences, tags, shaping } = review;
  const makers = syncs.flatMap(({ isApproved, creatorId }) => (isApproved ? [] : creatorId));
  const since =
    approvedOf(delivery)?.at ??
    new Date(Math.min(Date.now(), ...syncs.map(({ createdAt }) => createdAt.getTime())));
  const entries = await db.auditEntry.findMany({
    where: {
      createdAt: { gte: since },
      OR: [
        {
          action: { in: ["audience.create", "audience.update", "audience.restore"] },
          subjectId: { in: audiences.map(({ id }) => id) },
        },
        {
          action: { in: ["tag.create", "tag.redefine"] },
          subjectId: { in: tags.map(({ key }) => key) },
        },
        ...(shaping ? [{ action: "delivery.update", subjectId: delivery.id }] : []),
      ],
    },
    select: { actorId: true },
  });
  const actorIds = entries.map(({ actorId }) => actorId);
  const keys = await db.apiKey.findMany({ where: { id: { in: actorIds } } });
  return [...makers, ...actorIds, ...keys.map(({ accountId }) => accountId)];
}

export async function findRefusal(
  db: Transaction,
  { accountId, scopes }: Actor,
  review: Review,
): Promise<CorralError | undefined> {
  if (!scopes.includes("syncs:approve"))
    return new CorralError("auth.missingScope", { scope: "syncs:approve" });
  if (accountId === undefined) return new CorralError("approval.needsAccount");
  const authors = await findAuthors(db, review);
  return authors.includes(accountId) ? new CorralError("approval.ownWork") : undefined;
}

/** Both versions are counted on the current data, so the difference is the edit's alone. */
function countBoth(
  stores: Stores,
  { delivery, approved }: Review,
  signal?: AbortSignal,
): Promise<Approval["counts"]> {
  const { audienceId } = delivery;
  return withRun(unattended(stores, signal), async (run) => {
    const after = await run.plan(run.catalog.requireAudience(audienceId).rule);
    let before = run.sets.nobody;
    if (delivery.approved !== null) {
      const earlier = run.quietly(approved.catalog);
      const members = await earlier.plan(approved.catalog.requireAudience(audienceId).rule);
      before = run.sets.stored(await earlier.store("scratch", members));
    }
    const [was = 0, is = 0, stayed = 0] = await run.count(
      before,
      after,
      run.sets.and([before, after]),
    );
    return { joined: is - stayed, left: was - stayed, stayed };
  }).catch((error: unknown) => (isRefusal(error) ? null : Promise.reject(error)));
}

export async function readApproval(
  stores: Stores,
  actor: Actor,
  reference: string,
  signal?: AbortSignal,
): Promise<Approval> {
  const catalog = await stores.catalog.read();
  const review = await requireReview(stores.db, actor, catalog, reference);
  const { stamp, audiences, tags, shaping } = review;
  return {
    ...summarise(catalog, review),
    stamp,
    audiences,
    tags,
    shaping,
    counts: await countBoth(stores, review, signal),
    refusal: (await findRefusal(stores.db, actor, review))?.notice ?? null,
  };
}
