// A tag is personal if an admin says so, or else if its values look it. They are then guarded as identifiers are.

import type { Catalog, CatalogTag, TagLayer } from "../catalog/catalog";
import type { Transaction } from "../db/types";
import { behaviourDefinitionSchema } from "../shared/behaviours";
import { CorralError } from "../shared/errors";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";
import { among, array, sql, tuple } from "../warehouse/sql";
import { areEnough, countPersonal, LONGEST_LOOKED_AT, type Look, lookOf } from "./look";
import { maskStray } from "./mask";
import { markOfProperty } from "./properties";

const VALUES_SAMPLED = 100;

function addressOf({ version, field }: TagLayer): number {
  return version * 2 ** 16 + field;
}

/** A layer never changes, so each is sampled once, evenly from its commonest value to its rarest. */
async function readLooks(
  { warehouse, memory }: Stores,
  layers: readonly TagLayer[],
): Promise<Map<TagLayer, Look>> {
  const known = new Map(layers.map((layer) => [layer, memory.looks.get(addressOf(layer))]));
  const unknown = layers.filter((layer) => !known.get(layer));
  const strides = unknown.map(({ layout }) => Math.ceil((layout.values || 1) / VALUES_SAMPLED));
  const rows =
    unknown.length === 0
      ? []
      : await warehouse.home.rows<{ address: number; labels: string[] }>(
          sql`SELECT toUInt64(version) * 65536 + field AS address, groupArray(leftUTF8(label, ${LONGEST_LOOKED_AT})) AS labels
            FROM tag_values
            PREWHERE (ordinal - 1) % transform(address, ${array("UInt64", unknown.map(addressOf))}, ${array("UInt32", strides)}, 1) = 0
            WHERE (version, field) IN ${among(
              "Tuple(UInt32, UInt32)",
              unknown.map(({ version, field }) => tuple(version, field)),
            )}
            GROUP BY address`,
        );
  for (const { address, labels } of rows) memory.looks.set(address, lookOf(labels));
  return new Map(
    layers.map((layer) => [
      layer,
      known.get(layer) ?? memory.looks.get(addressOf(layer)) ?? lookOf([]),
    ]),
  );
}

function seemsPersonal(tag: CatalogTag, looks: ReadonlyMap<TagLayer, Look>): boolean {
  let [personal, values] = [0, 0];
  for (const layer of tag.layers) {
    const look = looks.get(layer);
    if (!look?.values) continue;
    const name = [tag.key, ...tag.dimensions].join(" ");
    personal += (countPersonal(name, look) * layer.layout.values) / look.values;
    values += layer.layout.values;
  }
  return areEnough(personal, values);
}

/** The IDs of the behaviour tags that repeat the values of a property that is marked personal. */
async function findHeirs({ db }: Stores, catalog: Catalog): Promise<number[]> {
  const events = [...catalog.workspace.events.names.values()];
  if (!events.some(({ personal }) => personal.some((mark) => mark.isPersonal))) return [];
  return (await db.behaviour.findMany()).flatMap(({ tagId, definition }) => {
    const { event, aggregate, property = "", by } = behaviourDefinitionSchema.parse(definition);
    const repeated = aggregate === "distinct" ? by : [property, ...by];
    return repeated.some((name) => markOfProperty(catalog, event, name)) ? tagId : [];
  });
}

/** Not for use inside a transaction, since it may read the metadata store. */
export async function findPersonalTags(
  stores: Stores,
  catalog: Catalog,
  tags: readonly CatalogTag[] = catalog.tags,
): Promise<CatalogTag[]> {
  const unmarked = tags.filter(({ personalMark }) => personalMark === null);
  const candidates = unmarked.filter(
    ({ kind, dimensions }) => kind === "choice" || kind === "number" || dimensions.length > 0,
  );
  const looks = await readLooks(
    stores,
    candidates.flatMap(({ layers }) => layers),
  );
  const heirs = unmarked.length > 0 ? await findHeirs(stores, catalog) : [];
  return tags.filter(
    (tag) => tag.personalMark ?? (heirs.includes(tag.id) || seemsPersonal(tag, looks)),
  );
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

/** Folded. Deleting a tag does not make its column, or what reports kept of it, any less personal. */
export async function readDeletedPersonalKeys(db: Transaction): Promise<Set<string>> {
  const where = { deletedAt: { not: null }, personalMark: true };
  const tags = await db.tag.findMany({ where, select: { key: true } });
  return new Set(tags.map(({ key }) => foldName(key)));
}
