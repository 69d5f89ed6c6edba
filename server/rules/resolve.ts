import type { Catalog, CatalogAudience, CatalogTag } from "../catalog/catalog";
import { CorralError } from "../shared/errors";
import type { ConditionOf, RuleNode } from "../shared/rule";
import { today } from "../shared/values";
import { type Refuse, type Selection, selectRange, selectValues } from "./selection";

/** Counted through the audiences that a rule uses, each audience once. */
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
}

interface Place {
  readonly path: string;
  readonly depth: number;
  /** The audiences being expanded, outermost first, and the caller's node that led into them. */
  readonly inside: readonly CatalogAudience[];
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
      const audience = place.inside.at(-1)?.name;
      if (audience === undefined) throw error;
      const details = { node: name, audience, reason: error.message };
      throw new CorralError("rule.brokenAudience", details, { node: name });
    };
    const below = (child: RuleNode, step: string): number =>
      1 + this.visit(child, { ...place, path: `${place.path}.${step}`, depth: place.depth + 1 });

    switch (node.type) {
      case "all":
        return 0;
      case "tag":
      case "range":
      case "has":
        this.conditions.set(node, { ...this.readCondition(node, refuse), node: name });
        return 0;
      case "audience":
        return this.enterAudience(node, name, place, refuse);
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
      case "tag":
        this.values += node.in.length;
        if (this.values > EXPANDED_LIMITS.values) {
          throw new CorralError("rule.tooManyValues", { limit: EXPANDED_LIMITS.values });
        }
        return { tag, selection: selectValues(tag, node, refuse) };
    }
  }

  private enterAudience(
    node: ConditionOf<"audience">,
    name: string,
    place: Place,
    refuse: Refuse,
  ): number {
    const audience =
      this.catalog.findAudience(node.audience) ??
      refuse("rule.unknownAudience", { audience: node.audience });
    const inside = [...place.inside, audience];
    const isSelf = audience.id === this.options.savingAudienceId;
    if (isSelf || place.inside.includes(audience)) {
      const chain = [...(isSelf ? [audience] : []), ...inside].map((each) => each.name).join(" → ");
      throw new CorralError("rule.cycle", { node: name, chain }, { node: name });
    }
    this.audiences.set(node, audience);
    if (audience.members) return 0;
    return (
      1 +
      this.visit(audience.rule.root, { path: "root", depth: place.depth + 1, inside, entry: name })
    );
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
