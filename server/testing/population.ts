import { groupBy, memoize } from "es-toolkit";
import type { Bound, NodeOf, RuleNode } from "#shared/rule";
import { type Action, hasPart, meets } from "./behaviour";
import { comesRound, dayFrom } from "./calendar";

export type Value = string | number | boolean;
export type Traits = Record<string, Value[]>;
export type Population = Map<string, Traits>;

const DAY_MS = 86_400_000;
const today = () => Math.floor(Date.now() / DAY_MS);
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

/** The users with whom `top` and `sharing` compare one. It remembers their answers, so take a new one after a change. */
export function crowdOf(population: Population) {
  return { everyone: [...population.values()], answers: new Map<RuleNode, Set<Traits>>() };
}

/** Ties are not cut, so `by` must have none. */
function pickTop(node: NodeOf<"top">, users: Traits[]) {
  const sign = node.order === "asc" ? 1 : -1;
  const ranked = users
    .filter((traits) => traits[node.by]?.length > 0)
    .sort((left, right) => sign * (Number(left[node.by][0]) - Number(right[node.by][0])));
  const groups = groupBy(ranked, (traits) => {
    const [value] = traits[node.per] ?? [];
    return node.per && value === undefined ? `alone ${traits[node.by]}` : plain(value);
  });
  return Object.values(groups).flatMap((group) =>
    group.filter((_, place) =>
      node.count ? place < node.count : place * 100 < node.percent * group.length,
    ),
  );
}

export function isMember(
  node: RuleNode,
  traits: Traits,
  audiences: Record<string, RuleNode> = {},
  crowd?: ReturnType<typeof crowdOf>,
): boolean {
  const holds = (child: RuleNode) => isMember(child, traits, audiences, crowd);
  const all = (child: RuleNode) =>
    crowd.everyone.filter((own) => isMember(child, own, audiences, crowd));
  const limit = (bound: Bound) =>
    typeof bound === "object" ? dayOf(today() - dayFrom(today(), bound)) : bound;
  switch (node.type) {
    case "text":
      return (traits[node.tag] ?? []).some((value) => hasPart(value, node));
    case "anniversary":
      return (traits[node.tag] ?? []).some((date) => comesRound(date, today(), node.withinDays));
    case "top":
      if (!crowd.answers.has(node)) crowd.answers.set(node, new Set(pickTop(node, all(node.of))));
      return crowd.answers.get(node).has(traits);
    case "sharing": {
      if (!crowd.answers.has(node)) {
        const valuesOf = (own: Traits) => (own[node.tag] ?? []).map(plain);
        const shared = new Set(all(node.with).flatMap(valuesOf));
        const sharing = crowd.everyone.filter((own) =>
          valuesOf(own).some((value) => shared.has(value)),
        );
        crowd.answers.set(node, new Set(sharing));
      }
      return crowd.answers.get(node).has(traits);
    }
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
  const crowd = crowdOf(population);
  return [...population]
    .filter(([, traits]) => isMember(node, traits, audiences, crowd))
    .map(([id]) => id);
}
