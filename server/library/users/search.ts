import { sortBy } from "es-toolkit";
import { LOT } from "#engine/counts/members";
import { whileWaiting } from "#engine/counts/options";
import { canonicalSpellings } from "#engine/identifiers/canonical";
import { digestOf } from "#engine/identifiers/digests";
import { selectIdentifiers, selectUserIds } from "#engine/identifiers/select";
import { SetBuilder } from "#engine/rules/sets";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import { maskIdentifier } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { type FoundUsers, MOST_USERS_FOUND, type UserMatch, type UserSearch } from "#shared/users";
import { findCode } from "./user";

type Hit = UserMatch & { code: number; lot: number };

const DIGESTS = [
  { form: "md5", shape: /^[0-9a-f]{32}$/i },
  { form: "sha256", shape: /^[0-9a-f]{64}$/i },
] as const;

type Test = (received: Sql, canonical: Sql) => Sql;

function isSpelling(type: CatalogIdentifierType, text: string, catalog: Catalog): Test {
  const wanted = among("String", canonicalSpellings(catalog, type, text));
  // An import may have read national numbers for another country, so the spelling counts too.
  return type.form === "phone"
    ? (received, canonical) => sql`(${received} = ${text} OR ${canonical} IN ${wanted})`
    : (_, canonical) => sql`${canonical} IN ${wanted}`;
}

/** Identifiers and digests have no index, so this reads one column of every user for each type. */
async function scan(
  warehouse: Warehouse,
  catalog: Catalog,
  text: string,
  { types, userIds }: { types: readonly CatalogIdentifierType[]; userIds: boolean },
  options: StatementOptions,
): Promise<Hit[]> {
  const sets = new SetBuilder(catalog.workspace.everyone);
  const digest = DIGESTS.find(({ shape }) => shape.test(text));
  const isHashed: Test = (_, canonical) =>
    digest
      ? sql`(${digestOf(digest.form, canonical)} = unhex(${text}) AND ${canonical} != '')`
      : sql`0`;

  function select(type: string, isRaw: Test, rows: (test: Test) => Sql): Sql {
    const test: Test = (...forms) => sql`(${isRaw(...forms)} OR ${isHashed(...forms)})`;
    const columns = [raw("received"), raw("canonical")] as const;
    return sql`
      (SELECT DISTINCT code, ${LOT} AS lot, ${type} AS type, if(${isRaw(...columns)}, 'raw', ${digest?.form ?? "raw"}) AS form
        FROM (${rows(test)}) WHERE ${test(...columns)} ORDER BY lot, code LIMIT ${MOST_USERS_FOUND + 1})`;
  }

  const { buckets } = warehouse;
  const selects = types.map((type) =>
    select(type.key, isSpelling(type, text, catalog), (test) =>
      selectIdentifiers(type, sets, sets.everyone, buckets, test),
    ),
  );
  if (userIds && digest) {
    selects.push(
      select(
        "user",
        () => sql`0`,
        () => selectUserIds(sets.everyone, buckets),
      ),
    );
  }
  return selects.length === 0 ? [] : warehouse.rowsOfEveryShard<Hit>(unionAll(selects), options);
}

async function nameUsers(
  warehouse: Warehouse,
  hits: readonly Hit[],
  options: StatementOptions,
): Promise<Omit<FoundUsers, "searched">> {
  // The order of codes follows the users' tags, so it decides neither who is listed nor where.
  const codes = [...new Set(sortBy(hits, ["lot", "code"]).map(({ code }) => code))];
  const rows = await warehouse.rowsOfEveryShard<{ id: string; code: number }>(
    sql`SELECT id, code FROM dictionary WHERE code IN ${among("UInt32", codes.slice(0, MOST_USERS_FOUND))}`,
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
  { warehouse }: Stores,
  catalog: Catalog,
  text: string,
  type: string | undefined,
  options: StatementOptions,
): Promise<FoundUsers> {
  const anyType = type === undefined || type === "all";
  const userIds = anyType || type === "user";
  const code = userIds ? await findCode(warehouse, catalog, text, options) : undefined;
  const exact = { type: "user", form: "raw" } as const;
  if (code !== undefined && type === undefined) {
    return { users: [{ id: text, matches: [exact] }], more: false, searched: ["user"] };
  }

  const named = userIds ? [] : catalog.loadedForms(catalog.requireIdentifierType(type));
  const types = (anyType ? catalog.identifierTypes : named).filter(
    ({ layers }) => layers.length > 0,
  );
  const hits = await scan(warehouse, catalog, text, { types, userIds }, options);
  if (code !== undefined) hits.push({ ...exact, code, lot: 0 });
  return {
    ...(await nameUsers(warehouse, hits, options)),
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
