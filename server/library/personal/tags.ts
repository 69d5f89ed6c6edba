// A tag is personal if an admin says so, or else if its values look it. They are then guarded as identifiers are.

import type { Catalog, CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { pastLayersOf } from "#kernel/catalog/history";
import { addressOf } from "#kernel/catalog/layout";
import { withRepeated } from "#kernel/catalog/uses";
import {
  areEnough,
  countPersonal,
  LONGEST_LOOKED_AT,
  type Look,
  lookOf,
} from "#kernel/masking/look";
import { maskStray } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { among, array, sql, tuple } from "#platform/warehouse/sql";
import {
  type BehaviourDefinition,
  behaviourDefinitionSchema,
  namedValueOf,
} from "#shared/behaviours";
import { DIMENSION_SEPARATOR, MOST_DIMENSIONS } from "#shared/dimensions";
import { CorralError } from "#shared/errors";
import { BEHAVIOUR_SOURCE } from "#shared/tags";
import { foldName } from "#shared/text";
import { readMetricOrigins } from "./metrics";
import { markOfProperty } from "./properties";

const VALUES_SAMPLED = 100;

function strideOf({ layout }: TagLayer): number {
  return Math.ceil((layout.values || 1) / VALUES_SAMPLED);
}

/** A `Look` for each dimension, and then one for the values themselves. */
function lookAtParts(labels: readonly string[]): Look[] {
  const rows = labels.map((label) => label.split(DIMENSION_SEPARATOR));
  const length = Math.min(MOST_DIMENSIONS + 1, Math.max(...rows.map((row) => row.length)));
  return Array.from({ length }, (_, part) => lookOf(rows.flatMap((row) => row[part] ?? [])));
}

/** A layer never changes, so each is sampled once, evenly from its commonest value to its rarest. */
async function readLooks(
  { warehouse, memory }: Stores,
  layers: readonly TagLayer[],
): Promise<Map<TagLayer, Look[]>> {
  const known = new Map(layers.map((layer) => [layer, memory.looks.get(addressOf(layer))]));
  const unknown = layers.filter((layer) => !known.get(layer));
  const strides = unknown.map(strideOf);
  const rows =
    unknown.length === 0
      ? []
      : await warehouse.home.rows<{ address: number; labels: string[] }>(
          sql`SELECT toUInt64(version) * 65536 + field AS address, groupArray(leftUTF8(label, ${LONGEST_LOOKED_AT})) AS labels
            FROM tag_values
            PREWHERE (ordinal - 1) % transform(address, ${array("UInt64", unknown.map(addressOf))}, ${array("UInt32", strides)}, 1) = 0
            WHERE (version, field) IN ${among(
              "Tuple(UInt32, UInt32)",
              unknown.map(({ allocation, field }) => tuple(allocation, field)),
            )}
            GROUP BY address`,
        );
  for (const { address, labels } of rows) memory.looks.set(address, lookAtParts(labels));
  return new Map(
    layers.map((layer) => [layer, known.get(layer) ?? memory.looks.get(addressOf(layer)) ?? []]),
  );
}

/** Each dimension is judged by its own name, and the values by the tag's and by that of the property that they repeat. */
function seemsPersonal(
  tag: CatalogTag,
  repeated: readonly string[],
  looks: ReadonlyMap<TagLayer, Look[]>,
): boolean {
  const namesOfParts = [...tag.dimensions.map((name) => [name]), [tag.key, ...repeated]];
  // Values that have been replaced can still be asked for in a history, so that is judged too.
  return [tag.layers, pastLayersOf(tag)].some((layers) =>
    namesOfParts.some((names, part) => {
      let personal = 0;
      let values = 0;
      for (const layer of layers) {
        const look = looks.get(layer)?.[part];
        if (!look?.values) continue;
        // Each distinct value of the sample stands for as many as were passed over.
        personal += countPersonal(names, look) * strideOf(layer);
        values += look.values * strideOf(layer);
      }
      return areEnough(personal, values);
    }),
  );
}

/** By the ID of the tag. */
async function readBehaviours(
  { db }: Stores,
  tags: readonly CatalogTag[],
): Promise<Map<number, BehaviourDefinition>> {
  const ids = tags.flatMap(({ id, source }) => (source.type === BEHAVIOUR_SOURCE ? id : []));
  if (ids.length === 0) return new Map();
  const rows = await db.behaviour.findMany({ where: { tagId: { in: ids } } });
  return new Map(rows.map((row) => [row.tagId, behaviourDefinitionSchema.parse(row.definition)]));
}

/** Those that are personal whatever the tags that they are worked out from. */
async function findPersonalByThemselves(
  stores: Stores,
  catalog: Catalog,
  tags: readonly CatalogTag[],
): Promise<CatalogTag[]> {
  const unmarked = tags.filter(({ personalMark }) => personalMark === null);
  const candidates = unmarked.filter(
    ({ kind, dimensions }) => kind === "choice" || kind === "number" || dimensions.length > 0,
  );
  const looks = await readLooks(
    stores,
    candidates.flatMap((tag) => [...tag.layers, ...pastLayersOf(tag)]),
  );
  const behaviours = await readBehaviours(stores, unmarked);
  const origins = await readMetricOrigins(stores.db, catalog, unmarked);
  return tags.filter((tag) => {
    if (tag.personalMark !== null) return tag.personalMark;
    const origin = origins.get(tag.id);
    if (origin) return origin.isMarked || seemsPersonal(tag, origin.names, looks);
    const behaviour = behaviours.get(tag.id);
    if (!behaviour) return seemsPersonal(tag, [], looks);
    const { event, aggregate, property, lookup, by } = behaviour;
    const repeated = property === undefined || aggregate === "distinct" ? [] : [property];
    const properties = [...repeated, ...by.map((own) => namedValueOf(own).property)];
    const isMarked = properties.some((name) => markOfProperty(catalog, event, name));
    const names = repeated.map((name) => lookup?.column ?? name);
    return isMarked || seemsPersonal(tag, names, looks);
  });
}

/**
 * A formula can repeat or disguise what it reads, so its tag is personal if any input is, unless an admin has said
 * otherwise. Not for use inside a transaction, since it may read the metadata store.
 */
export async function findPersonalTags(
  stores: Stores,
  catalog: Catalog,
  tags: readonly CatalogTag[] = catalog.tags,
): Promise<CatalogTag[]> {
  const candidates = withRepeated(catalog, tags);
  const personal = new Set(await findPersonalByThemselves(stores, catalog, candidates));
  return tags.filter((tag) => withRepeated(catalog, [tag]).some((own) => personal.has(own)));
}

/** Part of the transaction that deletes the `personal` tags. A formula that once read one may still repeat its values. */
export async function markRepeatersPersonal(
  transaction: Transaction,
  personal: readonly CatalogTag[],
): Promise<void> {
  const repeatedIds = { hasSome: personal.map(({ id }) => id) };
  await transaction.tag.updateMany({
    where: { repeatedIds, personalMark: null, deletedAt: null },
    data: { personalMark: true },
  });
}

/** The tags whose values the actor may not see. */
export async function findGuardedTags(
  stores: Stores,
  catalog: Catalog,
  tags?: readonly CatalogTag[],
): Promise<CatalogTag[]> {
  return stores.guardsPersonal ? findPersonalTags(stores, catalog, tags) : [];
}

export async function refuseGuardedTags(
  stores: Stores,
  catalog: Catalog,
  tags: readonly CatalogTag[],
): Promise<void> {
  const [tag] = await findGuardedTags(stores, catalog, tags);
  if (tag) throw new CorralError("personal.guarded", { name: tag.key });
}

/** A value of a tag that is not personal, as the actor may see it. An admin who said "not personal" is believed. */
export function showValue(
  { guardsPersonal }: Stores,
  tag: CatalogTag | undefined,
  value: string,
): string {
  return guardsPersonal && !tag?.derived && tag?.personalMark !== false ? maskStray(value) : value;
}

/**
 * The folded keys of deleted personal tags. Deleting a tag does not make its column, or what reports kept of it,
 * any less personal.
 */
export async function readDeletedPersonalKeys(db: Transaction): Promise<Set<string>> {
  const where = { deletedAt: { not: null }, personalMark: true };
  const tags = await db.tag.findMany({ where, select: { key: true } });
  return new Set(tags.map(({ key }) => foldName(key)));
}
