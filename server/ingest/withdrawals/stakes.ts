// A "stake" is one condition that a consent rule puts on a tag or an event, directly or through audiences and
// derived tags.

import {
  type Refuse,
  type Selection,
  selectCombination,
  selectionOf,
} from "#engine/rules/conditions/selection";
import {
  type Catalog,
  type CatalogIdentifierType,
  type CatalogTag,
  plainKeyOf,
} from "#kernel/catalog/catalog";
import { tagsBehind } from "#kernel/catalog/uses";
import { CorralError } from "#shared/errors";
import {
  asOfOf,
  type ConditionOf,
  childrenOf,
  type RuleContent,
  type RuleNode,
  type TagConditionNode,
  tagsOf,
} from "#shared/rule";
import { foldValue } from "#shared/spelling";
import { foldName } from "#shared/text";
import { isoDay, today } from "#shared/values";

interface Stake {
  /** Whether meeting the condition counts towards consent. Under a `not` it counts against. */
  readonly gives: boolean;
}

export interface TagStake extends Stake {
  readonly tag: CatalogTag;
  readonly node: TagConditionNode;
  readonly selection: Selection;
  /** For a tag with dimensions. Unset, it is about any. */
  readonly combination: string | undefined;
}

export interface EventStake extends Stake {
  readonly node: ConditionOf<"event" | "sequence">;
}

export interface Stakes {
  /** By the tag's ID. */
  readonly tags: Map<number, TagStake[]>;
  readonly events: EventStake[];
  /** The IDs of the lists whose members a rule leaves out. */
  readonly objectors: Set<string>;
  /** The rules that ask for a consent, and not only for the lack of an objection. */
  readonly optIns: Set<RuleContent>;
  /**
   * The tags and identifier types that a rule reads in a way that no one value gives or withdraws: to rank or group
   * users, or by an address's domain. Only a trusted writer may change them.
   */
  readonly sealed: Set<CatalogTag | CatalogIdentifierType>;
}

const refuse: Refuse = (code, params = {}) => {
  throw new CorralError(code, { node: "consent", ...params });
};

const known = new WeakMap<Catalog, Stakes>();

function readStake(
  { workspace }: Catalog,
  tag: CatalogTag,
  node: TagStake["node"],
  gives: boolean,
): TagStake {
  const { dimensions = {} } = node;
  const combination =
    Object.keys(dimensions).length > 0 ? selectCombination(tag, dimensions, refuse) : undefined;
  const day = today(new Date(), workspace.timeZone);
  return { tag, node, gives, combination, selection: selectionOf(tag, node, day, refuse) };
}

/** No write can give or withdraw what held on a fixed day of the past. One that moves with today will come to it. */
function isSettled({ workspace }: Catalog, node: RuleNode): boolean {
  const asOf = asOfOf(node);
  return typeof asOf === "string" && asOf < isoDay(today(new Date(), workspace.timeZone));
}

/** Where the first match wins, meeting an earlier value's rule keeps a user from a later value. */
function rulesBehind({ tag, selection, gives }: TagStake): [RuleNode, boolean][] {
  const { match, values = [] } = tag.definition ?? {};
  const isChosen = values.map(
    ({ value }) => selection.type !== "values" || selection.keys.has(foldValue(value)),
  );
  return values.flatMap(({ rule }, index): [RuleNode, boolean][] => {
    if (isChosen[index]) return [[rule.root, gives]];
    return match === "first" && index < isChosen.lastIndexOf(true) ? [[rule.root, !gives]] : [];
  });
}

function addRule(catalog: Catalog, stakes: Stakes, rule: RuleContent): void {
  const seen = { giving: new Set<RuleNode>(), denying: new Set<RuleNode>() };
  function visit(node: RuleNode, gives: boolean): void {
    const visited = gives ? seen.giving : seen.denying;
    if (visited.has(node)) return;
    visited.add(node);
    switch (node.type) {
      case "all":
        return;
      case "not":
        visit(node.child, !gives);
        return;
      case "except":
        visit(node.include, gives);
        visit(node.exclude, !gives);
        return;
      case "and":
      case "or":
      case "atLeast":
        for (const child of childrenOf(node)) visit(child, gives);
        return;
      case "top":
      case "draw":
      case "sharing":
        for (const child of childrenOf(node)) visit(child, gives);
        for (const tag of tagsOf(node).flatMap((key) => catalog.findTag(key) ?? []))
          for (const behind of tagsBehind(catalog, tag)) stakes.sealed.add(behind);
        if (gives) stakes.optIns.add(rule);
        return;
      case "identifier":
        for (const type of catalog.identifierTypes)
          if (plainKeyOf(type) === foldName(node.idType)) stakes.sealed.add(type);
        return;
      case "audience": {
        const audience = catalog.findAudience(node.audience);
        if (audience && !audience.members) visit(audience.rule.root, gives);
        else if (gives) stakes.optIns.add(rule);
        else if (audience) stakes.objectors.add(audience.id);
        return;
      }
      case "event":
      case "sequence":
        stakes.events.push({ node, gives });
        if (gives) stakes.optIns.add(rule);
        return;
      case "tag":
      case "range":
      case "has":
      case "text":
      case "anniversary": {
        const tag = catalog.findTag(node.tag);
        if (!tag) return;
        if (isSettled(catalog, node)) {
          if (gives) stakes.optIns.add(rule);
          return;
        }
        const stake = readStake(catalog, tag, node, gives);
        for (const [root, counts] of rulesBehind(stake)) visit(root, counts);
        if (tag.derived) return;
        stakes.tags.set(tag.id, [...(stakes.tags.get(tag.id) ?? []), stake]);
        if (gives) stakes.optIns.add(rule);
        return;
      }
      default:
        node satisfies never;
    }
  }
  visit(rule.root, true);
}

export function findStakes({ whole }: Catalog): Stakes {
  let stakes = known.get(whole);
  if (!stakes) {
    stakes = {
      tags: new Map(),
      events: [],
      objectors: new Set(),
      optIns: new Set(),
      sealed: new Set(),
    };
    for (const rule of whole.workspace.consent.values()) addRule(whole, stakes, rule);
    known.set(whole, stakes);
  }
  return stakes;
}

/** Empty for a tag that no consent rule reads. */
export function stakesOn(catalog: Catalog, key: string): readonly TagStake[] {
  const tag = catalog.whole.findTag(key);
  return (tag && findStakes(catalog).tags.get(tag.id)) ?? [];
}

/** Names a condition by its content, without its node's ID, so that redrawing the rule does not change the name. */
export function nameOfStake({ node, gives }: TagStake): string {
  return JSON.stringify([gives, { ...node, id: undefined }]);
}

/** A date of consent that has grown too old is no refusal, and anyone may renew it. */
export function canLapse({ tag, node, gives }: TagStake): boolean {
  return node.type === "anniversary" || (gives && node.type === "range" && tag.kind === "date");
}
