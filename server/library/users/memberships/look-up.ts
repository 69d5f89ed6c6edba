import { union } from "es-toolkit";
import type { SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogAudience } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { MembershipBatch, MembershipResults } from "#shared/memberships";
import { placesAbove } from "../../priorities/behind";
import { suppressedIn } from "../../suppression/users";
import { type CatalogPlan, planAudiences, planCatalog } from "../plan";
import { findUsers } from "./find-users";

interface Choice {
  readonly ids: readonly string[];
  /** Those of the audiences, and then those of the places above them. */
  readonly sets: readonly SetNode[];
  /** For each audience, where the places above it are in `sets`. */
  readonly above: readonly (readonly number[])[];
  /** The audiences that are left out because they are broken. */
  readonly undecided: string[];
}

/** The cache knows a list of sets by its identity, so the usual one is made once. */
const defaultChoices = new WeakMap<CatalogPlan, Choice>();

/** The audiences, followed by the places above them that are not among them. */
function withPlacesAbove(
  catalog: Catalog,
  audiences: readonly CatalogAudience[],
): Pick<Choice, "ids" | "above"> & { all: CatalogAudience[] } {
  const hasPlaces = catalog.audiences.some(({ groupId }) => groupId);
  const places = audiences.map(({ id }) => (hasPlaces ? placesAbove(catalog, id) : []));
  const all = union(audiences, places.flat());
  const above = places.map((own) => own.map((place) => all.indexOf(place)));
  return { ids: audiences.map(({ id }) => id), all, above };
}

async function chooseUnarchived(stores: Stores, catalog: Catalog): Promise<Choice> {
  const plan = await planCatalog(stores, catalog, {});
  const known = defaultChoices.get(plan);
  if (known) return known;
  const setsByAudience = new Map(plan.audiences.map(({ audience, set }) => [audience, set]));
  const unarchived = [...setsByAudience.keys()].filter(({ archived }) => !archived);
  // An audience is broken if a place above it is, so each of these has its set.
  const { all, ...chosen } = withPlacesAbove(catalog, unarchived);
  const choice = {
    ...chosen,
    sets: all.flatMap((audience) => setsByAudience.get(audience) ?? []),
    undecided: plan.undecided.flatMap(({ kind, id }) => (kind === "audience" ? id : [])),
  };
  defaultChoices.set(plan, choice);
  return choice;
}

/** A broken audience that is asked for by name is refused. "Not a member" would be a guess. */
async function chooseNamed(
  stores: Stores,
  catalog: Catalog,
  names: readonly string[],
): Promise<Choice> {
  const audiences = [...new Set(names.map((name) => catalog.requireAudience(name)))];
  const { all, ...chosen } = withPlacesAbove(catalog, audiences);
  return { ...chosen, sets: await planAudiences(stores, catalog, all), undecided: [] };
}

async function findAll(
  stores: Stores,
  catalog: Catalog,
  { ids, type }: MembershipBatch,
): Promise<number[][]> {
  const found: number[][] = [];
  const turns = takeTurns();
  for (const id of ids) {
    if (turns.isOver()) await turns.next();
    found.push(await findUsers(stores, catalog, type, id, ids.length));
  }
  return found;
}

/** By each audience's current rule and the current data. A suppressed user is in none. */
export async function lookUpMemberships(
  stores: Stores,
  batch: MembershipBatch,
): Promise<MembershipResults> {
  const { planning } = stores.memory.memberships;
  const question = JSON.stringify(batch.audiences ?? null);
  // A ranking may take longer to plan than tracking takes to publish again. Look-ups that come meanwhile wait, and
  // then share one catalog, where each would otherwise queue a plan of its own.
  await planning.get(question);
  const catalog = await stores.catalog.read();
  const choosing = batch.audiences
    ? chooseNamed(stores, catalog, batch.audiences)
    : chooseUnarchived(stores, catalog);
  const settle = (): boolean => planning.delete(question);
  planning.set(question, choosing.then(settle, settle));
  const [{ ids, sets, above, undecided }, found, suppressed] = await Promise.all([
    choosing,
    findAll(stores, catalog, batch),
    suppressedIn(stores, catalog),
  ]);
  // In the order of their codes, so that each block of bitmaps is needed once.
  const answers = new Map<number, boolean[]>();
  const optedOut = new Set<number>();
  const turns = takeTurns();
  const { memory } = stores;
  for (const code of [...new Set(found.flat())].sort((left, right) => left - right)) {
    if (turns.isOver()) await turns.next();
    answers.set(code, await memory.memberships.holding(stores, catalog, sets, code));
    if (suppressed.length === 0) continue;
    const [isSuppressed] = await memory.memberships.holding(stores, catalog, suppressed, code);
    if (isSuppressed) optedOut.add(code);
  }
  return {
    results: batch.ids.map((id, place) => {
      const codes = found[place] ?? [];
      // As in a package, an ID is withheld if any of its users is suppressed.
      const isSuppressed = codes.some((code) => optedOut.has(code));
      const users = isSuppressed ? [] : codes.map((code) => answers.get(code));
      // Also as in a package, an ID that users of two places share belongs to the higher one.
      const isTaken = (index: number): boolean =>
        users.some((answer) => !answer?.[index] && above[index]?.some((own) => answer?.[own]));
      const audiences = ids.filter(
        (_, index) => users.some((answer) => answer?.[index]) && !isTaken(index),
      );
      return { id, users: codes.length, suppressed: isSuppressed, audiences };
    }),
    undecided,
  };
}
