// The scheduler lets formula tags catch up before its own runs. A run that a person starts has to see to that itself.

import { systemActor } from "#kernel/actor/actor";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { type Entry, inputsOf, isTag } from "#kernel/catalog/uses";
import { type WriteContext, withoutProgress } from "#kernel/jobs/context";
import { retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { CorralError, isRefusal } from "#shared/errors";
import { notice } from "#shared/notices";
import { FORMULA_SOURCE } from "#shared/tags";
import { formulaTags } from "./refresh";

/** Each comes after those that it is built on. */
function formulasBehind(catalog: Catalog, entries: readonly Entry[]): CatalogTag[] {
  const seen = new Set<Entry>();
  function visit(entry: Entry): CatalogTag[] {
    if (seen.has(entry)) return [];
    seen.add(entry);
    const earlier = inputsOf(catalog, entry).flatMap(visit);
    return isTag(entry) && entry.source.type === FORMULA_SOURCE ? [...earlier, entry] : earlier;
  }
  return entries.flatMap(visit);
}

/** The refresh must not end the job, and a priority group may need a tag that the job's actor cannot see. */
function asStep(context: WriteContext): WriteContext {
  const { catalog, db } = context.stores;
  const stores: Stores = {
    ...context.stores,
    catalog: {
      read: async () => (await catalog.read()).whole,
      invalidate: () => catalog.invalidate(),
    },
  };
  return {
    ...withoutProgress(context),
    stores,
    actor: systemActor,
    finish(work) {
      context.signal.throwIfAborted();
      return db.$transaction(work);
    },
  };
}

/**
 * Refreshes the formula tags behind the audiences and tags, where they lag. It does so within the caller's job, since
 * a refresh that was queued might be waiting for that very job to leave its lane.
 */
export async function catchUpFormulas(
  context: WriteContext,
  audienceIds: readonly string[],
  tagKeys: readonly string[] = [],
): Promise<void> {
  const view = await context.stores.catalog.read();
  const { whole } = view;
  const entries = [
    ...audienceIds.flatMap((id) => whole.findAudience(id) ?? []),
    ...tagKeys.flatMap((key) => whole.findTag(key) ?? []),
  ];
  const step = asStep(context);
  for (const { id, key } of formulasBehind(whole, entries)) {
    context.progress(0, notice("formula.working"));
    try {
      await retryIfOvertaken(step.stores, () => formulaTags.refreshIfBehind(step, id));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const params = view.findTag(key)
        ? { tag: key, reason: error.message }
        : { tag: "…", reason: "…" };
      throw new CorralError("formula.behind", params);
    }
  }
}
