import type { Catalog } from "../catalog/catalog";
import { warnOfUnknownValues } from "../events/unknown-values";
import { inactiveTagWarnings, normaliser, unknownValueWarnings } from "../rules/normalise";
import { type Resolution, resolveRules } from "../rules/resolve";
import { SetBuilder, type SetNode } from "../rules/sets";
import type { Notice } from "../shared/notices";
import type { RuleNode } from "../shared/rule";
import type { Stores } from "../stores";
import type { StatementOptions } from "../warehouse/shard";
import { locate } from "./locate";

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
    locate(stores, resolution.conditions.values(), options),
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
