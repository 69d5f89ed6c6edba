import type { Catalog } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import { CorralError } from "#shared/errors";
import { nodesOf, type RuleContent } from "#shared/rule";

/**
 * A derived tag has only the values that it defines. No import can bring another, so a saved rule
 * that excluded one would exclude nobody, for good.
 */
export function refuseUndefinedValues(catalog: Catalog, rule: RuleContent): void {
  for (const node of nodesOf(rule.root)) {
    if (node.type !== "tag") continue;
    const tag = catalog.requireTag(node.tag);
    if (!tag.definition) continue;
    const defined = new Set(tag.definition.values.map(({ value }) => valueKey(tag, value)));
    const value = node.in.find((each) => !defined.has(valueKey(tag, each)));
    if (value !== undefined) {
      throw new CorralError("tag.undefinedValue", { tag: tag.key, value: String(value) });
    }
  }
}
