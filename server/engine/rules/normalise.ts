import type Big from "big.js";
import { compact } from "es-toolkit";
import type { TagLayer } from "#kernel/catalog/catalog";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import { type Notice, notice } from "#shared/notices";
import type { RuleNode } from "#shared/rule";
import { foldValue } from "#shared/spelling";
import type { TagDefinition } from "#shared/tags";
import { atLeast } from "./at-least";
import { includesZero, type Selection } from "./conditions/selection";
import {
  type LocatedValue,
  type Span,
  throughLayers,
  withAnyValue,
  withOrdinalsBetween,
  withSpan,
  withValues,
} from "./layers";
import type { Resolution, TagCondition } from "./resolve";
import type { SetBuilder, SetNode } from "./sets";

/** Where the values that some conditions name are, in each layer of their tags. */
export interface Locations {
  value(layer: TagLayer, key: string): LocatedValue | undefined;
  /** The ordinal of the first value that is not below `number`, or one past the last. */
  firstFrom(layer: TagLayer, number: Big): number;
  spans(layer: TagLayer, combination: string, selection: Selection): Span[];
  /** Those who have a value there that passes the condition's test. */
  holders(
    sets: SetBuilder,
    layer: TagLayer,
    condition: Pick<TagCondition, "selection" | "combination">,
  ): SetNode;
}

const VALUES_NAMED_IN_WARNING = 5;

function membersOf(sets: SetBuilder, condition: TagCondition, locations: Locations): SetNode {
  const { tag, selection, combination } = condition;
  return throughLayers(sets, tag.layers, (layer) => {
    if (selection.type === "matching") return locations.holders(sets, layer, condition);
    if (combination !== undefined) {
      const spans = locations.spans(layer, combination, selection);
      return sets.merge(spans.map(({ first, last }) => withSpan(sets, layer, first, last)));
    }
    switch (selection.type) {
      case "any":
        return withAnyValue(sets, layer);
      case "values": {
        const found = compact(Array.from(selection.keys, (key) => locations.value(layer, key)));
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

/**
 * Returns the function that turns a node of the resolved rules into its set. An `identifier`, `top`, `draw` or
 * `sharing` must be among the `workedOut` by the time that it is asked for.
 */
export function normaliser(
  sets: SetBuilder,
  resolution: Resolution,
  locations: Locations,
  workedOut: ReadonlyMap<RuleNode, SetNode>,
): (node: RuleNode) => SetNode {
  const done = new Map<RuleNode, SetNode>();

  function derive({ match, values }: TagDefinition, selection: Selection): SetNode {
    const meeting = values.map(({ rule }) => toSet(rule.root));
    if (selection.type !== "values") return sets.or(meeting);
    return sets.or(
      values.flatMap(({ value }, index) => {
        if (!selection.keys.has(foldValue(value))) return [];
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
      case "text":
      case "anniversary": {
        const condition = required(resolution.conditions.get(node));
        const { tag, selection } = condition;
        if (tag.definition) return derive(tag.definition, selection);
        const members = membersOf(sets, condition, locations);
        if (!tag.startsAtZero || !includesZero(selection)) return members;
        const counted = membersOf(sets, { ...condition, selection: { type: "any" } }, locations);
        return sets.or([members, sets.not(counted)]);
      }
      case "event":
      case "sequence": {
        const { piece, isNegated } = required(resolution.events.get(node));
        return isNegated ? sets.not(sets.fromEvents(piece)) : sets.fromEvents(piece);
      }
      case "identifier":
      case "top":
      case "draw":
      case "sharing":
        return required(workedOut.get(node));
      case "audience": {
        const { members, rule } = required(resolution.audiences.get(node));
        return members ? required(workedOut.get(node)) : toSet(rule.root);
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

export function quoteSome(values: readonly string[]): { values: string; more: number } {
  const named = values.slice(0, VALUES_NAMED_IN_WARNING).map((value) => `“${value}”`);
  return { values: named.join(", "), more: values.length - named.length };
}

function knownKeys(
  { tag, selection, combination }: TagCondition,
  keys: ReadonlySet<string>,
  locations: Locations,
): string[] {
  if (tag.definition) return tag.definition.values.map(({ value }) => foldValue(value));
  if (combination === undefined) {
    return [...keys].filter((key) => tag.layers.some((layer) => locations.value(layer, key)));
  }
  const spans = tag.layers.flatMap((layer) => locations.spans(layer, combination, selection));
  return spans.map(({ found }) => found);
}

/** A value that nobody has is not an error, since data changes, but it is often a slip. */
export function unknownValueWarnings(resolution: Resolution, locations: Locations): Notice[] {
  return [...resolution.conditions.values()].flatMap((condition) => {
    const { tag, selection, combination, node } = condition;
    if (
      combination !== undefined &&
      tag.layers.every((layer) => locations.spans(layer, combination, { type: "any" }).length === 0)
    ) {
      const named = combination.split(DIMENSION_SEPARATOR).slice(0, -1).join(", ");
      return [notice("rule.unknownCombination", { tag: tag.key, combination: named }, node)];
    }
    if (selection.type !== "values") return [];
    const shownAs = (key: string): string => tag.mergesByKey.get(key)?.key ?? key;
    const known = new Set(knownKeys(condition, selection.keys, locations).map(shownAs));
    if (tag.startsAtZero) known.add("0");
    const unknown = selection.values
      .filter(({ key }) => key === undefined || !known.has(shownAs(key)))
      .map(({ given }) => given);
    if (unknown.length === 0) return [];
    return [notice("rule.unknownValues", { tag: tag.key, ...quoteSome(unknown) }, node)];
  });
}

export function inactiveTagWarnings({ conditions }: Resolution): Notice[] {
  const inactive = [...conditions.values()].filter(({ tag }) => tag.state !== "active");
  const distinct = new Map(inactive.map((each) => [`${each.tag.id} ${each.node}`, each]));
  return [...distinct.values()].map(({ tag, node }) =>
    notice("tag.inactive", { tag: tag.key, state: tag.state }, node),
  );
}
