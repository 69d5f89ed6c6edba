// Where IDs are found: runs of the dictionary, and layers of identifiers. None ever changes, so each can be indexed.

import { IdIndex } from "#engine/counts/memberships/id-index";
import { CANONICAL_OR_RECEIVED, selectIdentifiers } from "#engine/identifiers/select";
import { overriddenIn } from "#engine/rules/layers";
import { SetBuilder, type SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogIdentifierType, Layer } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { type Sql, sql } from "#platform/warehouse/sql";
import { type Hash, USER_ID_TYPE } from "#shared/identifiers";

/** Where IDs of one type are found. A code from its index counts only if it is in `shown`. */
export interface Source {
  readonly key: string;
  /** Gives `text` and `code`, and for identifiers the text as it was `received`. */
  readonly select: Sql;
  readonly shown: SetNode;
  readonly type?: CatalogIdentifierType;
  /** Whether it is indexed in a moment. */
  readonly isSmall: boolean;
}

/** One index of a source: the digests of the texts that `select` gives. */
export interface IndexPlan {
  /** Names the index, among those of its source. */
  readonly kind: string;
  readonly select: Sql;
  readonly hash: Hash;
}

const MOST_IN_SMALL_SOURCE = 20_000;

const knownSources = new WeakMap<Catalog, Map<string, Source[]>>();

/** New users are in a short run of their own, so that each of them does not outdate a large index. */
function userSources(
  { memory: { memberships } }: Stores,
  { workspace }: Catalog,
  sets: SetBuilder,
): Source[] {
  const end = workspace.codeEnd;
  if (end - memberships.recentCodes > MOST_IN_SMALL_SOURCE) memberships.recentCodes = end;
  if (memberships.recentCodes - memberships.settledCodes > memberships.settledCodes / 8)
    memberships.settledCodes = memberships.recentCodes;
  const { settledCodes, recentCodes } = memberships;
  const runs = [
    [0, settledCodes],
    [settledCodes, recentCodes],
    [recentCodes, end],
  ] as const;
  return runs
    .filter(([from, to]) => from < to)
    .map(([from, to]) => ({
      key: `users ${from}-${to}`,
      select: sql`SELECT id AS text, code FROM dictionary WHERE code >= ${from} AND code < ${to}`,
      shown: sets.named,
      isSmall: to - from <= MOST_IN_SMALL_SOURCE,
    }));
}

/** A layer's index has all its IDs, overridden or not, so it stays valid for as long as the layer exists. */
function layerSource(
  { warehouse }: Stores,
  sets: SetBuilder,
  type: CatalogIdentifierType,
  layer: Layer,
): Source {
  const whole = { ...type, layers: [{ ...layer, holdsErased: false }] };
  const rows = selectIdentifiers(whole, sets, sets.everyone, warehouse.buckets);
  return {
    key: `layer ${layer.allocation}.${layer.field}`,
    select: sql`SELECT ${CANONICAL_OR_RECEIVED} AS text, received, code FROM (${rows})`,
    shown: sets.except(sets.everyone, overriddenIn(sets, type.layers, layer)),
    type,
    isSmall: !!layer.small || layer.touched <= MOST_IN_SMALL_SOURCE,
  };
}

function listSources(stores: Stores, catalog: Catalog): Map<string, Source[]> {
  const sets = new SetBuilder(catalog.workspace.everyone);
  const sources = new Map([[USER_ID_TYPE, userSources(stores, catalog, sets)]]);
  for (const named of catalog.identifierTypes) {
    const layers = catalog
      .loadedForms(named)
      .flatMap((type) => type.layers.map((layer) => layerSource(stores, sets, type, layer)));
    sources.set(named.key, layers);
  }
  const keys = new Set([...sources.values()].flat().map(({ key }) => key));
  stores.memory.memberships.dropIndexes((key) => !keys.has(key.slice(key.indexOf(" ") + 1)));
  knownSources.set(catalog, sources);
  return sources;
}

/** Those of an identifier type include its hashed twins'. */
export function sourcesOf(stores: Stores, { whole }: Catalog, idType: string): Source[] {
  return (knownSources.get(whole) ?? listSources(stores, whole)).get(idType) ?? [];
}

export function keyOfIndex({ key }: Source, { kind }: Pick<IndexPlan, "kind">): string {
  return `${kind} ${key}`;
}

/** Builds it, unless that has been done or begun. */
export function openIndex(
  { warehouse, settings, memory }: Stores,
  source: Source,
  plan: IndexPlan,
  options?: StatementOptions,
): Promise<IdIndex> {
  return memory.memberships.index(keyOfIndex(source, plan), () =>
    IdIndex.build(warehouse, settings.dataDirectory, plan.select, plan.hash, options),
  );
}
