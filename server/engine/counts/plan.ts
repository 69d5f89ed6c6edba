import { sumBy } from "es-toolkit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { StatementOptions } from "#platform/warehouse/shard";
import type { Notice } from "#shared/notices";
import { nodesOf, type RuleNode } from "#shared/rule";
import { inactiveTagWarnings, normaliser, unknownValueWarnings } from "../rules/normalise";
import { type Resolution, resolveRules } from "../rules/resolve";
import { SetBuilder, type SetNode } from "../rules/sets";
import { locate } from "./locate";
import { warnOfUnknownValues } from "./unknown-values";

/** In values and nodes. */
const LARGE_RULE = 1000;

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
  // Each step takes a tenth of a second for the largest rule, so other requests are served between them.
  const turns = takeTurns();
  const size = sumBy(roots.flatMap(nodesOf), (node) => (node.type === "tag" ? node.in.length : 1));
  if (size > LARGE_RULE) await turns.next();
  const resolution = resolveRules(catalog, roots);
  if (turns.isOver()) await turns.next();
  const onEvents = [...resolution.events.values()];
  const filters = onEvents.flatMap((each) => each.filters.map((filter) => ({ ...each, filter })));
  const [locations, unknownValues] = await Promise.all([
    locate(stores, catalog, resolution.conditions.values(), options),
    warnOfUnknownValues(stores, catalog, filters, options),
  ]);
  if (turns.isOver()) await turns.next();
  const misspelt = unknownValueWarnings(resolution, locations);
  const toSet = normaliser(sets, resolution, locations);
  // The conditions are most of the work of a large rule, and `toSet` remembers them.
  for (const node of resolution.conditions.keys()) {
    if (turns.isOver()) await turns.next();
    toSet(node);
  }
  if (turns.isOver()) await turns.next();
  return {
    sets,
    resolution,
    warnings: [
      ...misspelt,
      ...inactiveTagWarnings(resolution),
      ...onEvents.flatMap(({ warnings }) => warnings),
      ...unknownValues,
    ],
    toSet,
  };
}
