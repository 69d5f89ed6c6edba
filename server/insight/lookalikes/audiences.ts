import type { Run } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogAudience, CatalogTag } from "#kernel/catalog/catalog";
import { originIdsBehind } from "#kernel/catalog/uses";
import type { RuleNode } from "#shared/rule";
import { type Criteria, findCriteria } from "../tgi/defining";

type Role = "seed" | "negatives" | "pool";

export interface ModelAudiences {
  readonly seed: CatalogAudience;
  readonly negatives: CatalogAudience | undefined;
  readonly pool: CatalogAudience | undefined;
}

export function requireAudiences(
  catalog: Catalog,
  names: Partial<Record<Role, string>> & { seed: string },
): ModelAudiences {
  const find = (name: string | undefined): CatalogAudience | undefined =>
    name === undefined ? undefined : catalog.requireAudience(name);
  return {
    seed: catalog.requireAudience(names.seed),
    negatives: find(names.negatives),
    pool: find(names.pool),
  };
}

export function listAudiences({ seed, negatives, pool }: ModelAudiences): CatalogAudience[] {
  return [seed, negatives ?? [], pool ?? []].flat();
}

/** The tags behind the audiences. If one is restricted, so is the model. */
export function tagIdsBehind(catalog: Catalog, audiences: ModelAudiences): number[] {
  return originIdsBehind(catalog, listAudiences(audiences));
}

/**
 * The users of whom any of the tags says something. The rest all score alike, so they could only be picked at random.
 * A count of 0 says nothing, since everyone without events has it.
 */
export function planKnown(run: Run, tags: readonly CatalogTag[]): Promise<SetNode> {
  const children = tags.map(
    ({ key: tag, startsAtZero }): RuleNode =>
      startsAtZero ? { type: "not", child: { type: "tag", tag, in: [0] } } : { type: "has", tag },
  );
  return run.plan({ version: 1, root: { type: "or", children } });
}

export function criteriaOf(run: Run, audiences: ModelAudiences): Promise<Criteria> {
  const rules = listAudiences(audiences).map(({ rule }) => rule);
  return findCriteria(run.stores.db, run.catalog, rules);
}

/** A user in both the seed and the negatives counts as seed. The others are everyone else, and the candidates those of them in the pool. */
export async function planAudiences(
  run: Run,
  audiences: ModelAudiences,
): Promise<Record<Role | "others" | "candidates", SetNode>> {
  const { sets } = run;
  const seed = await run.plan(audiences.seed.rule);
  const negatives = audiences.negatives
    ? sets.except(await run.plan(audiences.negatives.rule), seed)
    : sets.nobody;
  const pool = audiences.pool ? await run.plan(audiences.pool.rule) : sets.everyone;
  const others = sets.not(sets.or([seed, negatives]));
  return { seed, negatives, pool, others, candidates: sets.and([pool, others]) };
}
