import type { Catalog, CatalogAudience } from "../catalog/catalog";
import { tagsBehind } from "../catalog/uses";
import type { SetNode } from "../rules/sets";
import type { Run } from "../snapshots/run";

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

/** A model would learn these back, and find only the audiences' own rules. */
export function definingTagIds(catalog: Catalog, audiences: ModelAudiences): number[] {
  const tags = listAudiences(audiences).flatMap((audience) => tagsBehind(catalog, audience));
  return [...new Set(tags.map(({ id }) => id))];
}

/** A user in both the seed and the negatives counts as seed. Neither kind is ever a candidate. */
export async function planAudiences(
  run: Run,
  audiences: ModelAudiences,
): Promise<Record<Role | "candidates", SetNode>> {
  const { sets } = run;
  const seed = await run.plan(audiences.seed.rule);
  const negatives = audiences.negatives
    ? sets.except(await run.plan(audiences.negatives.rule), seed)
    : sets.nobody;
  const pool = audiences.pool ? await run.plan(audiences.pool.rule) : sets.everyone;
  return { seed, negatives, pool, candidates: sets.except(pool, sets.or([seed, negatives])) };
}
