import { zip } from "es-toolkit";
import { planResolved } from "#engine/counts/plan";
import { mergeResolutions, type Resolution, resolveRules } from "#engine/rules/resolve";
import { SetBuilder, type SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogAudience, CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { StatementOptions } from "#platform/warehouse/shard";
import { isCorralError } from "#shared/errors";
import type { Notice } from "#shared/notices";
import type { RuleNode } from "#shared/rule";
import type { UserProfile } from "#shared/users";
import { today } from "#shared/values";

/** How long a catalog's sets hold. */
interface Validity {
  readonly day: number;
  validUntil: number;
}

function isCurrent<Known extends Validity>(known: Known | undefined, day: number): known is Known {
  return known?.day === day && Date.now() < known.validUntil;
}

/** The sets of all audiences and derived tags. They depend on the catalog and the time, not on the user. */
export interface CatalogPlan extends Validity {
  readonly audiences: readonly { audience: CatalogAudience; set: SetNode }[];
  readonly derived: readonly { tag: CatalogTag; value: string; set: SetNode }[];
  readonly undecided: UserProfile["undecided"];
  /** Those that the sets read, which for a past day are not among the tags' own. */
  readonly layers: readonly TagLayer[];
}

/** Resolves each rule on its own, so that a broken one stops no other and the limits apply to each. */
class Planner {
  private readonly resolutions: Resolution[] = [];
  private readonly turns = takeTurns();

  constructor(
    private readonly catalog: Catalog,
    private readonly now: Date,
  ) {}

  /** Throws if they are broken. */
  add(roots: readonly RuleNode[]): void {
    this.resolutions.push(resolveRules(this.catalog, roots, { now: this.now }));
  }

  /** When the clock will change one of the sets, apart from the change of day. */
  get validUntil(): number {
    return this.resolutions
      .flatMap(({ events }) => [...events.values()])
      .reduce((first, { validUntil }) => Math.min(first, validUntil), Number.POSITIVE_INFINITY);
  }

  get layers(): TagLayer[] {
    const conditions = this.resolutions.flatMap((own) => [...own.conditions.values()]);
    return [...new Set(conditions.map(({ tag }) => tag))].flatMap((tag) => tag.layers);
  }

  async problemOf(roots: readonly RuleNode[]): Promise<Notice | undefined> {
    if (this.turns.isOver()) await this.turns.next();
    try {
      this.add(roots);
      return undefined;
    } catch (error) {
      if (!isCorralError(error)) throw error;
      return error.notice;
    }
  }

  /** The set of each root. All of them must have been added. */
  async setsOf(
    stores: Stores,
    roots: readonly RuleNode[],
    options: StatementOptions,
  ): Promise<SetNode[]> {
    const { catalog, turns } = this;
    const builder = new SetBuilder(catalog.workspace.everyone);
    const merged = mergeResolutions(this.resolutions);
    const { toSet } = await planResolved(stores, catalog, merged, options, builder);
    const sets: SetNode[] = [];
    for (const root of roots) {
      if (turns.isOver()) await turns.next();
      sets.push(toSet(root));
    }
    return sets;
  }
}

const namedSets = new WeakMap<Catalog, Validity & { sets: Map<CatalogAudience, SetNode> }>();

/** The sets of these audiences alone. It refuses one that is broken. */
export async function planAudiences(
  stores: Stores,
  catalog: Catalog,
  audiences: readonly CatalogAudience[],
): Promise<SetNode[]> {
  const now = new Date();
  const day = today(now, catalog.workspace.timeZone);
  const known = namedSets.get(catalog);
  const kept = isCurrent(known, day)
    ? known
    : { day, validUntil: Number.POSITIVE_INFINITY, sets: new Map<CatalogAudience, SetNode>() };
  const { sets } = kept;
  const missing = audiences.filter((audience) => !sets.has(audience));
  if (missing.length > 0) {
    namedSets.set(catalog, kept);
    const planner = new Planner(catalog, now);
    const roots = missing.map(({ rule }) => rule.root);
    for (const root of roots) planner.add([root]);
    kept.validUntil = Math.min(kept.validUntil, planner.validUntil);
    for (const [audience, set] of zip(missing, await planner.setsOf(stores, roots, {})))
      sets.set(audience, set);
  }
  return audiences.flatMap((audience) => sets.get(audience) ?? []);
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
  if (isCurrent(known, day)) return known;

  const planner = new Planner(catalog, now);
  const undecided: CatalogPlan["undecided"] = [];
  const audiences: CatalogAudience[] = [];
  for (const audience of catalog.audiences) {
    const { id, name, rule } = audience;
    const problem = await planner.problemOf([rule.root]);
    if (problem) undecided.push({ kind: "audience", id, name, problem });
    else audiences.push(audience);
  }
  const derived: { tag: CatalogTag; value: string; root: RuleNode }[] = [];
  for (const tag of catalog.tags.filter(({ definition }) => definition)) {
    const values = (tag.definition?.values ?? []).map(({ value }) => {
      const root: RuleNode = { type: "tag", tag: tag.key, in: [value] };
      return { tag, value, root };
    });
    const problem = await planner.problemOf(values.map(({ root }) => root));
    if (problem) undecided.push({ kind: "tag", id: tag.key, name: tag.name, problem });
    else derived.push(...values);
  }

  const roots = [...audiences.map(({ rule }) => rule.root), ...derived.map(({ root }) => root)];
  const sets = await planner.setsOf(stores, roots, options);
  const plan = {
    day,
    validUntil: planner.validUntil,
    audiences: zip(audiences, sets.splice(0, audiences.length)).map(([audience, set]) => ({
      audience,
      set,
    })),
    derived: zip(derived, sets).map(([{ tag, value }, set]) => ({ tag, value, set })),
    undecided,
    layers: planner.layers,
  };
  plans.set(catalog, plan);
  return plan;
}
