import type Big from "big.js";
import type { TagLayer } from "../catalog/catalog";
import { type Notice, notice } from "../shared/notices";
import type { RuleNode } from "../shared/rule";
import type { TagDefinition } from "../shared/tags";
import { foldName } from "../shared/text";
import { atLeast } from "./at-least";
import {
  type LocatedValue,
  throughLayers,
  withAnyValue,
  withOrdinalsBetween,
  withValues,
} from "./layers";
import type { Resolution, TagCondition } from "./resolve";
import type { Selection } from "./selection";
import type { SetBuilder, SetNode } from "./sets";

/** Where the values that some conditions name are, in each layer of their tags. */
export interface Locations {
  value(layer: TagLayer, key: string): LocatedValue | undefined;
  /** The ordinal of the first value that is not below `number`, or one past the last. */
  firstFrom(layer: TagLayer, number: Big): number;
}

const VALUES_NAMED_IN_WARNING = 5;

function membersOf(
  sets: SetBuilder,
  { tag, selection }: TagCondition,
  locations: Locations,
): SetNode {
  return throughLayers(sets, tag.layers, (layer) => {
    switch (selection.type) {
      case "any":
        return withAnyValue(sets, layer);
      case "values": {
        const found = [...selection.keys].flatMap((key) => locations.value(layer, key) ?? []);
        return withValues(sets, layer, found);
      }
      case "range": {
        const first = locations.firstFrom(layer, selection.from);
        return withOrdinalsBetween(
          sets,
          layer,
          first,
          locations.firstFrom(layer, selection.to) - 1,
        );
      }
    }
  });
}

/** The children, with those of the same operator spliced in unless their own count is wanted. */
function operandsOf(node: Extract<RuleNode, { type: "and" | "or" }>): RuleNode[] {
  return node.children.flatMap((child) =>
    child.type === node.type && child.id === undefined ? operandsOf(child) : [child],
  );
}

function required<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error("The node is not part of the resolved rules");
  return value;
}

/** Returns the function that turns a node of the resolved rules into its set. */
export function normaliser(
  sets: SetBuilder,
  resolution: Resolution,
  locations: Locations,
): (node: RuleNode) => SetNode {
  const done = new Map<RuleNode, SetNode>();

  function derive({ match, values }: TagDefinition, selection: Selection): SetNode {
    const meeting = values.map(({ rule }) => toSet(rule.root));
    if (selection.type !== "values") return sets.or(meeting);
    return sets.or(
      values.flatMap(({ value }, index) => {
        if (!selection.keys.has(foldName(value))) return [];
        const taken = match === "first" ? sets.or(meeting.slice(0, index)) : sets.nobody;
        return sets.except(required(meeting[index]), taken);
      }),
    );
  }

  function build(node: RuleNode): SetNode {
    switch (node.type) {
      case "all":
        return sets.everyone;
      case "tag":
      case "range":
      case "has":
      case "event":
      case "sequence": {
        const condition = required(resolution.conditions.get(node));
        const { definition } = condition.tag;
        return definition
          ? derive(definition, condition.selection)
          : membersOf(sets, condition, locations);
      }
      case "audience": {
        const { members, rule } = required(resolution.audiences.get(node));
        return members ? sets.kept(members) : toSet(rule.root);
      }
      case "and":
        return sets.and(operandsOf(node).map(toSet));
      case "or": {
        const operands = operandsOf(node);
        const unnamed = operands.filter(({ id }) => id === undefined).map(toSet);
        const named = operands.filter(({ id }) => id !== undefined).map(toSet);
        return sets.or([sets.merge(unnamed), ...named]);
      }
      case "except":
        return sets.except(toSet(node.include), toSet(node.exclude));
      case "not":
        return sets.not(toSet(node.child));
      case "atLeast":
        return atLeast(sets, node.count, node.children.map(toSet));
    }
  }

  function toSet(node: RuleNode): SetNode {
    const set = done.get(node) ?? build(node);
    done.set(node, set);
    return set;
  }

  return toSet;
}

/** A value that nobody has is not an error, since data changes, but it is often a slip. */
export function unknownValueWarnings(resolution: Resolution, locations: Locations): Notice[] {
  return [...resolution.conditions.values()].flatMap(({ tag, selection, node }) => {
    if (selection.type !== "values") return [];
    const shownAs = (key: string): string => tag.mergesByKey.get(key)?.key ?? key;
    const known = new Set(
      tag.definition?.values.map(({ value }) => foldName(value)) ??
        [...selection.keys]
          .filter((key) => tag.layers.some((layer) => locations.value(layer, key)))
          .map(shownAs),
    );
    const unknown = selection.values.filter(
      ({ key }) => key === undefined || !known.has(shownAs(key)),
    );
    if (unknown.length === 0) return [];
    const named = unknown.slice(0, VALUES_NAMED_IN_WARNING).map(({ given }) => `“${given}”`);
    const params = { tag: tag.key, values: named.join(", "), more: unknown.length - named.length };
    return [notice("rule.unknownValues", params, node)];
  });
}

export function inactiveTagWarnings({ conditions }: Resolution): Notice[] {
  const inactive = [...conditions.values()].filter(({ tag }) => tag.state !== "active");
  const distinct = new Map(inactive.map((each) => [`${each.tag.id} ${each.node}`, each]));
  return [...distinct.values()].map(({ tag, node }) =>
    notice("tag.inactive", { tag: tag.key, state: tag.state }, node),
  );
}
