import { whileWaiting } from "#engine/counts/options";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import { maskIdentifier } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import { DIMENSION_SEPARATOR, splitCombination } from "#shared/dimensions";
import { MOST_VALUES_SHOWN, type UserPart, type UserProfile } from "#shared/users";
import { findGuardedTags, showValue } from "../personal/tags";
import { labelOf } from "../tags/labels";
import { inValueOrder } from "../tags/order";
import { setsHolding } from "./membership";
import { type Part, readParts } from "./parts";
import { planCatalog } from "./plan";
import { readIdentifiers, readOrdinals } from "./rows";
import { requireCode } from "./user";
import { asMerged, nameValues } from "./values";

/** As the actor may see them. */
export async function listTags(
  stores: Stores,
  catalog: Catalog,
  tags: readonly CatalogTag[],
  held: ReadonlyMap<CatalogTag, string[]>,
  most = MOST_VALUES_SHOWN,
): Promise<UserProfile["tags"]> {
  const guarded = await findGuardedTags(stores, catalog, [...held.keys()]);
  const show = (tag: CatalogTag, value: string): string =>
    guarded.includes(tag) ? maskIdentifier(value) : showValue(stores, tag, value);
  return tags.flatMap((tag) => {
    const own = inValueOrder(tag, held.get(tag) ?? []);
    const values = own
      .slice(0, most)
      .map((value) =>
        value
          .split(DIMENSION_SEPARATOR)
          .map((part) => show(tag, part))
          .join(DIMENSION_SEPARATOR),
      )
      .map((value) =>
        tag.dimensions.length > 0
          ? splitCombination(tag.dimensions, value)
          : { value, ...labelOf(tag, value) },
      );
    return own.length > 0 ? { key: tag.key, name: tag.name, values, total: own.length } : [];
  });
}

function listIdentifiers(
  types: readonly CatalogIdentifierType[],
  identifiersIn: (type: CatalogIdentifierType) => readonly string[] | undefined,
  masked: boolean,
  most: number,
): UserProfile["identifiers"] {
  return types.flatMap((type) => {
    const { key, name } = type;
    const own = [...new Set(identifiersIn(type))].sort();
    const shown = own.slice(0, most);
    const values = masked ? shown.map(maskIdentifier) : shown;
    return own.length > 0 ? { type: key, name, values, total: own.length } : [];
  });
}

async function showPart(
  stores: Stores,
  catalog: Catalog,
  { id, joins, labelsIn }: Part,
  masked: boolean,
  most: number,
): Promise<UserPart> {
  const held = catalog.tags.map((tag) => [tag, asMerged(tag, labelsIn(tag))] as const);
  const values = new Map(held.filter(([, own]) => own.length > 0));
  return {
    id,
    joins: joins.map((join) => ({
      ...join,
      value: masked ? join.value && maskIdentifier(join.value) : join.value,
    })),
    tags: await listTags(stores, catalog, catalog.tags, values, most),
    identifiers: listIdentifiers(catalog.identifierTypes, labelsIn, masked, most),
  };
}

/** All that is known of one user, at one moment. */
export async function readProfile(
  stores: Stores,
  actor: Actor,
  id: string,
  signal?: AbortSignal,
  mostValues = MOST_VALUES_SHOWN,
): Promise<UserProfile> {
  const { warehouse } = stores;
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const code = await requireCode(warehouse, catalog, id, options);

  const {
    audiences,
    derived,
    undecided,
    layers: read,
  } = await planCatalog(stores, catalog, options);
  const tagLayers = [...new Set([...catalog.tags.flatMap(({ layers }) => layers), ...read])];
  const identifierLayers = catalog.identifierTypes.flatMap(({ layers }) => layers);
  const [ordinals, identifiers] = await Promise.all([
    readOrdinals(warehouse, code, tagLayers, options),
    readIdentifiers(warehouse, code, identifierLayers, options),
  ]);
  const sets = [...audiences, ...derived].map(({ set }) => set);
  const [values, holding] = await Promise.all([
    nameValues(warehouse, catalog.tags, ordinals, options),
    setsHolding(warehouse, code, ordinals, sets, options),
  ]);
  for (const { tag, value, set } of derived) {
    if (holding.has(set)) values.set(tag, [...(values.get(tag) ?? []), value]);
  }

  const masked = !actor.scopes.includes("identifiers:read");
  const tags = await listTags(stores, catalog, catalog.tags, values, mostValues);
  await recordAudit(stores.db, actor, {
    action: "user.view",
    subjectId: id,
    after: { name: id, masked },
  });
  const parts: UserPart[] = [];
  for (const part of await readParts(stores, catalog, code))
    parts.push(await showPart(stores, catalog, part, masked, mostValues));
  function identifiersIn({ layers }: CatalogIdentifierType): string[] | undefined {
    const layer = identifiers.current(layers);
    return layer && identifiers.in(layer);
  }
  return {
    id: parts[0]?.id ?? id,
    tags,
    identifiers: listIdentifiers(catalog.identifierTypes, identifiersIn, masked, mostValues),
    parts,
    masked,
    audiences: audiences
      .filter(({ set }) => holding.has(set))
      .map(({ audience: { id, name, archived } }) => ({ id, name, archived }))
      .sort((left, right) => left.name.localeCompare(right.name)),
    undecided,
  };
}
