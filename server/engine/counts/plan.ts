import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import type { Notice } from "#shared/notices";
import type { RuleNode } from "#shared/rule";
import { inactiveTagWarnings, normaliser, unknownValueWarnings } from "../rules/normalise";
import { type Resolution, resolveRules } from "../rules/resolve";
import { SetBuilder, type SetNode } from "../rules/sets";
import { locate } from "./locate";
import { warnOfUnknownValues } from "./unknown-values";

/** Some rules, pinned to one catalog and ready to be evaluated. */
export interface Plan {
  readonly sets: SetBuilder;
  readonly resolution: Resolution;
  readonly warnings: Notice[];
  /** For a root, or any node below one. */
  toSet(node: RuleNode): SetNode;
}

export async function planRules(
  stores: Stores,
  catalog: Catalog,
  roots: readonly RuleNode[],
  options: StatementOptions = {},
  sets = new SetBuilder(catalog.workspace.everyone),
): Promise<Plan> {
  const resolution = resolveRules(catalog, roots);
  const onEvents = [...resolution.events.values()];
  const filters = onEvents.flatMap((each) => each.filters.map((filter) => ({ ...each, filter })));
  const [locations, unknownValues] = await Promise.all([
    locate(stores, catalog, resolution.conditions.values(), options),
    warnOfUnknownValues(stores, catalog, filters, options),
  ]);
  return {
    sets,
    resolution,
    warnings: [
      ...unknownValueWarnings(resolution, locations),
      ...inactiveTagWarnings(resolution),
      ...onEvents.flatMap(({ warnings }) => warnings),
      ...unknownValues,
    ],
    toSet: normaliser(sets, resolution, locations),
  };
}
