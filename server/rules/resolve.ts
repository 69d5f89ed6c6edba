import type { Catalog, CatalogAudience, CatalogTag } from "../catalog/catalog";
import { type Entry, isTag, rulesOf } from "../catalog/uses";
import { CorralError } from "../shared/errors";
import type { ConditionOf, RuleNode } from "../shared/rule";
import { today } from "../shared/values";
import { type Refuse, type Selection, selectRange, selectValues } from "./selection";

/** Counted through the audiences and derived tags that a rule uses, each of them once. */
export const EXPANDED_LIMITS = { nodes: 50_000, depth: 200, values: 1_000_000 } as const;

export interface TagCondition {
  readonly tag: CatalogTag;
  readonly selection: Selection;
  /** The node that a warning about this condition is shown on. */
  readonly node: string;
}

/** What the names in some rules stand for. Having one proves that the rules are valid. */
export interface Resolution {
  readonly conditions: ReadonlyMap<RuleNode, TagCondition>;
  readonly audiences: ReadonlyMap<RuleNode, CatalogAudience>;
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
  private readonly heights = new Map<RuleNode, number>();
  private values = 0;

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
      case "has": {
        const condition = this.readCondition(node, refuse);
        this.conditions.set(node, { ...condition, node: name });
        return condition.tag.derived ? this.enter(condition.tag, name, place) : 0;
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
        return refuse("rule.noEvents", { type: node.type });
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

  private readCondition(
    node: ConditionOf<"tag" | "range" | "has">,
    refuse: Refuse,
  ): { tag: CatalogTag; selection: Selection } {
    const tag = this.catalog.findTag(node.tag) ?? refuse("rule.unknownTag", { tag: node.tag });
    const dimension = Object.keys(node.dimensions ?? {}).find(
      (key) => !tag.dimensions.includes(key),
    );
    if (dimension !== undefined) refuse("rule.unknownDimension", { tag: tag.key, dimension });

    switch (node.type) {
      case "has":
        return { tag, selection: { type: "any" } };
      case "range": {
        const day = today(this.options.now ?? new Date(), this.catalog.workspace.timeZone);
        return { tag, selection: selectRange(tag, node, day, refuse) };
      }
      case "tag": {
        const selection = selectValues(tag, node, refuse);
        this.values += Math.max(node.in.length, selection.keys.size);
        if (this.values > EXPANDED_LIMITS.values) {
          throw new CorralError("rule.tooManyValues", { limit: EXPANDED_LIMITS.values });
        }
        return { tag, selection };
      }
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
