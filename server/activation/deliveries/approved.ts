// A delivery that feeds a destination which needs approval runs by the definitions that were approved, on today's data.

import { isDeepStrictEqual } from "node:util";
import type { Actor } from "#kernel/actor/actor";
import { Catalog, type CatalogAudience, storedSetOf } from "#kernel/catalog/catalog";
import { entriesBehind, isTag, reach } from "#kernel/catalog/uses";
import { graphOfCatalog } from "#library/lineage/load";
import type { Delivery as DeliveryRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { type Approved, approvedSchema } from "#shared/approved";
import { ruleOfAudience } from "#shared/audiences";
import type { RuleContent } from "#shared/rule";
import { nodeId } from "#shared/tasks";

export type Definitions = Omit<Approved, "uses" | "at" | "by">;

type Defined = Pick<DeliveryRow, "audienceId" | "limit" | "excludeDays" | "approved">;

export function approvedOf({ approved }: Pick<DeliveryRow, "approved">): Approved | null {
  return approvedSchema.nullable().parse(approved);
}

/** All that a person can edit to change whom the delivery takes, as it is now. */
export function definitionsOf(catalog: Catalog, delivery: Defined): Definitions {
  const definitions: Definitions = {
    audiences: {},
    tags: {},
    shaping: { limit: delivery.limit, excludeDays: delivery.excludeDays },
  };
  for (const entry of entriesBehind(catalog.whole, [ruleOfAudience(delivery.audienceId)])) {
    if (!isTag(entry)) definitions.audiences[entry.id] = entry.version;
    else if (entry.definition) definitions.tags[entry.id] = entry.definition;
  }
  return definitions;
}

/** The audiences whose rule or members are no longer those that were approved, as they were then. */
async function findEdited(
  db: Transaction,
  catalog: Catalog,
  { audiences }: Approved,
): Promise<CatalogAudience[]> {
  const edited: CatalogAudience[] = [];
  for (const [audienceId, number] of Object.entries(audiences)) {
    const current = catalog.findAudience(audienceId);
    if (!current || current.version === number) continue;
    const { rule, members } = await db.audienceVersion.findUniqueOrThrow({
      where: { audienceId_number: { audienceId, number } },
      include: { members: true },
    });
    const isSame = members
      ? members.id === current.members?.allocation
      : isDeepStrictEqual(rule, toJson(current.rule));
    if (isSame) continue;
    edited.push({
      ...current,
      version: number,
      rule: members ? ruleOfAudience(audienceId) : (rule as unknown as RuleContent),
      members: members ? storedSetOf(members) : undefined,
    });
  }
  return edited;
}

export interface AsApproved {
  /** For evaluating the delivery's audience, and nothing else. It is the given one unless something was edited. */
  readonly catalog: Catalog;
  readonly shaping: Definitions["shaping"];
  readonly isOutdated: boolean;
}

export async function asApproved(
  db: Transaction,
  { whole: catalog }: Catalog,
  delivery: Defined,
): Promise<AsApproved> {
  const { limit, excludeDays } = delivery;
  const approved = approvedOf(delivery);
  if (!approved) return { catalog, shaping: { limit, excludeDays }, isOutdated: false };

  const { shaping } = approved;
  const edited = await findEdited(db, catalog, approved);
  const tags = catalog.tags.map((tag) => {
    const definition = approved.tags[tag.id];
    const isSame = !definition || isDeepStrictEqual(toJson(definition), toJson(tag.definition));
    return isSame ? tag : { ...tag, definition };
  });
  if (edited.length === 0 && tags.every((tag, index) => tag === catalog.tags[index]))
    return { catalog, shaping, isOutdated: !isDeepStrictEqual(shaping, { limit, excludeDays }) };
  const audiences = catalog.audiences.map((own) => edited.find(({ id }) => id === own.id) ?? own);
  const { workspace, identifierTypes, secrets } = catalog;
  const earlier = new Catalog(workspace, tags, identifierTypes, audiences, secrets);
  return { catalog: earlier, shaping, isOutdated: true };
}

/** Raising the revision makes a run that is under way start again. */
export async function storeApproved(
  transaction: Transaction,
  catalog: Catalog,
  delivery: DeliveryRow,
  approver: Actor | null,
): Promise<void> {
  const at = new Date().toISOString();
  const graph = graphOfCatalog(catalog.whole);
  const audience = nodeId("audience", delivery.audienceId);
  const uses = [...reach([audience], (id) => graph.inputsOf(id))];
  const approved = approver && { ...definitionsOf(catalog, delivery), uses, at, by: approver.name };
  await transaction.delivery.update({
    where: { id: delivery.id },
    data: { approved: toJson(approved), revision: { increment: 1 } },
  });
}

/**
 * For after a sync has gone, or a destination has begun or ceased to need approval. What is being sent at the
 * beginning counts as approved by the actor.
 */
export async function settleApproval(
  transaction: Transaction,
  catalog: Catalog,
  deliveryId: string,
  actor: Actor,
): Promise<void> {
  const delivery = await transaction.delivery.findUniqueOrThrow({ where: { id: deliveryId } });
  const guarded = await transaction.sync.count({
    where: { output: { deliveryId }, isApproved: true, destination: { needsApproval: true } },
  });
  if (guarded > 0 === (delivery.approved !== null)) return;
  await storeApproved(transaction, catalog, delivery, guarded > 0 ? actor : null);
}
