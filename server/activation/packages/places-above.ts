import type { Run } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import type { CatalogAudience } from "#kernel/catalog/catalog";
import { entriesBehind, isTag, usesOfRule } from "#kernel/catalog/uses";
import { ruleOfAudience } from "#shared/audiences";

/**
 * The users of the higher places of any priority group that the audience is built on. An address that one of them
 * shares with a member belongs to the higher campaign alone.
 */
export async function findUsersAbove(run: Run, audience: CatalogAudience): Promise<SetNode> {
  const { catalog, sets } = run;
  const places = [...entriesBehind(catalog, [ruleOfAudience(audience.id)])].flatMap((entry) =>
    !isTag(entry) && entry.groupId ? entry : [],
  );
  const above = places.filter(({ id, groupId }) =>
    places.some((own) => own.groupId === groupId && usesOfRule(own.rule).audienceIds.includes(id)),
  );
  if (above.length === 0) return sets.nobody;
  const users = await Promise.all(above.map(({ rule }) => run.plan(rule)));
  return sets.except(sets.or(users), await run.plan(audience.rule));
}
