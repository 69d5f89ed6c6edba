import { sortBy } from "es-toolkit";
import { LOT } from "#engine/counts/members";
import { whileWaiting } from "#engine/counts/options";
import { readPersons } from "#engine/persons/persons";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { maskIdentifier } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, array, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { type FoundUsers, MOST_USERS_FOUND, type UserSearch } from "#shared/users";
import { searchIndexes } from "./search-indexes";
import { type Hit, scan } from "./search-scan";
import { findCode } from "./user";

/** The order of codes follows the users' tags, so it must not decide who is listed. `first` is listed in any case. */
async function drawCodes(
  { home }: Warehouse,
  codes: readonly number[],
  first: number | undefined,
  options: StatementOptions,
): Promise<readonly number[]> {
  if (codes.length <= MOST_USERS_FOUND) return codes;
  const rows = await home.rows<{ code: number }>(
    sql`SELECT arrayJoin(${array("UInt32", codes)}) AS code ORDER BY code != ${first ?? -1}, ${LOT}, code LIMIT ${MOST_USERS_FOUND}`,
    options,
  );
  return rows.map(({ code }) => code);
}

async function nameUsers(
  warehouse: Warehouse,
  hits: readonly Hit[],
  first: number | undefined,
  options: StatementOptions,
): Promise<Omit<FoundUsers, "searched">> {
  const codes = [...new Set(hits.map(({ code }) => code))];
  if (codes.length === 0) return { users: [], more: false };
  const rows = await warehouse.rowsOfEveryShard<{ id: string; code: number }>(
    sql`SELECT id, code FROM dictionary WHERE code IN ${among("UInt32", await drawCodes(warehouse, codes, first, options))}`,
    options,
  );
  const users = sortBy(rows, ["id"]).map(({ id, code }) => ({
    id,
    matches: hits
      .filter((hit) => hit.code === code)
      .map(({ type, form }) => ({ type, form }))
      .sort((left, right) => left.type.localeCompare(right.type)),
  }));
  return { users, more: codes.length > MOST_USERS_FOUND };
}

async function findUsers(
  stores: Stores,
  catalog: Catalog,
  text: string,
  type: string | undefined,
  options: StatementOptions,
): Promise<FoundUsers> {
  const { warehouse } = stores;
  const anyType = type === undefined || type === "all";
  const userIds = anyType || type === "user";
  const code = userIds ? await findCode(warehouse, catalog, text, options) : undefined;
  const exact = { type: "user", form: "raw" } as const;
  const persons = await readPersons(warehouse, catalog.workspace);
  if (code !== undefined && type === undefined)
    return {
      ...(await nameUsers(warehouse, [{ ...exact, code }], code, options)),
      searched: ["user"],
    };

  const named = userIds ? [] : catalog.loadedForms(catalog.requireIdentifierType(type));
  const types = (anyType ? catalog.identifierTypes : named).filter(
    ({ layers }) => layers.length > 0,
  );
  const indexed = await searchIndexes(stores, catalog, text, { types, userIds });
  const found = [...indexed.hits, ...(await scan(warehouse, catalog, text, indexed.left, options))];
  const hits = found.map((hit) => ({ ...hit, code: persons.personOf(hit.code) }));
  if (code !== undefined) hits.push({ ...exact, code });
  return {
    ...(await nameUsers(warehouse, hits, code, options)),
    searched: [...(userIds ? ["user"] : []), ...types.map(({ key }) => key)],
  };
}

/** The users behind an ID of any kind. Several may share one identifier. */
export async function searchUsers(
  stores: Stores,
  actor: Actor,
  search: UserSearch,
  signal?: AbortSignal,
): Promise<FoundUsers> {
  const text = search.text.trim().toWellFormed();
  const catalog = await stores.catalog.read();
  const found =
    text === ""
      ? { users: [], more: false, searched: [] }
      : await findUsers(stores, catalog, text, search.type, whileWaiting(signal));
  // The log outlives the data and has other readers, so it does not keep the identifier.
  const name = maskIdentifier(text);
  await recordAudit(stores.db, actor, {
    action: "user.search",
    subjectId: name,
    after: { name, searched: found.searched, found: found.users.map(({ id }) => id) },
  });
  return found;
}
