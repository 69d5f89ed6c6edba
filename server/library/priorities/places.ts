// A place is an ordinary audience, whose rule says that it takes what the places above it leave.
import { sum } from "es-toolkit";
import { countSets } from "#engine/counts/count";
import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import { resolveRules } from "#engine/rules/resolve";
import { Catalog, type CatalogAudience } from "#kernel/catalog/catalog";
import { holdoutsOfRules } from "#kernel/catalog/holdouts";
import type { Stores } from "#kernel/stores";
import { ruleOfAudience } from "#shared/audiences";
import { CorralError } from "#shared/errors";
import type { PlaceFigures, PlaceRequest } from "#shared/priorities";
import type { RuleContent, RuleNode } from "#shared/rule";
import { groupsBehind } from "./behind";

export interface Claim {
  readonly source: CatalogAudience;
  readonly cap: number | null;
}

function membersOf(audience: string): RuleNode {
  return ruleOfAudience(audience).root;
}

/** Each place has a draw of its own. With one for all, those who missed a cap would be last in line for the next. */
export function ruleOfPlace(
  groupId: string,
  { source, cap }: Claim,
  above: readonly string[],
): RuleContent {
  const children = above.map(membersOf);
  const exclude: RuleNode =
    children.length === 1 && children[0] ? children[0] : { type: "or", children };
  const include = membersOf(source.id);
  const of: RuleNode = above.length > 0 ? { type: "except", include, exclude } : include;
  const seed = `${groupId} ${source.id}`;
  return { version: 1, root: cap === null ? of : { type: "draw", of, count: cap, seed } };
}

export function readClaims(
  catalog: Catalog,
  groupId: string,
  places: readonly PlaceRequest[],
): Claim[] {
  const claims = places.map(({ audience, cap }) => ({
    source: catalog.requireAudience(audience),
    cap,
  }));
  for (const [position, { source }] of claims.entries()) {
    const { id, name } = source;
    if (claims.findIndex((other) => other.source === source) < position)
      throw new CorralError("priority.repeated", { name });
    if (groupsBehind(catalog, id).includes(groupId))
      throw new CorralError("priority.builtOnPlace", { name });
  }
  return claims;
}

/** The places as they would be saved. One that is not among `kept`, by its source's ID, gets a stand-in. */
export function draftPlaces(
  groupId: string,
  claims: readonly Claim[],
  kept: ReadonlyMap<string, CatalogAudience> = new Map(),
): CatalogAudience[] {
  const places: CatalogAudience[] = [];
  for (const [position, claim] of claims.entries()) {
    // No audience's name begins with a space.
    const standIn = { id: ` ${position}`, name: "", version: 1, archived: false, groupId };
    const above = places.map(({ id }) => id);
    const rule = ruleOfPlace(groupId, claim, above);
    places.push({ ...(kept.get(claim.source.id) ?? standIn), rule });
  }
  return places;
}

/** The members that packages of the place leave out. */
function heldOutOf(catalog: Catalog, placeId: string): RuleNode {
  const { holdoutIds, wanted } = holdoutsOfRules(catalog, [ruleOfAudience(placeId)]);
  const holdouts = holdoutIds.filter((id) => !wanted.includes(id) && catalog.findAudience(id));
  const place = membersOf(placeId);
  return holdouts.length === 0
    ? { type: "except", include: place, exclude: place }
    : { type: "and", children: [place, { type: "or", children: holdouts.map(membersOf) }] };
}

/** What the places would hold, whether or not they have been saved. */
export async function countPlaces(
  stores: Stores,
  catalog: Catalog,
  groupId: string,
  claims: readonly Claim[],
  signal?: AbortSignal,
): Promise<PlaceFigures[]> {
  resolveRules(
    catalog,
    claims.map(({ source }) => membersOf(source.id)),
  );
  const places = draftPlaces(groupId, claims);
  const ids = places.map(({ id }) => id);
  // The sources have been found in the actor's view. A holdout that they answer to may lie outside it.
  const { workspace, tags, identifierTypes, audiences, secrets } = catalog.whole;
  const withPlaces = new Catalog(
    workspace,
    tags,
    identifierTypes,
    [...audiences, ...places],
    secrets,
  );
  const rows = claims.map(({ source }, position): RuleNode[] => [
    membersOf(source.id),
    heldOutOf(withPlaces, ids[position] ?? ""),
    ...ids
      .slice(0, position + 1)
      .map((id): RuleNode => ({ type: "and", children: [source.id, id].map(membersOf) })),
  ]);
  const { sets, toSet } = await planRules(stores, withPlaces, rows.flat(), whileWaiting(signal));
  const counts = await countSets(
    stores,
    catalog,
    sets.everyone,
    rows.flat().map(toSet),
    signal,
    "edits",
  );
  return rows.map((row) => {
    const [eligible = 0, heldOut = 0, ...lost] = counts.splice(0, row.length);
    const count = lost.pop() ?? 0;
    return { eligible, lost, overCap: eligible - sum(lost) - count, count, heldOut };
  });
}
