import type { Catalog } from "#kernel/catalog/catalog";
import { refuseFeedback } from "#kernel/catalog/feedback";
import { usesOfRule } from "#kernel/catalog/uses";
import { CorralError } from "#shared/errors";
import { mapChildren, type RuleContent, type RuleNode, TAG_FIELDS } from "#shared/rule";
import { nodesById } from "./ids";
import { type ResolveOptions, resolveRules } from "./resolve";

/** Refuses a rule that has no meaning. Returns it as it is stored: audiences by ID, tags by their own key. */
export function checkRule(
  catalog: Catalog,
  rule: RuleContent,
  options: ResolveOptions = {},
): RuleContent {
  nodesById([rule.root]);
  resolveRules(catalog, [rule.root], options);
  refuseFeedback(catalog, rule, options.savingTagId ?? options.savingAudienceId);
  function asStored(node: RuleNode): RuleNode {
    if (node.type === "audience")
      return { ...node, audience: catalog.requireAudience(node.audience).id };
    const keys = TAG_FIELDS.flatMap((field) => {
      const key: unknown = Reflect.get(node, field);
      return typeof key === "string" ? [[field, catalog.requireTag(key).key]] : [];
    });
    return { ...mapChildren(node, asStored), ...Object.fromEntries(keys) };
  }
  return { ...rule, root: asStored(rule.root) };
}

/** A checked rule may keep a draft or retired tag that the rules it replaces had, but not add one. */
export function refuseInactiveTags(
  catalog: Catalog,
  rule: RuleContent,
  replaced: readonly RuleContent[],
): void {
  const had = new Set(replaced.flatMap((each) => usesOfRule(each).tagKeys));
  for (const key of usesOfRule(rule).tagKeys) {
    const { state } = catalog.requireTag(key);
    if (state !== "active" && !had.has(key))
      throw new CorralError("tag.notActive", { tag: key, state });
  }
}
