// From users to the distinct IDs of one type. The engine normalises, hashes and removes duplicates.

import { DIGEST_BYTES, digestOf, fromHex, toHex } from "#engine/identifiers/digests";
import { emailAsGoogleReads } from "#engine/identifiers/forms";
import { listsPhones } from "#engine/identifiers/phone-lists";
import {
  CANONICAL_OR_RECEIVED,
  holdersOf,
  selectIdentifiers,
  selectUserIds,
} from "#engine/identifiers/select";
import { digestsOfSpellings, recipientOf } from "#engine/identifiers/spellings";
import type { Run } from "#engine/layers/run";
import type { Slicer } from "#engine/layers/slices";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import type { SetNode } from "#engine/rules/sets";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { readList, selectListed } from "#library/suppression/list";
import { DURABLE, linesTable, SPILLING_EARLY } from "#platform/warehouse/schema";
import { raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import type { Hash } from "#shared/identifiers";
import type { IdRecipe, Layout } from "./format";

export const LINE_COLUMNS = raw("line String, codes Array(UInt32), isWithheld Bool");

/** A form of the type, or nothing for user IDs. */
type Source = CatalogIdentifierType | undefined;

function sourcesOf(types: readonly CatalogIdentifierType[]): readonly Source[] {
  return types.length === 0 ? [undefined] : types;
}

/** On each shard: `code`, `received`, `canonical` and `normal`, which is empty for an ID that is of no use. */
function selectNormal(
  { sets, stores }: Run,
  { rule, format }: IdRecipe,
  source: Source,
  users: SetNode,
): Sql {
  const { buckets } = stores.warehouse;
  const rows = source
    ? selectIdentifiers(source, sets, users, buckets)
    : selectUserIds(users, buckets);
  const canonical = raw("canonical");
  // A cell that lists several phone numbers is no ID, and one of them may be withheld.
  const unhashed =
    source?.form === "phone"
      ? sql`if(${listsPhones(raw("received"))}, '', ${CANONICAL_OR_RECEIVED})`
      : CANONICAL_OR_RECEIVED;
  const asItIs = format.hash ? canonical : unhashed;
  const normal = source?.hash ? canonical : (rule?.normalise(canonical) ?? asItIs);
  return sql`SELECT code, received, canonical, ${normal} AS normal FROM (${rows})`;
}

/** What makes two IDs one line: the digest's bytes, or else the normal form. */
function identityOf({ format: { hash } }: IdRecipe, source: Source): Sql {
  const normal = raw("normal");
  if (hash === null) return normal;
  if (hash !== "md5_sha256") return source?.hash ? fromHex(hash, normal) : digestOf(hash, normal);
  return digestOf("sha256", source?.hash ? normal : toHex(digestOf("md5", normal)));
}

/** The presets that take every type write a raw ID as it was received. */
export function keepsSpelling({ format, rule }: Layout): boolean {
  return format.hash === null && !rule;
}

function lineOf(recipe: IdRecipe, spelling: Sql): Sql {
  if (keepsSpelling(recipe)) return spelling;
  return recipe.format.hash ? toHex(raw("identity")) : raw("identity");
}

/** The users who have an ID that can be written, and how many IDs were turned down. */
export async function findReachable(
  run: Run,
  recipe: IdRecipe,
  users: SetNode,
): Promise<{ reachable: SetNode; malformed: number }> {
  const { sets, stores } = run;
  if (recipe.usable.length === 0) return { reachable: users, malformed: 0 };
  const rows = unionAll(recipe.usable.map((type) => selectNormal(run, recipe, type, users)));
  const hasRawPhones = keepsSpelling(recipe) && recipe.usable.some(({ form }) => form === "phone");
  const malformed =
    recipe.rule || hasRawPhones
      ? await stores.warehouse.countOnEveryShard(sql`(${rows}) WHERE normal = ''`, run.options)
      : 0;
  if (malformed > 0) {
    const stored = await run.storeCodes(
      await run.draft("scratch"),
      sql`(${rows}) WHERE normal != ''`,
    );
    return { reachable: sets.stored(stored), malformed };
  }
  const holders = recipe.usable.map((type) => holdersOf(type, sets, !keepsSpelling(recipe)));
  return { reachable: sets.and([users, sets.or(holders)]), malformed };
}

/** A FROM clause on the first shard with each `line`, for when nothing is withheld and nothing kept. */
export function selectLines(run: Run, recipe: IdRecipe, users: SetNode): Sql {
  const spelling = keepsSpelling(recipe) ? sql`, received` : sql``;
  const selects = sourcesOf(recipe.usable).map(
    (source) => sql`SELECT ${identityOf(recipe, source)} AS identity${spelling}
      FROM (${selectNormal(run, recipe, source, users)}) WHERE normal != ''`,
  );
  const rows = run.stores.warehouse.gathered(unionAll(selects));
  if (recipe.usable.length === 0) {
    // The dictionary is stored in runs of codes, whose users may share a tag. Grouping shuffles the other types.
    return sql`(SELECT ${lineOf(recipe, raw("received"))} AS line FROM ${rows} ORDER BY xxh3(identity) ${SPILLING_EARLY})`;
  }
  const { hash } = recipe.format;
  if (hash === null) {
    return sql`(SELECT ${lineOf(recipe, sql`min(received)`)} AS line FROM ${rows} GROUP BY identity)`;
  }
  // The engine groups numbers faster than texts of the same size.
  const bytes = DIGEST_BYTES[hash === "md5" ? hash : "sha256"];
  return sql`(SELECT ${toHex(raw(`reinterpret(digest, 'FixedString(${bytes})')`))} AS line
    FROM ${rows} GROUP BY reinterpret(identity, 'UInt${raw(8 * bytes)}') AS digest)`;
}

/** What decides that an ID is withheld. */
export interface Guard {
  /** The users whose IDs are withheld. */
  readonly blocked: SetNode;
  /** A SELECT of each `digest` that is withheld for the sake of an erased user. */
  readonly digests: Sql | undefined;
}

/**
 * An array of the keys, beside its line's own, by which an ID is seen to be another's. One user may have it
 * raw and another only hashed, in any spelling. With nothing to withhold there are none, and no hashing.
 */
function otherKeys(
  { loaded, rule }: IdRecipe,
  source: Source,
  guard: Guard | undefined,
): Sql | undefined {
  if (!guard || !source) return undefined;
  if (source.hash) return sql`[unhex(canonical)]`;
  const hashes = new Set<Hash>(loaded.flatMap(({ hash }) => hash ?? []));
  if (guard.digests) hashes.add("sha256");
  if (hashes.size > 0) return digestsOfSpellings(source, CANONICAL_OR_RECEIVED, [...hashes]);
  if (source.key !== "email" || rule?.normalise === emailAsGoogleReads) return undefined;
  const isGmail = sql`endsWith(canonical, '@gmail.com') OR endsWith(canonical, '@googlemail.com')`;
  return sql`[if(${isGmail}, ${recipientOf(source, raw("canonical"))}, '')]`;
}

/** An ID's row, or, for a blocked user, the same with no `identity`. Two rows are of one identifier if they share a key. */
function selectKeyed(
  run: Run,
  recipe: IdRecipe,
  source: Source,
  users: SetNode,
  guard: Guard | undefined,
  blocked: boolean,
): Sql {
  const fits = !source || recipe.usable.includes(source);
  // Casting a FixedString would drop the zero bytes at a digest's end.
  const own = fits ? sql`if(normal = '', '', concat(${identityOf(recipe, source)}, ''))` : sql`''`;
  const others = otherKeys(recipe, source, guard);
  const keys = others ? sql`arrayDistinct(arrayPushFront(${others}, own))` : sql`[own]`;
  return sql`
    SELECT ${blocked ? sql`''` : sql`own`} AS identity, received, code, arrayFilter(key -> key != '', ${keys}) AS keys
    FROM (SELECT *, ${own} AS own FROM (${selectNormal(run, recipe, source, users)}))
    WHERE ${blocked ? sql`1` : sql`own != ''`}`;
}

export async function createLinesTable(bench: Workbench, columns = LINE_COLUMNS): Promise<Sql> {
  const table = linesTable(bench.allocation);
  await bench.run(sql`
    CREATE TABLE ${table} (${columns}) ENGINE = MergeTree ORDER BY tuple() SETTINGS ${DURABLE}`);
  return table;
}

/**
 * Fills the bench's lines table with the IDs of `users`, less those that the guard withholds
 * and those on the suppression list. Grouping, unlike a set of blocked IDs, can spill to disk.
 * Without a guard, the lines have their holders' `codes` only if `keepsCodes` is set.
 */
export async function storeLines(
  bench: Workbench,
  recipe: IdRecipe,
  users: SetNode,
  guard: Guard | undefined,
  { keepsCodes, slicer }: { keepsCodes: boolean; slicer: Slicer },
): Promise<{ withheld: number }> {
  const list = guard && (await readList(bench.stores.db));
  const isListed = list && list.additions.length > 0 && selectListed(list);
  const rows = unionAll([
    ...sourcesOf(recipe.usable).map((source) =>
      selectKeyed(bench, recipe, source, users, guard, false),
    ),
    ...(guard && guard.blocked !== bench.sets.nobody
      ? recipe.loaded.map((type) => selectKeyed(bench, recipe, type, guard.blocked, guard, true))
      : []),
  ]);
  const digests = [
    isListed && sql`(${isListed}) WHERE type = ${recipe.format.idType}`,
    guard?.digests && sql`(${guard.digests})`,
  ].flatMap((from) => (from ? sql`SELECT '', '', toUInt32(0), digest FROM ${from}` : []));
  const owned = sql`
    SELECT identity AS owner, ${keepsSpelling(recipe) ? sql`received` : sql`''`} AS spelling, code, arrayJoin(keys) AS key
    FROM ${bench.stores.warehouse.gathered(rows)}`;
  const keyed = unionAll([owned, ...digests]);
  const holders =
    keepsCodes || guard
      ? sql`arrayDistinct(groupArrayIf(code, owner != ''))`
      : sql`emptyArrayUInt32()`;

  const table = await createLinesTable(bench);
  const insert = (grouped: Sql): Promise<void> =>
    bench.run(sql`INSERT INTO ${table}
      SELECT if(barred, '', ${lineOf(recipe, raw("first"))}), holders, barred FROM (${grouped}) ${SPILLING_EARLY}`);
  if (recipe.loaded.every((type) => !otherKeys(recipe, type, guard))) {
    await slicer(bench, keyed, raw("key"), (slice) =>
      insert(sql`
        SELECT key AS identity, minIf(spelling, owner != '') AS first, ${holders} AS holders, max(owner = '') AS barred
        FROM ${slice} GROUP BY key HAVING max(owner != '')`),
    );
  } else {
    const columns = sql`owner String, spelling String, code UInt32, shared Bool`;
    const judged = await bench.createTable("judged", columns, "tuple()");
    await slicer(bench, keyed, raw("key"), (slice) =>
      bench.run(sql`INSERT INTO ${judged} SELECT row.1, row.2, row.3, shared FROM (
          SELECT groupArrayIf((owner, spelling, code), owner != '') AS rows, max(owner = '') AS shared
          FROM ${slice} GROUP BY key
        ) ARRAY JOIN rows AS row ${SPILLING_EARLY}`),
    );
    await slicer(bench, sql`SELECT * FROM ${judged}`, raw("owner"), (slice) =>
      insert(sql`SELECT owner AS identity, min(spelling) AS first, ${holders} AS holders, max(shared) AS barred
        FROM ${slice} GROUP BY owner`),
    );
  }
  return { withheld: await bench.countRows(sql`${table} WHERE isWithheld`) };
}

/** A FROM clause with the `line` and holders' `codes` of what `storeLines` let through. */
export function storedLines(allocation: number): Sql {
  return sql`(SELECT line, codes FROM ${linesTable(allocation)} WHERE NOT isWithheld)`;
}

/** The users who have a line among those that `storeLines` let through a guard. */
export async function findWritten(run: Run, allocation: number): Promise<SetNode> {
  const bench = await openWorkbench(run, "scratch");
  const codes = await bench.createEverywhere("codes", sql`code UInt32`);
  await bench.run(
    sql`INSERT INTO ${run.stores.warehouse.spread(codes)} SELECT arrayJoin(codes) AS code FROM ${storedLines(allocation)}`,
  );
  return run.sets.stored(await run.storeCodes(bench.allocation, codes));
}
