// A formula tag is stored, so counting a rule never looks behind it. These checks do, when something is saved.
import { CorralError } from "#shared/errors";
import type { RuleContent } from "#shared/rule";
import { hasRecipe } from "#shared/tags";
import type { Catalog } from "./catalog";
import { type Entry, entriesBehind, inputsOf, isTag, namedBy } from "./uses";

/** Refuses inputs that are built on the entry `id`, and names the shortest way round. */
export function refuseCycle(catalog: Catalog, id: Entry["id"], inputs: readonly Entry[]): void {
  const chains = new Map(inputs.map((input) => [input, [input]]));
  for (const [entry, chain] of chains) {
    if (entry.id === id) {
      const names = [entry, ...chain].map((each) => (isTag(each) ? each.key : each.name));
      throw new CorralError("formula.cycle", { chain: names.join(" → ") });
    }
    for (const input of inputsOf(catalog, entry)) {
      if (!chains.has(input)) chains.set(input, [...chain, input]);
    }
  }
}

/** Such a tag lags behind its inputs, and hides from tracking and loads which of their values give consent. */
export function refuseAsConsent(catalog: Catalog, rule: RuleContent): void {
  const tags = [...entriesBehind(catalog, [rule])].filter(isTag);
  const tag = tags.find(({ source }) => hasRecipe(source));
  if (tag) throw new CorralError("recipe.asConsent", { tag: tag.key });
}

/** For a rule that is about to become that of the audience or derived tag `id`. */
export function refuseFeedback(
  catalog: Catalog,
  rule: RuleContent,
  id: Entry["id"] | undefined,
): void {
  if (id === undefined || !catalog.tags.some(({ source }) => hasRecipe(source))) return;
  refuseCycle(catalog, id, namedBy(catalog, [rule]));
  const behindConsent = entriesBehind(catalog.whole, [...catalog.workspace.consent.values()]);
  if ([...behindConsent].some((entry) => entry.id === id)) refuseAsConsent(catalog, rule);
}
