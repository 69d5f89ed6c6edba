// Finds the users behind an identifier by reading a column of every user.

import { LOT } from "#engine/counts/members";
import { canonicalSpellings } from "#engine/identifiers/canonical";
import { digestOf } from "#engine/identifiers/digests";
import { selectIdentifiers, selectUserIds } from "#engine/identifiers/select";
import { SetBuilder } from "#engine/rules/sets";
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { Hash } from "#shared/identifiers";
import { MOST_USERS_FOUND, type UserMatch } from "#shared/users";

export type Hit = UserMatch & { code: number };

/** What is searched. User IDs are searched here only by digest. */
export interface Scope {
  readonly types: readonly CatalogIdentifierType[];
  readonly userIds: boolean;
}

/** The hash that the text could be a digest of. */
export function hashOfDigest(text: string): Hash | undefined {
  if (!/^([0-9a-f]{32}){1,2}$/i.test(text)) return undefined;
  return text.length === 32 ? "md5" : "sha256";
}

type Test = (received: Sql, canonical: Sql) => Sql;

function isSpelling(type: CatalogIdentifierType, text: string, catalog: Catalog): Test {
  const wanted = among("String", canonicalSpellings(catalog, type, text));
  // An import may have read national numbers for another country, so the spelling counts too.
  return type.form === "phone"
    ? (received, canonical) =>
        sql`(${received} = ${text} OR if(${canonical} = '', ${received}, ${canonical}) IN ${wanted})`
    : (_, canonical) => sql`${canonical} IN ${wanted}`;
}

/** Of each type, it gives one user more than can be listed, by a repeatable draw. */
export async function scan(
  warehouse: Warehouse,
  catalog: Catalog,
  text: string,
  { types, userIds }: Scope,
  options: StatementOptions,
): Promise<Hit[]> {
  const sets = new SetBuilder(catalog.workspace.everyone);
  const digest = hashOfDigest(text);
  const isHashed: Test = (received, canonical) =>
    digest
      ? sql`${digestOf(digest, sql`if(${canonical} = '', ${received}, ${canonical})`)} = unhex(${text})`
      : sql`0`;

  function select(type: string, isRaw: Test, rows: (test: Test) => Sql): Sql {
    const test: Test = (...forms) => sql`(${isRaw(...forms)} OR ${isHashed(...forms)})`;
    const columns = [raw("received"), raw("canonical")] as const;
    return sql`
      (SELECT DISTINCT code, ${type} AS type, if(${isRaw(...columns)}, 'raw', ${digest ?? "raw"}) AS form
        FROM (${rows(test)}) WHERE ${test(...columns)} ORDER BY ${LOT}, code LIMIT ${MOST_USERS_FOUND + 1})`;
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
        () => selectUserIds(sets.named, buckets),
      ),
    );
  }
  return selects.length === 0 ? [] : warehouse.rowsOfEveryShard<Hit>(unionAll(selects), options);
}
