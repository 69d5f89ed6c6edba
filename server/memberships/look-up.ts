import type { Catalog } from "../catalog/catalog";
import { resolveRules } from "../rules/resolve";
import { CorralError } from "../shared/errors";
import type { MembershipBatch, MembershipResults } from "../shared/memberships";
import type { Stores } from "../stores";
import { type CatalogPlan, planCatalog } from "../users/plan";
import { findUsers } from "./find-users";

/** A broken audience that is asked for by name is refused. "Not a member" would be a guess. */
function chooseAudiences(
  catalog: Catalog,
  plan: CatalogPlan,
  names: readonly string[] | undefined,
): CatalogPlan["audiences"] {
  if (!names) return plan.audiences.filter(({ audience }) => !audience.archived);
  return [...new Set(names.map((name) => catalog.requireAudience(name)))].map((audience) => {
    const planned = plan.audiences.find((candidate) => candidate.audience === audience);
    if (planned) return planned;
    resolveRules(catalog, [audience.rule.root]);
    throw new CorralError("audience.notFound", { audience: audience.name });
  });
}

/** By each audience's current rule and the current data. */
export async function lookUpMemberships(
  stores: Stores,
  batch: MembershipBatch,
): Promise<MembershipResults> {
  const catalog = await stores.catalog.read();
  const plan = await planCatalog(stores, catalog, {});
  const chosen = chooseAudiences(catalog, plan, batch.audiences);
  const sets = chosen.map(({ set }) => set);

  const found: number[][] = [];
  for (const id of batch.ids) found.push(await findUsers(stores, catalog, batch.type, id));
  // In the order of their codes, so that each block of bitmaps is needed once.
  const answers = new Map<number, boolean[]>();
  for (const code of [...new Set(found.flat())].sort((left, right) => left - right)) {
    answers.set(code, await stores.memory.memberships.holding(stores.warehouse, sets, code));
  }
  return {
    results: batch.ids.map((id, place) => {
      const users = (found[place] ?? []).map((code) => answers.get(code));
      const holding = chosen.filter((_, index) => users.some((answer) => answer?.[index]));
      return { id, users: users.length, audiences: holding.map(({ audience }) => audience.id) };
    }),
    undecided: batch.audiences
      ? []
      : plan.undecided.flatMap(({ kind, id }) => (kind === "audience" ? id : [])),
  };
}
