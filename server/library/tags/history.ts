// Switches a tag's history on and off, and sets how long it is kept.
import { sumBy } from "es-toolkit";
import { tagsOfHistory } from "#engine/rules/conditions/as-of";
import { resolveRules } from "#engine/rules/resolve";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { dropHistory, editHistory } from "#kernel/catalog/days";
import { nameDependants } from "#kernel/catalog/dependants";
import { earliestDay } from "#kernel/catalog/history";
import { loadCatalog } from "#kernel/catalog/load";
import { rulesOf } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { CorralError, isCorralError } from "#shared/errors";
import { HISTORY_LIMITS, type HistoryEdit } from "#shared/history";
import { asOfOf, nodesOf, type RuleContent } from "#shared/rule";
import { today } from "#shared/values";
import { changeTags } from "./change";

function hasMeaning(catalog: Catalog, { root }: RuleContent): boolean {
  try {
    resolveRules(catalog, [root]);
    return true;
  } catch (error) {
    if (!isCorralError(error)) throw error;
    return false;
  }
}

/** Refuses a change after which a saved rule would ask for a day that is no longer kept. */
export function refuseIfRulesLose(view: Catalog, after: Catalog, tag: CatalogTag): void {
  const { whole: before } = view;
  const loses = (rule: RuleContent): boolean =>
    nodesOf(rule.root).some(asOfOf) && !hasMeaning(after, rule) && hasMeaning(before, rule);
  const presets = [...before.workspace.consent].flatMap(([preset, rule]) =>
    loses(rule) ? preset : [],
  );
  if (presets.length > 0)
    throw new CorralError("consent.needs", { name: tag.name, presets: presets.join(", ") });
  const losers = [...before.tags, ...before.audiences].filter((entry) =>
    rulesOf(entry).some(loses),
  );
  if (losers.length > 0)
    throw new CorralError("history.inUse", { tag: tag.key, ...nameDependants(view, losers) });
}

async function keepFor(
  transaction: Transaction,
  { workspace }: Catalog,
  tag: CatalogTag,
  keptDays: number,
): Promise<void> {
  const day = today(new Date(), workspace.timeZone);
  if (tag.isUnbuilt) throw new CorralError("rule.unbuiltTag", { tag: tag.key, node: "query" });
  if (tag.past) {
    // A day that has run out stays so, whether or not it has been cleared away yet.
    const since = Math.max(tag.past.since, earliestDay(tag, tag.past, day));
    return editHistory(transaction, tag.id, { keptDays, since });
  }
  await transaction.tagHistory.create({
    data: { tagId: tag.id, keptDays, since: day, openedOn: day, revision: workspace.revision },
  });
}

/**
 * A derived tag's history is as long as the shortest among the stored tags that its rules read. Starting or
 * lengthening it leaves their longer ones alone, since days that are dropped cannot be brought back.
 */
export async function setHistory(
  stores: Stores,
  actor: Actor,
  { key, days }: HistoryEdit,
): Promise<void> {
  const committed = await stores.catalog.read();
  await changeTags(stores, actor, async (transaction, catalog) => {
    const named = catalog.requireTag(key);
    const stored = tagsOfHistory(catalog, named);
    if (!stored) throw new CorralError("history.notOfTags", { tag: named.key, node: "query" });
    const keptDays = ({ past }: CatalogTag): number => past?.keptDays ?? 0;
    const wanted = days ?? 0;
    const isShortened = days === null || stored.every((tag) => keptDays(tag) > wanted);
    for (const tag of stored) {
      if (isShortened ? !tag.past : keptDays(tag) >= wanted) continue;
      const before = { name: tag.name, days: tag.past?.keptDays ?? null };
      await (days === null
        ? dropHistory(transaction, tag.id)
        : keepFor(transaction, catalog, tag, days));
      await recordAudit(transaction, actor, {
        action: "tag.keepHistory",
        subjectId: tag.key,
        before,
        after: { ...before, days },
      });
    }
    const after = await loadCatalog(transaction, committed);
    const total = sumBy(after.tags, keptDays);
    if (total > HISTORY_LIMITS.daysOfAllTags)
      throw new CorralError("history.tooMuch", {
        limit: HISTORY_LIMITS.daysOfAllTags,
        days: total,
      });
    refuseIfRulesLose(catalog, after, named);
  });
}
