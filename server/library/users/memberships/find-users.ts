import { hash as digest } from "node:crypto";
import { IdIndex } from "#engine/counts/memberships/id-index";
import { findCandidates, hasAliases } from "#engine/dictionary/aliases";
import { canonicalSpellings } from "#engine/identifiers/canonical";
import { spellingsOf } from "#engine/identifiers/spellings";
import { readSet } from "#engine/layers/small/sets";
import { readPersons } from "#engine/persons/persons";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { join, raw, sql } from "#platform/warehouse/sql";
import { USER_ID_TYPE } from "#shared/identifiers";
import { scrub } from "#shared/spelling";
import { type IndexPlan, openIndex, type Source, sourcesOf } from "../id-sources";

interface Probe extends IndexPlan {
  readonly bytes: Buffer;
}

/** Where the text may be in the source. A raw identifier is also found by a digest of any of its spellings. */
function probesOf(catalog: Catalog, { type, select }: Source, text: string): Probe[] {
  const stored = type ? canonicalSpellings(catalog, type, text) : [text];
  const probes = stored.map(
    (spelling): Probe => ({
      kind: "md5",
      select,
      hash: "md5",
      bytes: digest("md5", spelling, "buffer"),
    }),
  );
  if (type?.hash !== null || !/^([0-9a-f]{32}){1,2}$/i.test(text)) return probes;
  const [hash, bytes] = [text.length === 32 ? "md5" : "sha256", Buffer.from(text, "hex")] as const;
  const spellings = spellingsOf(type, raw("known.text"));
  if (spellings.length === 1) return [...probes, { kind: hash, select, hash, bytes }];
  const spelt = sql`SELECT spelling AS text, code FROM (
    SELECT arrayJoin([${join(spellings)}]) AS spelling, code FROM (${select}) AS known) WHERE spelling != ''`;
  return [...probes, { kind: `${hash}-spellings`, select: spelt, hash, bytes }];
}

/** The dictionary finds one ID in milliseconds, whereas indexing ten million takes seconds. */
async function findUserId(
  stores: Stores,
  { workspace }: Catalog,
  sources: readonly Source[],
  id: string,
  asked: number,
): Promise<number[]> {
  const { warehouse, settings, memory } = stores;
  const indexes = await Promise.all(
    sources.map(({ key, select }) =>
      memory.memberships.indexIfWorthwhile(`md5 ${key}`, asked, () =>
        IdIndex.build(warehouse, settings.dataDirectory, select, "md5"),
      ),
    ),
  );
  const everyone = await readSet(warehouse, workspace.everyone);
  const persons = await readPersons(warehouse, workspace);
  const bytes = digest("md5", id, "buffer");
  // The dictionary also keeps the codes of imports that were never published.
  const usersOf = (codes: readonly number[]): number[] =>
    codes.map((code) => persons.personOf(code)).filter((code) => everyone.has(code));
  const indexed = usersOf(indexes.flatMap((index) => index?.codesOf(bytes) ?? []));
  const isCertain =
    !indexes.includes(undefined) && id === scrub(id) && !(await hasAliases(warehouse));
  if (indexed.length > 0 || isCertain) return indexed;
  return usersOf(await findCandidates(warehouse, id)).slice(0, 1);
}

/** The codes of the users who have the ID. `asked` is the number of IDs in the request. */
export async function findUsers(
  stores: Stores,
  { whole: catalog }: Catalog,
  idType: string,
  id: string,
  asked: number,
): Promise<number[]> {
  const { memberships } = stores.memory;
  const key = idType === USER_ID_TYPE ? idType : catalog.requireIdentifierType(idType).key;
  const text = id.trim();
  const users = new Set<number>();
  if (!text.isWellFormed()) return [];
  const sources = sourcesOf(stores, catalog, key);
  if (key === USER_ID_TYPE) return findUserId(stores, catalog, sources, text, asked);
  for (const source of sources) {
    for (const probe of probesOf(catalog, source, text)) {
      const index = await openIndex(stores, source, probe);
      for (const code of index.codesOf(probe.bytes)) {
        const [isShown] = await memberships.holding(stores, catalog, [source.shown], code);
        if (isShown) users.add(code);
      }
    }
  }
  return [...users];
}
