import { resolveRules } from "#engine/rules/resolve";
import type { SetNode } from "#engine/rules/sets";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import type { MembershipBatch, MembershipResults } from "#shared/memberships";
import { suppressedIn } from "../../suppression/users";
import { type CatalogPlan, planCatalog } from "../plan";
import { findUsers } from "./find-users";

interface Choice {
  readonly ids: readonly string[];
  readonly sets: readonly SetNode[];
}

/** The cache knows a list of sets by its identity, so the usual one is made once. */
const defaultChoices = new WeakMap<CatalogPlan, Choice>();

function choiceOf(planned: CatalogPlan["audiences"]): Choice {
  return { ids: planned.map(({ audience }) => audience.id), sets: planned.map(({ set }) => set) };
}

function chooseUnarchived(plan: CatalogPlan): Choice {
  const choice =
    defaultChoices.get(plan) ??
    choiceOf(plan.audiences.filter(({ audience }) => !audience.archived));
  defaultChoices.set(plan, choice);
  return choice;
}

/** A broken audience that is asked for by name is refused. "Not a member" would be a guess. */
function chooseNamed(catalog: Catalog, plan: CatalogPlan, names: readonly string[]): Choice {
  const audiences = [...new Set(names.map((name) => catalog.requireAudience(name)))];
  return choiceOf(
    audiences.map((audience) => {
      const planned = plan.audiences.find((candidate) => candidate.audience === audience);
      if (planned) return planned;
      resolveRules(catalog, [audience.rule.root]);
      throw new CorralError("audience.notFound", { audience: audience.name });
    }),
  );
}

/** By each audience's current rule and the current data. A suppressed user is in none. */
export async function lookUpMemberships(
  stores: Stores,
  batch: MembershipBatch,
): Promise<MembershipResults> {
  const catalog = await stores.catalog.read();
  const plan = await planCatalog(stores, catalog, {});
  const { ids, sets } = batch.audiences
    ? chooseNamed(catalog, plan, batch.audiences)
    : chooseUnarchived(plan);

  const found: number[][] = [];
  for (const id of batch.ids) found.push(await findUsers(stores, catalog, batch.type, id));
  // In the order of their codes, so that each block of bitmaps is needed once.
  const answers = new Map<number, boolean[]>();
  const optedOut = new Set<number>();
  const suppressed = await suppressedIn(stores, catalog);
  const { warehouse, memory } = stores;
  for (const code of [...new Set(found.flat())].sort((left, right) => left - right)) {
    answers.set(code, await memory.memberships.holding(warehouse, sets, code));
    if (suppressed.length === 0) continue;
    const [isSuppressed] = await memory.memberships.holding(warehouse, suppressed, code);
    if (isSuppressed) optedOut.add(code);
  }
  return {
    results: batch.ids.map((id, place) => {
      const codes = found[place] ?? [];
      // As in a package, an ID is withheld if any of its users is suppressed.
      const isSuppressed = codes.some((code) => optedOut.has(code));
      const users = isSuppressed ? [] : codes.map((code) => answers.get(code));
      const audiences = ids.filter((_, index) => users.some((answer) => answer?.[index]));
      return { id, users: codes.length, suppressed: isSuppressed, audiences };
    }),
    undecided: batch.audiences
      ? []
      : plan.undecided.flatMap(({ kind, id }) => (kind === "audience" ? id : [])),
  };
}
