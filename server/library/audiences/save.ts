import { countSets } from "#engine/counts/count";
import { countRule } from "#engine/counts/count-rules";
import { checkRule } from "#engine/rules/check";
import { SetBuilder } from "#engine/rules/sets";
import { readKept } from "#engine/searches/kept";
import type { Actor } from "#kernel/actor/actor";
import { changeCatalog } from "#kernel/catalog/change";
import type { Stores } from "#kernel/stores";
import { type DeliveryEffect, ruleOfAudience, type SavedAudience } from "#shared/audiences";
import type { Drawing } from "#shared/graph/drawing";
import type { Notice } from "#shared/notices";
import type { RuleContent } from "#shared/rule";
import { foreseeEffects } from "./delivery-effects";
import { findTarget, type NewVersion, type Target, writeVersion } from "./write-version";

export interface AudienceDraft extends Target {
  rule: RuleContent;
  drawing?: Drawing;
}

type UncountedVersion = Omit<NewVersion, "count" | "countedOn">;

/** Counts before the transaction, which would otherwise hold up every other change meanwhile. */
export async function countVersion(
  stores: Stores,
  draft: UncountedVersion,
): Promise<NewVersion & { warnings: Notice[] }> {
  const countedOn = await stores.catalog.read();
  const { existing } = findTarget(countedOn, draft);
  const { content } = draft;
  if ("members" in content) {
    const sets = new SetBuilder(countedOn.workspace.everyone);
    const members = await readKept(
      { stores, catalog: countedOn, sets, options: {} },
      content.members,
    );
    const [count = 0] = await countSets(stores, countedOn, sets.everyone, [members]);
    return { ...draft, countedOn, count, warnings: [] };
  }
  const rule = checkRule(countedOn, content.rule, { savingAudienceId: existing?.id });
  const { count, warnings } = await countRule(stores, rule);
  return { ...draft, countedOn, count, warnings };
}

/** What saving the draft would do to the deliveries that its audience feeds. */
export async function foreseeVersion(
  stores: Stores,
  draft: Target & Pick<NewVersion, "content">,
): Promise<DeliveryEffect[]> {
  const catalog = await stores.catalog.read();
  const { existing } = findTarget(catalog, draft);
  if (!existing) return [];
  const { content } = draft;
  const changes =
    "members" in content
      ? { rule: ruleOfAudience(existing.id), members: content.members }
      : { rule: checkRule(catalog, content.rule, { savingAudienceId: existing.id }) };
  return foreseeEffects(stores, catalog, [{ ...existing, members: undefined, ...changes }]);
}

export async function saveVersion(
  stores: Stores,
  actor: Actor,
  draft: UncountedVersion,
): Promise<SavedAudience> {
  const counted = await countVersion(stores, draft);
  const deliveries = await foreseeVersion(stores, draft);
  const saved = await changeCatalog(stores, (transaction) =>
    writeVersion(transaction, actor, counted),
  );
  return { ...saved, count: counted.count, warnings: counted.warnings, deliveries };
}

export function saveAudience(
  stores: Stores,
  actor: Actor,
  { rule, drawing, ...target }: AudienceDraft,
): Promise<SavedAudience> {
  return saveVersion(stores, actor, { ...target, content: { rule, drawing }, isDrawnInView: true });
}
