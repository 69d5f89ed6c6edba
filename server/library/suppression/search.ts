// Finds the users who have an ID that is among some digests.

import { digestOf } from "#engine/identifiers/digests";
import { otherFormOf } from "#engine/identifiers/phone-forms";
import {
  CANONICAL_OR_RECEIVED,
  canonicalForm,
  selectIdentifiers,
} from "#engine/identifiers/select";
import { digestsOfSpellings, recipientOf } from "#engine/identifiers/spellings";
import type { Run } from "#engine/layers/run";
import type { Workbench } from "#engine/layers/workbench";
import { touchedBy } from "#engine/rules/layers";
import { type CatalogIdentifierType, type Layer, plainKeyOf } from "#kernel/catalog/catalog";
import { scrubbed } from "#platform/warehouse/spelling";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { type Hash, hashSchema, USER_ID_TYPE } from "#shared/identifiers";

/** Digests are held in memory a slice at a time, so a list of any length fits. */
const DIGESTS_PER_PASS = 8_000_000;

/** Some IDs of one type. */
export interface Place {
  /** Unset for user IDs. */
  readonly type?: CatalogIdentifierType;
  /** On each shard: `code`, `stored`, `received` and `canonical`. */
  readonly ids: Sql;
}

/** The IDs of the users whose codes lie from `from` up to the catalog's end. */
export function userIdsFrom({ catalog }: Run, from: number): Place {
  return {
    ids: sql`SELECT code, id AS stored, ${scrubbed(raw("id"))} AS received, received AS canonical FROM dictionary
      WHERE code >= ${from} AND code < ${catalog.workspace.codeEnd}`,
  };
}

/** The identifiers in a layer, except for those that the `later` layers have replaced. */
export function identifiersIn(
  { sets, stores }: Run,
  type: CatalogIdentifierType,
  layer: Layer,
  later: readonly Layer[],
): Place {
  const replaced = sets.merge([sets.erased, ...later.map((other) => touchedBy(sets, other))]);
  const users = sets.except(touchedBy(sets, layer), replaced);
  const alone = { ...type, layers: [layer] };
  return { type, ids: selectIdentifiers(alone, sets, users, stores.warehouse.buckets) };
}

/** Every ID of the type that a user has now. */
export function currentIds(run: Run, idType: string): Place[] {
  if (idType === USER_ID_TYPE) return [userIdsFrom(run, 0)];
  const { catalog } = run;
  return catalog
    .loadedForms(catalog.requireIdentifierType(idType))
    .flatMap((type) =>
      type.layers.map((layer, index) =>
        identifiersIn(run, type, layer, type.layers.slice(index + 1)),
      ),
    );
}

/** Identifiers that came hashed are listed under the type that they are a twin of. */
export function listedTypeOf({ type }: Place): string {
  return type ? plainKeyOf(type) : USER_ID_TYPE;
}

/** How format 1 would have listed the same ID, or empty if that is as today. */
function formerSpellingOf(type: Place["type"]): Sql {
  const stored = raw("stored");
  if (type?.form === "phone")
    return sql`if(canonical = '' AND stored != received, stored, ${otherFormOf(raw("canonical"))})`;
  return sql`if(stored = received, '', ${type ? canonicalForm(type, stored, stored) : stored})`;
}

/** One digest finds a raw entry. An entry that was `given` as a digest may be of any spelling. */
function digestsIn({ type }: Place, given: readonly Hash[]): Sql {
  if (type?.hash) return sql`unhex(canonical)`;
  const former = formerSpellingOf(type);
  const spelt = digestsOfSpellings(type, CANONICAL_OR_RECEIVED, given, [raw("received"), former]);
  if (given.includes("sha256")) return sql`arrayJoin(${spelt})`;
  const own = sql`arrayFilter(form -> form != '', [${recipientOf(type, CANONICAL_OR_RECEIVED)}, ${former}])`;
  return sql`arrayJoin(arrayConcat(${spelt}, arrayMap(form -> concat(${digestOf("sha256", raw("form"))}, ''), ${own})))`;
}

/**
 * Returns a table on every shard with the `type`, `digest` and `code` of each find.
 * `wanted` has each `type` and `digest`, and whether it was `listed` as a digest.
 */
export async function search(
  bench: Workbench,
  places: readonly Place[],
  wanted: Sql,
): Promise<Sql> {
  const hits = await bench.createEverywhere("hits", sql`type String, digest String, code UInt32`);
  const types = await bench.rows<{ type: string; digests: number } & Record<Hash, number>>(sql`
    SELECT type, count() AS digests, countIf(listed AND length(digest) = 16) AS md5,
      countIf(listed AND length(digest) = 32) AS sha256
    FROM (${wanted}) GROUP BY type`);
  for (const { type, digests, ...counts } of types) {
    const given = hashSchema.options.filter((name) => counts[name] > 0);
    const passes = Math.ceil(digests / DIGESTS_PER_PASS);
    for (const place of places.filter((each) => listedTypeOf(each) === type)) {
      for (let pass = 0; pass < passes; pass++) {
        await bench.stores.warehouse.runOnEveryShard(
          sql`INSERT INTO ${hits} SELECT ${type}, digest, code
            FROM (SELECT code, ${digestsIn(place, given)} AS digest FROM (${place.ids}))
            WHERE digest IN (SELECT digest FROM (${wanted}) WHERE type = ${type} AND cityHash64(digest) % ${passes} = ${pass})`,
          bench.options,
        );
      }
    }
  }
  return hits;
}
