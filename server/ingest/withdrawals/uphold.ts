// Keeps the standing withdrawals that a load would undo, and finds those that it carries itself.

import { ASSIGNMENT_COLUMNS, copyHeld, isListedIn, shareCodes } from "#engine/layers/held";
import type { NewLayer, Publication } from "#engine/layers/outcome";
import type { Workbench } from "#engine/layers/workbench";
import { ownerOf } from "#engine/persons/own-values";
import { isMemberAtHome } from "#engine/rules/membership";
import { SetBuilder } from "#engine/rules/sets";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { TRACKING_SOURCE } from "#shared/tags";
import { applyWithdrawals, OFFER_COLUMNS } from "./apply";
import { stakesOn } from "./stakes";
import { ANY_FILE, loaderOf, selectLatest } from "./standing";

export interface Standing {
  /** The `code`, `field`, `tag`, `batch` and `revision` of each withdrawal that stands against the load. */
  readonly table: Sql;
  /** Their codes, on every shard. */
  readonly users: Sql;
}

export interface Upheld {
  /** What `base` becomes. */
  readonly base: Sql;
  /** The `code` of each user whose withdrawal the load would have undone. */
  readonly users: Sql;
  readonly carried: Sql;
}

/** The load's tags that a consent rule reads and that tracking can set. */
export function tagsAtStake(
  catalog: Catalog,
  { newLayer, source }: Publication,
): { tag: CatalogTag; field: number }[] {
  if (source.type === TRACKING_SOURCE) return [];
  return newLayer.tags.flatMap(({ name, field }) => {
    const tag = stakesOn(catalog, name)[0]?.tag;
    return tag?.dimensions.length === 0 ? { tag, field } : [];
  });
}

export async function findStanding(
  bench: Workbench,
  publication: Publication,
): Promise<Standing | undefined> {
  const { catalog, stores } = bench;
  const { newLayer, replace, source, onlyWithdraws } = publication;
  const tags = tagsAtStake(catalog, publication);
  if (onlyWithdraws || tags.length === 0) return undefined;
  const ids = tags.map(({ tag }) => tag.id);
  const fields = tags.map(({ field }) => field);
  const sets = new SetBuilder(catalog.workspace.everyone);
  const isConcerned = isMemberAtHome(
    stores.warehouse,
    replace ? sets.named : sets.notErased(newLayer),
  );
  const names = array("String", [loaderOf(source), source.id ?? ANY_FILE]);
  const table = await bench.createTable(
    "standing",
    sql`code UInt32, field UInt32, tag UInt32, batch UInt32, revision UInt32`,
    "code",
  );
  await bench.run(sql`
    INSERT INTO ${table}
    SELECT code, ${array("UInt32", fields)}[indexOf(${array("UInt32", ids)}, tag)], tag, batch, revision
    FROM ${selectLatest(catalog, ids, isConcerned)} WHERE withdraws AND NOT hasAny(loaders, ${names})`);
  if (!(await bench.hasRows(table))) return undefined;
  const users = await shareCodes(bench, "withdrawers", sql`SELECT DISTINCT code FROM ${table}`);
  return { table, users };
}

/** `base` has what the users would hold after the load. Where what they hold now is a withdrawal from that, it is kept. */
export async function upholdStanding(
  bench: Workbench,
  { tags, allocation, users: touched }: NewLayer,
  { table, users }: Standing,
  base: Sql,
): Promise<Upheld> {
  const published = tags.flatMap(({ name, field }) => {
    const tag = stakesOn(bench.catalog, name)[0]?.tag;
    return tag ? { field, layers: tag.layers, ownerNumber: ownerOf(tag) } : [];
  });
  const own = published.map(({ field }) => ({ field, layers: [{ allocation, field, touched }] }));
  const current = await bench.createTable("current", ASSIGNMENT_COLUMNS, "code");
  const loaded = await bench.createTable("loaded", ASSIGNMENT_COLUMNS, "code");
  await copyHeld(bench, current, published, isListedIn(users));
  await copyHeld(bench, loaded, own, isListedIn(users));

  const offers = await bench.createTable("standing_offers", OFFER_COLUMNS, "code");
  await bench.run(sql`
    INSERT INTO ${offers} SELECT code, field, '', true, number, key, label FROM ${current}
    WHERE (code, field) IN (SELECT code, field FROM ${table})`);
  await bench.run(sql`INSERT INTO ${offers} (code, field) SELECT code, field FROM ${table}`);
  const found = await applyWithdrawals(bench, tags, base, offers, "standing_");
  const upheld = await bench.createTable("upheld", ASSIGNMENT_COLUMNS, "code");
  for (const select of found.amended) await bench.run(sql`INSERT INTO ${upheld} ${select}`);

  // A blank does not carry a withdrawal, since that is what a broken load looks like.
  const carried = sql`(SELECT code, tag, batch, revision FROM ${table}
    WHERE (code, field) IN (SELECT code, field FROM ${loaded})
      AND (code, field) NOT IN (SELECT code, field FROM ${found.users}))`;
  return { base: upheld, users: found.users, carried };
}
