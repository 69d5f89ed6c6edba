import type { Run } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import type { CatalogAudience } from "#kernel/catalog/catalog";
import { placesAbove } from "#library/priorities/behind";

/** The users whose addresses the audience has to leave to a higher place of a priority group. */
export async function findUsersAbove(run: Run, audience: CatalogAudience): Promise<SetNode> {
  const { catalog, sets } = run;
  const above = placesAbove(catalog, audience.id);
  if (above.length === 0) return sets.nobody;
  const users = await Promise.all(above.map(({ rule }) => run.plan(rule)));
  return sets.except(sets.or(users), await run.plan(audience.rule));
}
