import type { Actor } from "../auth/actor";
import { changeCatalog } from "../catalog/change";
import { estimateRule } from "../estimates/estimate";
import { checkRule } from "../rules/check";
import { SetBuilder } from "../rules/sets";
import type { SavedAudience } from "../shared/audiences";
import type { Drawing } from "../shared/graph/drawing";
import type { Notice } from "../shared/notices";
import type { RuleContent } from "../shared/rule";
import type { Stores } from "../stores";
import { countSets } from "./count";
import { findTarget, type NewVersion, type Target, writeVersion } from "./write-version";

export interface AudienceDraft extends Target {
  rule: RuleContent;
  drawing?: Drawing;
}

type UncountedVersion = Omit<NewVersion, "count" | "countedOn">;

/** Comes before the transaction, which would otherwise hold up every other change meanwhile. */
export async function countVersion(
  stores: Stores,
  draft: UncountedVersion,
): Promise<NewVersion & { warnings: Notice[] }> {
  const countedOn = await stores.catalog.read();
  const { existing } = findTarget(countedOn, draft);
  const { content } = draft;
  if ("members" in content) {
    const sets = new SetBuilder(countedOn.workspace.everyone);
    const [count = 0] = await countSets(stores, countedOn, sets.everyone, [
      sets.kept(content.members),
    ]);
    return { ...draft, countedOn, count, warnings: [] };
  }
  const rule = checkRule(countedOn, content.rule, { savingAudienceId: existing?.id });
  const { count, warnings } = await estimateRule(stores, rule);
  return { ...draft, countedOn, count, warnings };
}

export async function saveVersion(
  stores: Stores,
  actor: Actor,
  draft: UncountedVersion,
): Promise<SavedAudience> {
  const counted = await countVersion(stores, draft);
  const saved = await changeCatalog(stores, (transaction) =>
    writeVersion(transaction, actor, counted),
  );
  return { ...saved, count: counted.count, warnings: counted.warnings };
}

export function saveAudience(
  stores: Stores,
  actor: Actor,
  { rule, drawing, ...target }: AudienceDraft,
): Promise<SavedAudience> {
  return saveVersion(stores, actor, { ...target, content: { rule, drawing } });
}
