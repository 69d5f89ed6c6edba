import { memoize } from "es-toolkit";
import type { Bound, RuleNode } from "#shared/rule";
import { type Action, meets } from "./behaviour";

export type Value = string | number | boolean;
export type Traits = Record<string, Value[]>;
export type Population = Map<string, Traits>;

const DAY_MS = 86_400_000;
export const dayOf = (daysAgo: number) =>
  new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10);
export function userIds(from: number, to: number, step = 1) {
  return Array.from(
    { length: Math.ceil((to - from) / step) },
    (_, index) => `u${from + index * step}`,
  );
}

const histories = new WeakMap<Traits, Action[]>();

/** A user's events. They are added after the last import, which would replace the traits. */
export function historyOf(traits: Traits): Action[] {
  if (!histories.has(traits)) histories.set(traits, []);
  return histories.get(traits);
}

const plain = (value: Value) => String(value).trim().toLowerCase();

/** Remembered, since a long list is asked about every user. */
const wantedOf = memoize((values: readonly Value[]) => new Set(values.map(plain)));

export function isMember(
  node: RuleNode,
  traits: Traits,
  audiences: Record<string, RuleNode> = {},
): boolean {
  const holds = (child: RuleNode) => isMember(child, traits, audiences);
  const limit = (bound: Bound) => (typeof bound === "object" ? dayOf(bound.daysAgo) : bound);
  switch (node.type) {
    case "all":
      return true;
    case "has":
      return (traits[node.tag] ?? []).length > 0;
    case "tag":
      return (traits[node.tag] ?? []).some((value) => wantedOf(node.in).has(plain(value)));
    case "range":
      return (traits[node.tag] ?? []).some(
        (value) =>
          (node.gt === undefined || value > limit(node.gt)) &&
          (node.gte === undefined || value >= limit(node.gte)) &&
          (node.lt === undefined || value < limit(node.lt)) &&
          (node.lte === undefined || value <= limit(node.lte)),
      );
    case "audience":
      return holds(audiences[node.audience]);
    case "and":
      return node.children.every(holds);
    case "or":
      return node.children.some(holds);
    case "except":
      return holds(node.include) && !holds(node.exclude);
    case "not":
      return !holds(node.child);
    case "atLeast":
      return node.children.filter(holds).length >= node.count;
    case "event":
    case "sequence":
      return meets(historyOf(traits), node);
  }
}

export function membersOf(
  population: Population,
  node: RuleNode,
  audiences?: Record<string, RuleNode>,
) {
  return [...population]
    .filter(([, traits]) => isMember(node, traits, audiences))
    .map(([id]) => id);
}
