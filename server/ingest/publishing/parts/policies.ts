// How the parts' values of a tag or an identifier type become their person's.
import { hash } from "node:crypto";
import type { NewLayerTag } from "#engine/layers/outcome";
import { ownerOf } from "#engine/persons/own-values";
import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { isWorkedOut } from "#shared/tags";
import { nameOfStake, stakesOn, type TagStake } from "../../withdrawals/stakes";

export interface Policy {
  readonly owner: number;
  readonly isIdentifier: boolean;
  readonly multiple: boolean;
  readonly hasDimensions: boolean;
  readonly takesNewest: boolean;
  readonly stakes: readonly TagStake[];
}

export interface FieldPolicy extends Policy {
  readonly field: number;
}

type Incoming = Pick<NewLayerTag, "name" | "multiple" | "dimensions">;

export function policyOfType(type: CatalogIdentifierType): Policy {
  return {
    owner: ownerOf(type),
    isIdentifier: true,
    multiple: true,
    hasDimensions: false,
    takesNewest: false,
    stakes: [],
  };
}

export function takesNewest(catalog: Catalog, { name }: Pick<Incoming, "name">): boolean {
  const tag = catalog.whole.findTag(name);
  return tag?.whenMerged === "newest" && !tag.multiple && !isWorkedOut(tag.source);
}

/** For the tag as a load leaves it. `reserved` has the IDs of the tags that do not exist yet. */
export function policyOfTag(
  catalog: Catalog,
  incoming: Incoming,
  replace = false,
  reserved?: ReadonlyMap<string, number>,
): Policy {
  const tag = catalog.whole.findTag(incoming.name);
  return {
    owner: tag?.id ?? reserved?.get(incoming.name) ?? 0,
    isIdentifier: false,
    multiple: incoming.multiple || (!replace && !!tag?.multiple),
    hasDimensions: !!incoming.dimensions?.length,
    takesNewest: takesNewest(catalog, incoming),
    stakes: stakesOn(catalog, incoming.name),
  };
}

/** Own values are written ahead of the transaction that creates their tag, so its ID is taken ahead too. */
export async function reserveTagIds(
  db: Transaction,
  { whole }: Catalog,
  tags: readonly Pick<Incoming, "name">[],
): Promise<Map<string, number>> {
  const names = tags.flatMap(({ name }) => (whole.findTag(name) ? [] : name));
  if (names.length === 0) return new Map();
  const rows = await db.$queryRaw<{ name: string; id: number }[]>`
    SELECT name, nextval('"Tag_id_seq"')::int AS id FROM unnest(${names}::text[]) AS name`;
  return new Map(rows.map(({ name, id }) => [name, id]));
}

/** Whether the load changes what all merged users have, and not only those whom it names. */
export function concernsAllPersons(
  { whole }: Catalog,
  tags: readonly Incoming[],
  replace: boolean,
): boolean {
  const makesMultiple = tags.some(
    ({ name, multiple }) => multiple && whole.findTag(name)?.multiple === false,
  );
  return !!whole.workspace.everyone.merged && (replace || makesMultiple);
}

/** The tags whose values are loaded, and so can be a part's own. */
function loadedTags({ whole }: Catalog): CatalogTag[] {
  return whole.tags.filter(({ layers, source }) => layers.length > 0 && !isWorkedOut(source));
}

/** By the tag's ID: a digest of what people can change in its policy, unless that is the usual one. */
export function stampPolicies(catalog: Catalog): Record<string, string> {
  const entries = loadedTags(catalog).flatMap(({ id, key }) => {
    const marks = stakesOn(catalog, key).map(nameOfStake).sort();
    if (takesNewest(catalog, { name: key })) marks.push("newest");
    return marks.length > 0 ? [[id, hash("sha256", marks.join(), "base64url")]] : [];
  });
  return Object.fromEntries(entries);
}

/** The tags whose values were combined under another policy than today's, such as before a consent rule was set. */
export function findUnsettled(catalog: Catalog): CatalogTag[] {
  const { grouping, everyone } = catalog.workspace;
  if (!grouping || !everyone.merged) return [];
  const stamps = stampPolicies(catalog);
  return loadedTags(catalog).filter(({ id }) => stamps[id] !== grouping.policies[id]);
}
