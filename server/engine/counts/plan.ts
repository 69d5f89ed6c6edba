import { sumBy } from "es-toolkit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { Bitmap } from "#platform/warehouse/bitmap-states";
import type { StatementOptions } from "#platform/warehouse/shard";
import { type Notice, notice } from "#shared/notices";
import { nodesOf, type RuleNode } from "#shared/rule";
import { inactiveTagWarnings, normaliser, unknownValueWarnings } from "../rules/normalise";
import { type Resolution, resolveRules } from "../rules/resolve";
import { SetBuilder, type SetNode } from "../rules/sets";
import { findFirst } from "../searches/first";
import { findIdentified } from "../searches/identified";
import { readKept } from "../searches/kept";
import { findSharing } from "../searches/sharing";
import { fetchMembers } from "./fetch-members";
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
  now = new Date(),
): Promise<Plan> {
  // Each step takes a tenth of a second for the largest rule, so other requests are served between them.
  const turns = takeTurns();
  const size = sumBy(roots.flatMap(nodesOf), (node) => (node.type === "tag" ? node.in.length : 1));
  if (size > LARGE_RULE) await turns.next();
  const resolution = resolveRules(catalog, roots, { now });
  if (turns.isOver()) await turns.next();
  const onEvents = [...resolution.events.values()];
  const filters = onEvents.flatMap((each) => each.filters.map((filter) => ({ ...each, filter })));
  const [{ toSet, warnings }, unknownValues] = await Promise.all([
    planResolved(stores, catalog, resolution, options, sets),
    warnOfUnknownValues(stores, catalog, filters, options),
  ]);
  return {
    sets,
    resolution,
    warnings: [
      ...warnings,
      ...inactiveTagWarnings(resolution),
      ...[...resolution.identifiers.values(), ...onEvents].flatMap((each) => each.warnings),
      ...unknownValues,
    ],
    toSet,
  };
}

/** Finds what the rules' sets are made of. The warnings are of values that nobody has. */
export async function planResolved(
  stores: Stores,
  catalog: Catalog,
  resolution: Resolution,
  options: StatementOptions,
  sets: SetBuilder,
): Promise<Pick<Plan, "toSet" | "warnings">> {
  const locations = await locate(stores, catalog, resolution.conditions.values(), options);
  const turns = takeTurns();
  const warnings = unknownValueWarnings(resolution, locations);
  const workedOut = new Map<RuleNode, SetNode>();
  const toSet = normaliser(sets, resolution, locations, workedOut);
  const membersOf = (set: SetNode): Promise<Bitmap> => fetchMembers(stores, catalog, set, options);
  const search = { stores, catalog, sets, options, membersOf };
  for (const [node, { members }] of resolution.audiences)
    if (members) workedOut.set(node, await readKept(search, members));
  for (const [node, condition] of resolution.identifiers)
    workedOut.set(node, await findIdentified(search, condition));
  for (const [node, comparing] of resolution.comparings) {
    workedOut.set(
      node,
      await (comparing.type === "sharing"
        ? findSharing(search, comparing, toSet)
        : findFirst(search, comparing, toSet)),
    );
  }
  // The conditions are most of the work of a large rule, and `toSet` remembers them.
  for (const [node, { tag, node: name }] of resolution.conditions) {
    if (turns.isOver()) await turns.next();
    if (toSet(node) === sets.nobody && node.type === "text")
      warnings.push(notice("rule.noSuchText", { tag: tag.key }, name));
  }
  if (turns.isOver()) await turns.next();
  return { toSet, warnings };
}
