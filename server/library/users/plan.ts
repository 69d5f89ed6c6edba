import { locate } from "#engine/counts/locate";
import { normaliser } from "#engine/rules/normalise";
import { type Resolution, resolveRules } from "#engine/rules/resolve";
import { SetBuilder, type SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogAudience, CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { isCorralError } from "#shared/errors";
import type { Notice } from "#shared/notices";
import type { RuleNode } from "#shared/rule";
import type { UserProfile } from "#shared/users";
import { today } from "#shared/values";

/** The sets of all audiences and derived tags. They depend on the catalog and the day, not on the user. */
export interface CatalogPlan {
  readonly day: number;
  readonly audiences: readonly { audience: CatalogAudience; set: SetNode }[];
  readonly derived: readonly { tag: CatalogTag; value: string; set: SetNode }[];
  readonly undecided: UserProfile["undecided"];
}

const plans = new WeakMap<Catalog, CatalogPlan>();

export async function planCatalog(
  stores: Stores,
  catalog: Catalog,
  options: StatementOptions,
): Promise<CatalogPlan> {
  const now = new Date();
  const day = today(now, catalog.workspace.timeZone);
  const known = plans.get(catalog);
  if (known?.day === day) return known;

  // Each is resolved on its own, so that a broken one stops no other and the limits apply to each.
  const merged = {
    conditions: new Map(),
    audiences: new Map(),
    events: new Map(),
  } satisfies Resolution;
  function problemOf(roots: readonly RuleNode[]): Notice | undefined {
    try {
      const { conditions, audiences, events } = resolveRules(catalog, roots, { now });
      for (const [node, condition] of conditions) merged.conditions.set(node, condition);
      for (const [node, audience] of audiences) merged.audiences.set(node, audience);
      for (const [node, condition] of events) merged.events.set(node, condition);
      return undefined;
    } catch (error) {
      if (!isCorralError(error)) throw error;
      return error.notice;
    }
  }

  const undecided: CatalogPlan["undecided"] = [];
  const audiences = catalog.audiences.filter(({ id, name, rule }) => {
    const problem = problemOf([rule.root]);
    if (problem) undecided.push({ kind: "audience", id, name, problem });
    return !problem;
  });
  const derived = catalog.tags.flatMap((tag) => {
    const values = (tag.definition?.values ?? []).map(({ value }) => {
      const root: RuleNode = { type: "tag", tag: tag.key, in: [value] };
      return { tag, value, root };
    });
    const problem = problemOf(values.map(({ root }) => root));
    if (problem) undecided.push({ kind: "tag", id: tag.key, name: tag.name, problem });
    return problem ? [] : values;
  });

  const locations = await locate(stores, catalog, merged.conditions.values(), options);
  const toSet = normaliser(new SetBuilder(catalog.workspace.everyone), merged, locations);
  const plan = {
    day,
    audiences: audiences.map((audience) => ({ audience, set: toSet(audience.rule.root) })),
    derived: derived.map(({ tag, value, root }) => ({ tag, value, set: toSet(root) })),
    undecided,
  };
  plans.set(catalog, plan);
  return plan;
}
