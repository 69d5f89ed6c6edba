import { whileWaiting } from "#engine/counts/options";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import { maskIdentifier } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import { DIMENSION_SEPARATOR, splitCombination } from "#shared/dimensions";
import { MOST_VALUES_SHOWN, type UserProfile } from "#shared/users";
import { findGuardedTags, showValue } from "../personal/tags";
import { labelOf } from "../tags/labels";
import { inValueOrder } from "../tags/order";
import { setsHolding } from "./membership";
import { planCatalog } from "./plan";
import { type Cells, readIdentifiers, readOrdinals } from "./rows";
import { requireCode } from "./user";
import { nameValues } from "./values";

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
  cells: Cells<string>,
  masked: boolean,
  most: number,
): UserProfile["identifiers"] {
  return types.flatMap(({ key, name, layers }) => {
    const layer = cells.current(layers);
    const own = [...new Set(layer && cells.in(layer))].sort();
    const shown = own.slice(0, most);
    const values = masked ? shown.map(maskIdentifier) : shown;
    return own.length > 0 ? { type: key, name, values, total: own.length } : [];
  });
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
  return {
    id,
    tags,
    identifiers: listIdentifiers(catalog.identifierTypes, identifiers, masked, mostValues),
    masked,
    audiences: audiences
      .filter(({ set }) => holding.has(set))
      .map(({ audience: { id, name, archived } }) => ({ id, name, archived }))
      .sort((left, right) => left.name.localeCompare(right.name)),
    undecided,
  };
}
