import type { Catalog, CatalogAudience } from "../catalog/catalog";
import { locate } from "../estimates/locate";
import { normaliser } from "../rules/normalise";
import { type Resolution, resolveRules } from "../rules/resolve";
import { SetBuilder, type SetNode } from "../rules/sets";
import { CorralError } from "../shared/errors";
import type { UserProfile } from "../shared/users";
import { today } from "../shared/values";
import type { Stores } from "../stores";
import type { StatementOptions } from "../warehouse/shard";

interface AudienceSets {
  readonly day: number;
  readonly sets: ReadonlyMap<CatalogAudience, SetNode>;
  readonly undecided: UserProfile["undecided"];
}

// The sets depend on the catalog and, through relative dates, on the day; not on the user.
const planned = new WeakMap<Catalog, AudienceSets>();

/** Every audience's set. Each is resolved on its own, so that a broken one stops no other. */
export async function planAudiences(
  stores: Stores,
  catalog: Catalog,
  options: StatementOptions,
): Promise<AudienceSets> {
  const now = new Date();
  const day = today(now, catalog.workspace.timeZone);
  const known = planned.get(catalog);
  if (known?.day === day) return known;

  const valid: CatalogAudience[] = [];
  const undecided: AudienceSets["undecided"] = [];
  const merged = { conditions: new Map(), audiences: new Map() } satisfies Resolution;
  for (const audience of catalog.audiences) {
    try {
      const { conditions, audiences } = resolveRules(catalog, [audience.rule.root], { now });
      for (const [node, condition] of conditions) merged.conditions.set(node, condition);
      for (const [node, used] of audiences) merged.audiences.set(node, used);
      valid.push(audience);
    } catch (error) {
      if (!(error instanceof CorralError)) throw error;
      undecided.push({ id: audience.id, name: audience.name, problem: error.notice });
    }
  }

  const locations = await locate(stores, merged.conditions.values(), options);
  const toSet = normaliser(new SetBuilder(catalog.workspace.everyone), merged, locations);
  const sets = new Map(valid.map((audience) => [audience, toSet(audience.rule.root)]));
  const plan = { day, sets, undecided };
  planned.set(catalog, plan);
  return plan;
}
