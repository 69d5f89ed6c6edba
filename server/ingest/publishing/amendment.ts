// A layer overrides all the values of its users, and a replacement those of everyone. Where a load says less than
// that, a second layer on top, the amendment, repeats what must stay and keeps withdrawn consents withdrawn.

import { type AssignedTag, createAssignments, writeAssignments } from "#engine/layers/assignments";
import {
  ASSIGNMENT_COLUMNS,
  combinationIn,
  copyHeld,
  isListedIn,
  shareCodes,
  slicesOf,
} from "#engine/layers/held";
import type { Amendment, NewLayer, Publication } from "#engine/layers/outcome";
import type { Workbench } from "#engine/layers/workbench";
import { isMember } from "#engine/rules/membership";
import { SetBuilder } from "#engine/rules/sets";
import type { Catalog } from "#kernel/catalog/catalog";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import { applyWithdrawals } from "../withdrawals/apply";
import { findStanding, upholdStanding } from "../withdrawals/uphold";
import { holdingsOfLoad, publishedHoldings } from "./parts/holdings";

/** Covers all that an amendment is made from, so equal stamps mean equal amendments. */
export function stampOfAmendment(catalog: Catalog, newLayer: NewLayer): string {
  const { erasures, consent, grouping } = catalog.workspace;
  const allocations = publishedHoldings(catalog, newLayer).map(({ layers }) =>
    layers.map(({ allocation }) => allocation),
  );
  return JSON.stringify([erasures, [...consent], grouping?.revision, allocations]);
}

async function countUsers(bench: Workbench, table: Sql): Promise<number> {
  return (await bench.row<{ users: number }>(sql`SELECT groupBitmap(code) AS users FROM ${table}`))
    .users;
}

/** Writes no amendment if the new layer is right as it is. */
export async function writeAmendment(
  bench: Workbench,
  publication: Publication,
): Promise<Pick<Publication, "amendment" | "carried">> {
  const { newLayer, replace } = publication;
  const { catalog, stores } = bench;
  const { warehouse } = stores;
  const { rejected, said, offers } = newLayer.reservations ?? {};
  const sets = new SetBuilder(catalog.workspace.everyone);
  const isInNewLayer = isMember(sets.notErased(newLayer), warehouse.buckets);
  const published = publishedHoldings(catalog, newLayer);
  let base = await bench.createTable("base", ASSIGNMENT_COLUMNS, "code");

  if (replace && rejected) {
    const spared = await shareCodes(bench, "spared", sql`SELECT code FROM ${rejected}`);
    await copyHeld(bench, base, published, sql`${isListedIn(spared)} AND NOT ${isInNewLayer}`);
  }
  if (!replace && said) {
    const holdings = published.filter(({ field }) => said.fields.includes(field));
    for (const slice of await slicesOf(bench, said.table)) {
      const named = sql`(SELECT code, field, combination FROM ${said.table} WHERE ${slice})`;
      const isUnsaid = sql`(code, field, '') NOT IN ${named} AND (code, field, ${combinationIn(newLayer.tags)}) NOT IN ${named}`;
      await copyHeld(bench, base, holdings, sql`${slice} AND ${isInNewLayer}`, isUnsaid);
    }
  }
  const users = await shareCodes(bench, "users", sql`SELECT DISTINCT code FROM ${base}`);
  const offering = await shareCodes(
    bench,
    "offering",
    offers ? sql`SELECT code FROM ${offers}` : sql`SELECT 0 WHERE 0`,
  );
  const standing = await findStanding(bench, publication);
  if (!standing && (await countUsers(bench, users)) + (await countUsers(bench, offering)) === 0)
    return {};

  const isOffering = isListedIn(offering);
  if (!replace && offers)
    await copyHeld(bench, base, published, sql`${isOffering} AND NOT ${isInNewLayer}`);
  const hasWithdrawn = standing ? isListedIn(standing.users) : sql`0`;
  const isConcerned = sql`(${isListedIn(users)} OR ${isOffering} OR ${hasWithdrawn}) AND ${isInNewLayer}`;
  await copyHeld(bench, base, holdingsOfLoad({ newLayer }), isConcerned);

  const upheld = standing && (await upholdStanding(bench, newLayer, standing, base));
  if (upheld) {
    base = upheld.base;
    await bench.run(sql`INSERT INTO ${users} SELECT code FROM ${upheld.users}`);
  }

  let amended: readonly Sql[] = [sql`SELECT * FROM ${base}`];
  let withdrawals = 0;
  if (offers) {
    // A code alone does not make a user: a failed import leaves codes behind, and so does an erasure.
    const members = warehouse.gathered(sql`SELECT code FROM ${offering}
      WHERE ${isMember(sets.named, warehouse.buckets)} OR ${isInNewLayer}`);
    const known = await bench.createTable("known", sql`code UInt32`, "code");
    await bench.run(sql`INSERT INTO ${known} SELECT code FROM ${members}`);
    const fields = array(
      "UInt32",
      newLayer.tags.map(({ field }) => field),
    );
    const valid = sql`(SELECT * FROM ${offers} WHERE ${isListedIn(known)} AND has(${fields}, field))`;
    const found = await applyWithdrawals(bench, newLayer.tags, base, valid);
    await bench.run(sql`INSERT INTO ${users} SELECT code FROM ${found.users}`);
    amended = found.amended;
    withdrawals = await countUsers(bench, found.users);
  }
  const written = await writeAmended(bench, newLayer, users, amended);
  const kept = upheld ? await countUsers(bench, upheld.users) : 0;
  return { amendment: written && { ...written, withdrawals, kept }, carried: upheld?.carried };
}

export function describeAmendment(amendment: Amendment | undefined): Notice[] {
  const { withdrawals = 0, kept = 0 } = amendment ?? {};
  return [
    ...(withdrawals > 0 ? [notice("import.withdrawn", { users: withdrawals })] : []),
    ...(kept > 0 ? [notice("import.withdrawalsKept", { users: kept })] : []),
  ];
}

/**
 * Writes a layer for the `users`, with their rows of the `amended` assignments. Returns undefined if there are no
 * users.
 */
export async function writeAmended(
  bench: Workbench,
  { tags, identifiers }: Pick<NewLayer, "identifiers"> & { tags: readonly AssignedTag[] },
  users: Sql,
  amended: readonly Sql[],
): Promise<NewLayer | undefined> {
  if ((await countUsers(bench, users)) === 0) return undefined;
  const assignments = await createAssignments(bench);
  await bench.run(sql`INSERT INTO ${assignments} (code) SELECT code FROM ${users}`);
  for (const select of amended) {
    await bench.run(
      sql`INSERT INTO ${assignments} SELECT * FROM (${select}) WHERE ${isListedIn(users)}`,
    );
  }
  const assigned = tags.map((tag) => ({
    ...tag,
    multiple: tag.multiple || !!bench.catalog.findTag(tag.name)?.multiple,
  }));
  return writeAssignments(bench, assigned, identifiers);
}
