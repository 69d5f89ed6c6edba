// Finds the users behind an identifier in the sources' indexes, and builds the large ones before anyone asks.

import { hash as digest } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { canonicalSpellings } from "#engine/identifiers/canonical";
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { log } from "#platform/runtime/log";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { sql } from "#platform/warehouse/sql";
import { type Hash, hashSchema, USER_ID_TYPE } from "#shared/identifiers";
import { type IndexPlan, keyOfIndex, openIndex, type Source, sourcesOf } from "./id-sources";
import { type Hit, hashOfDigest, type Scope } from "./search-scan";

interface Probe extends IndexPlan {
  readonly bytes: Buffer;
  readonly form: Hit["form"];
}

/** Each is tested by itself, so an identifier that more users have had is quicker to scan for. */
const MOST_CANDIDATES = 2000;
const LOOK_MS = 1000;
const PAUSE_AFTER_FAILURE_MS = 60_000;

function byDigest({ select }: Source, hash: Hash): IndexPlan {
  return { kind: hash, select, hash };
}

/** An import may have read national numbers for another country, so their spelling counts too. */
function bySpelling({ select }: Source): IndexPlan {
  const spelt = sql`SELECT spelling AS text, code FROM (SELECT received AS spelling, code FROM (${select}) WHERE received != text)`;
  return { kind: "received", select: spelt, hash: "md5" };
}

function probesOf(catalog: Catalog, source: Source, text: string): Probe[] {
  const { type } = source;
  const plain = (plan: IndexPlan, spelling: string): Probe => ({
    ...plan,
    bytes: digest("md5", spelling, "buffer"),
    form: "raw",
  });
  const spellings = type ? canonicalSpellings(catalog, type, text) : [];
  const probes = spellings.map((spelling) => plain(byDigest(source, "md5"), spelling));
  if (type?.form === "phone")
    probes.push(plain(byDigest(source, "md5"), text), plain(bySpelling(source), text));
  const hash = type?.hash ? undefined : hashOfDigest(text);
  if (hash) probes.push({ ...byDigest(source, hash), bytes: Buffer.from(text, "hex"), form: hash });
  return probes;
}

/** A type's own sources, without its twins'. Without a type, those of the user IDs. */
function ownSources(stores: Stores, catalog: Catalog, type?: CatalogIdentifierType): Source[] {
  return sourcesOf(stores, catalog, type?.key ?? USER_ID_TYPE).filter(
    (source) => source.type?.key === type?.key,
  );
}

/** Nothing if a scan would be quicker than waiting for an index, or than testing all that it has. */
async function searchType(
  stores: Stores,
  catalog: Catalog,
  text: string,
  type?: CatalogIdentifierType,
): Promise<Hit[] | undefined> {
  const { memberships } = stores.memory;
  const probes = ownSources(stores, catalog, type).flatMap((source) =>
    probesOf(catalog, source, text).map((probe) => ({ source, probe })),
  );
  const isAtHand = probes.every(
    ({ source, probe }) => source.isSmall || memberships.hasIndex(keyOfIndex(source, probe)),
  );
  if (!isAtHand) return undefined;
  const found = await Promise.all(
    probes.map(async ({ source, probe }) =>
      (await openIndex(stores, source, probe))
        .codesOf(probe.bytes, MOST_CANDIDATES + 1)
        .map((code) => ({ code, form: probe.form, shown: source.shown })),
    ),
  );
  const candidates = found.flat();
  if (candidates.length > MOST_CANDIDATES) return undefined;
  const hits = new Map<string, Hit>();
  for (const { code, form, shown } of candidates) {
    const [isShown] = await memberships.holding(stores, catalog.whole, [shown], code);
    if (isShown) hits.set(`${code} ${form}`, { code, form, type: type?.key ?? USER_ID_TYPE });
  }
  return [...hits.values()];
}

/** `left` is what still has to be scanned. */
export async function searchIndexes(
  stores: Stores,
  catalog: Catalog,
  text: string,
  { types, userIds }: Scope,
): Promise<{ hits: Hit[]; left: Scope }> {
  const [ofIds, ...ofTypes] = await Promise.all([
    userIds ? searchType(stores, catalog, text) : [],
    ...types.map((type) => searchType(stores, catalog, text, type)),
  ]);
  return {
    hits: [ofIds, ...ofTypes].flatMap((hits) => hits ?? []),
    left: { types: types.filter((_, at) => !ofTypes[at]), userIds: !ofIds },
  };
}

/** The large indexes that searches read and that are not built yet. Those for raw identifiers come first. */
async function findMissing(stores: Stores): Promise<[Source, IndexPlan][]> {
  const catalog = await stores.catalog.read();
  const layers = catalog.identifierTypes.flatMap((type) => ownSources(stores, catalog, type));
  // A digest is also looked for among the user IDs, but nobody has one where there are no identifiers.
  const users = layers.length > 0 ? ownSources(stores, catalog) : [];
  const unhashed = layers.filter(({ type }) => !type?.hash);
  const each = (sources: Source[], plan: (source: Source) => IndexPlan): [Source, IndexPlan][] =>
    sources.map((source) => [source, plan(source)]);
  return [
    ...each(layers, (source) => byDigest(source, "md5")),
    ...each(
      unhashed.filter(({ type }) => type?.form === "phone"),
      bySpelling,
    ),
    ...each(unhashed, (source) => byDigest(source, "sha256")),
    ...hashSchema.options.flatMap((hash) => each(users, (source) => byDigest(source, hash))),
  ].filter(
    ([source, plan]) =>
      !source.isSmall && !stores.memory.memberships.hasIndex(keyOfIndex(source, plan)),
  );
}

export async function isIndexing(stores: Stores): Promise<boolean> {
  return (await findMissing(stores)).length > 0;
}

/** One at a time and on one core, so that counts are not held up. */
export async function buildIndexes(stores: Stores, signal?: AbortSignal): Promise<void> {
  for (let [next] = await findMissing(stores); next; [next] = await findMissing(stores))
    await openIndex(stores, ...next, { signal, settings: { max_threads: 1 } });
}

export function startIndexing(stores: Stores): Poller {
  const failure = "Identifiers were not indexed";
  return startPolling(LOOK_MS, failure, async (signal) => {
    // Counts need the tags more than searches need an index.
    if (stores.memory.residence.usage.isLoading) return;
    await buildIndexes(stores, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      log.warn({ err: error }, failure);
      return sleep(PAUSE_AFTER_FAILURE_MS, undefined, { signal });
    });
  });
}
