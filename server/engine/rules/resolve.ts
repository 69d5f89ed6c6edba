import type { Catalog, CatalogAudience, CatalogTag } from "#kernel/catalog/catalog";
import { type Entry, isTag, rulesOf } from "#kernel/catalog/uses";
import { CorralError } from "#shared/errors";
import type { Notice } from "#shared/notices";
import {
  asOfOf,
  type ConditionOf,
  EVENT_RULE_LIMITS,
  RULE_LIMITS,
  type RuleNode,
  stepsOf,
  type TagConditionNode,
} from "#shared/rule";
import { today } from "#shared/values";
import { type Comparing, readComparing } from "./comparing";
import { tagAsOf } from "./conditions/as-of";
import { EventReader } from "./conditions/event-filter";
import { type EventCondition, readEventCondition } from "./conditions/events";
import { type IdentifierCondition, readIdentifierCondition } from "./conditions/identifiers";
import {
  type Refuse,
  type Selection,
  selectCombination,
  selectionOf,
} from "./conditions/selection";

/** Limits on a rule together with the audiences and derived tags that it uses, each counted once. */
const EXPANDED_LIMITS = { nodes: 50_000, depth: 200, values: 1_000_000 } as const;
/** A condition on a past day reads a layer for each day of change since, and looks for each of its values there. */
const PAST_LIMITS = { layers: 50_000, lookUps: 2_000_000 } as const;

export interface TagCondition {
  readonly tag: CatalogTag;
  readonly selection: Selection;
  /** For a tag with dimensions. Unset, `has` asks for a value in any. */
  readonly combination?: string | undefined;
  /** The node that a warning about this condition is shown on. */
  readonly node: string;
}

interface ResolvedEvents extends EventCondition {
  readonly node: string;
  readonly warnings: readonly Notice[];
  /** When the clock will give it another meaning, apart from the change of day. */
  readonly validUntil: number;
}

/** What the names in some rules stand for. Having one proves that the rules are valid. */
export interface Resolution {
  readonly conditions: ReadonlyMap<RuleNode, TagCondition>;
  readonly audiences: ReadonlyMap<RuleNode, CatalogAudience>;
  readonly events: ReadonlyMap<RuleNode, ResolvedEvents>;
  readonly identifiers: ReadonlyMap<RuleNode, IdentifierCondition>;
  /** Each comes after those that it is made from. */
  readonly comparings: ReadonlyMap<RuleNode, Comparing>;
}

/** One for rules that were resolved apart, against the same catalog. */
export function mergeResolutions(all: readonly Resolution[]): Resolution {
  return {
    conditions: new Map(all.flatMap(({ conditions }) => [...conditions])),
    audiences: new Map(all.flatMap(({ audiences }) => [...audiences])),
    events: new Map(all.flatMap(({ events }) => [...events])),
    identifiers: new Map(all.flatMap(({ identifiers }) => [...identifiers])),
    comparings: new Map(all.flatMap(({ comparings }) => [...comparings])),
  };
}

export interface ResolveOptions {
  readonly now?: Date;
  /** The audience that the rule is about to become, which it therefore must not reach. */
  readonly savingAudienceId?: string | undefined;
  /** The same for a derived tag. */
  readonly savingTagId?: number | undefined;
}

interface Place {
  readonly path: string;
  readonly depth: number;
  /** The audiences and derived tags being expanded, outermost first, and the caller's node that led into them. */
  readonly inside: readonly Entry[];
  readonly entry?: string;
}

class Resolver implements Resolution {
  readonly conditions = new Map<RuleNode, TagCondition>();
  readonly audiences = new Map<RuleNode, CatalogAudience>();
  readonly events = new Map<RuleNode, ResolvedEvents>();
  readonly identifiers = new Map<RuleNode, IdentifierCondition>();
  readonly comparings = new Map<RuleNode, Comparing>();
  private searches = 0;
  private readonly scans = new Set<string>();
  private readonly heights = new Map<RuleNode, number>();
  private values = 0;
  private readonly past = { layers: 0, lookUps: 0 };

  constructor(
    private readonly catalog: Catalog,
    private readonly options: ResolveOptions,
  ) {}

  /** Returns the node's height. A node seen before is not walked again, so diamonds stay cheap. */
  visit(node: RuleNode, place: Place): number {
    const name = place.entry ?? node.id ?? place.path;
    const known = this.heights.get(node);
    if (place.depth + (known ?? 0) > EXPANDED_LIMITS.depth) {
      throw new CorralError("rule.tooDeep", { limit: EXPANDED_LIMITS.depth }, { node: name });
    }
    if (known !== undefined) return known;

    const height = this.inspect(node, name, place);
    this.heights.set(node, height);
    if (this.heights.size > EXPANDED_LIMITS.nodes) {
      throw new CorralError("rule.tooManyNodes", { limit: EXPANDED_LIMITS.nodes });
    }
    return height;
  }

  private inspect(node: RuleNode, name: string, place: Place): number {
    const refuse: Refuse = (code, params = {}) => {
      const error = new CorralError(
        code,
        { node: node.id ?? place.path, ...params },
        { node: name },
      );
      const within = place.inside.at(-1);
      if (within === undefined) throw error;
      const details = { node: name, reason: error.message };
      throw isTag(within)
        ? new CorralError("rule.brokenTag", { ...details, tag: within.key }, { node: name })
        : new CorralError(
            "rule.brokenAudience",
            { ...details, audience: within.name },
            { node: name },
          );
    };
    const below = (child: RuleNode, step: string): number =>
      1 + this.visit(child, { ...place, path: `${place.path}.${step}`, depth: place.depth + 1 });

    switch (node.type) {
      case "all":
        return 0;
      case "tag":
      case "range":
      case "has":
      case "text":
      case "anniversary": {
        const condition = this.readCondition(node, refuse);
        this.conditions.set(node, { ...condition, node: name });
        return condition.tag.derived ? this.enter(condition.tag, name, place) : 0;
      }
      case "identifier":
        if (node.domain || node.country) this.countSearch();
        this.identifiers.set(node, readIdentifierCondition(this.catalog, node, name, refuse));
        return 0;
      case "top":
      case "draw":
      case "sharing": {
        this.countSearch();
        const heights = [node.type === "sharing" ? below(node.with, "with") : below(node.of, "of")];
        // Its tags are resolved as conditions, so that cycles, limits and warnings reach them too.
        const visitOwn = (condition: TagConditionNode): void => {
          const own = Object.assign(condition, { id: node.id });
          heights.push(1 + this.visit(own, { ...place, depth: place.depth + 1 }));
        };
        this.comparings.set(node, readComparing(this.catalog, node, visitOwn, refuse));
        return Math.max(...heights);
      }
      case "audience": {
        const audience =
          this.catalog.findAudience(node.audience) ??
          refuse("rule.unknownAudience", { audience: node.audience });
        this.audiences.set(node, audience);
        return this.enter(audience, name, place);
      }
      case "event":
      case "sequence":
        this.events.set(node, this.readEvents(node, name, refuse));
        return 0;
      case "not":
        return below(node.child, "child");
      case "except":
        return Math.max(below(node.include, "include"), below(node.exclude, "exclude"));
      case "and":
      case "or":
      case "atLeast":
        if (node.children.length === 0) refuse("rule.noChildren", { type: node.type });
        if (node.type === "atLeast" && node.count > node.children.length) {
          refuse("rule.countTooHigh", { count: node.count, children: node.children.length });
        }
        return Math.max(...node.children.map((child, index) => below(child, `children[${index}]`)));
    }
  }

  private readCondition(node: TagConditionNode, refuse: Refuse): Omit<TagCondition, "node"> {
    const tag = this.catalog.findTag(node.tag) ?? refuse("rule.unknownTag", { tag: node.tag });
    if (tag.isUnbuilt) refuse("rule.unbuiltTag", { tag: tag.key });
    const { dimensions = {} } = node;
    const isWhole =
      Object.keys(dimensions).length === 0 && (node.type === "has" || tag.dimensions.length === 0);
    const combination = isWhole ? undefined : selectCombination(tag, dimensions, refuse);
    const day = today(this.options.now ?? new Date(), this.catalog.workspace.timeZone);
    const selection = selectionOf(tag, node, day, refuse);
    if (selection.type === "values")
      this.countValues(Math.max(selection.values.length, selection.keys.size));
    if (selection.type === "matching") this.countSearch();
    const asOf = asOfOf(node);
    if (!asOf) return { tag, combination, selection };
    const earlier = tagAsOf(this.catalog, tag, asOf, day, refuse);
    this.countPast(earlier, selection);
    return { tag: earlier, combination, selection };
  }

  private countPast({ layers }: CatalogTag, selection: Selection): void {
    this.past.layers += layers.length;
    this.past.lookUps += layers.length * (selection.type === "values" ? selection.keys.size : 1);
    if (this.past.layers > PAST_LIMITS.layers || this.past.lookUps > PAST_LIMITS.lookUps)
      throw new CorralError("history.tooMuchRead", PAST_LIMITS);
  }

  private readEvents(
    node: ConditionOf<"event" | "sequence">,
    name: string,
    refuse: Refuse,
  ): ResolvedEvents {
    for (const { where = [] } of stepsOf(node)) {
      for (const test of where)
        this.countValues((test.in?.length ?? 0) + (test.notIn?.length ?? 0));
    }
    const reader = new EventReader(this.catalog, this.options.now ?? new Date(), refuse, name);
    const condition = readEventCondition(reader, node, this.catalog.workspace.events, refuse);
    // Each different condition on events is a scan of its own, so their number is limited.
    if (this.scans.add(condition.piece.key).size > EVENT_RULE_LIMITS.conditions) {
      throw new CorralError("event.tooManyConditions", { limit: EVENT_RULE_LIMITS.conditions });
    }
    return { ...condition, node: name, warnings: reader.warnings, validUntil: reader.validUntil };
  }

  private countSearch(): void {
    if (++this.searches > RULE_LIMITS.searches)
      throw new CorralError("rule.tooManySearches", { limit: RULE_LIMITS.searches });
  }

  private countValues(values: number): void {
    this.values += values;
    if (this.values > EXPANDED_LIMITS.values) {
      throw new CorralError("rule.tooManyValues", { limit: EXPANDED_LIMITS.values });
    }
  }

  private enter(entry: Entry, name: string, place: Place): number {
    const inside = [...place.inside, entry];
    const isSelf =
      entry.id === (isTag(entry) ? this.options.savingTagId : this.options.savingAudienceId);
    if (isSelf || place.inside.includes(entry)) {
      const chain = [...(isSelf ? [entry] : []), ...inside].map((each) => each.name).join(" → ");
      throw new CorralError("rule.cycle", { node: name, chain }, { node: name });
    }
    const within = { path: "root", depth: place.depth + 1, inside, entry: name };
    return Math.max(0, ...rulesOf(entry).map(({ root }) => 1 + this.visit(root, within)));
  }
}

/** Looks up every tag and audience, and refuses anything that has no meaning. Nothing is ever dropped. */
export function resolveRules(
  catalog: Catalog,
  roots: readonly RuleNode[],
  options: ResolveOptions = {},
): Resolution {
  const resolver = new Resolver(catalog, { ...options, now: options.now ?? new Date() });
  for (const root of roots) resolver.visit(root, { path: "root", depth: 0, inside: [] });
  return resolver;
}
