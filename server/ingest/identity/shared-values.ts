// Finds the identifiers that several IDs have of their own, and judges whether each may join them.

import { digestOf, toHex } from "#engine/identifiers/digests";
import { isJunk, testOfBlocking } from "#engine/identifiers/junk";
import { selectOwnWithPlaceholders } from "#engine/identifiers/own";
import { spellingsOf } from "#engine/identifiers/spellings";
import type { Workbench } from "#engine/layers/workbench";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { SPILLING_EARLY } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";

const USERS_PER_PASS = 12_000_000;

/** On each shard: each identifier's columns, with every `key` by which it equals another, raw or hashed. */
function selectKeyed(
  { catalog, stores }: Workbench,
  forms: readonly CatalogIdentifierType[],
  type: CatalogIdentifierType,
): Sql {
  const hashes = forms.flatMap(({ hash }) => hash ?? []);
  const spellings = sql`arrayFilter(form -> form != '', arrayDistinct([${join(spellingsOf(type, raw("canonical")))}]))`;
  const digests = hashes.map(
    (hash) => sql`arrayMap(form -> ${toHex(digestOf(hash, raw("form")))}, ${spellings})`,
  );
  const key =
    type.hash || hashes.length === 0
      ? raw("canonical")
      : sql`arrayJoin(arrayConcat(${join(digests)}))`;
  return sql`SELECT code, received, canonical, ${key} AS key
    FROM (${selectOwnWithPlaceholders(catalog, type, stores.warehouse.buckets)}) WHERE canonical != ''`;
}

/**
 * Returns a table with a row for each shared value: its `number`, `type` and `value`, how many `users` have it, their
 * `codes` in order unless they are too many, and the `reason` for which it joins nobody, if there is one.
 */
export async function findSharedValues(
  bench: Workbench,
  types: readonly CatalogIdentifierType[],
  mostSharing: number,
): Promise<Sql> {
  const { catalog, stores } = bench;
  const { db, warehouse } = stores;
  const shared = await bench.createTable(
    "shared",
    sql`number UInt32, type String, value String, users UInt32, codes Array(UInt32), reason String`,
    "number",
  );
  const passes = Math.ceil(catalog.workspace.codeEnd / USERS_PER_PASS);
  for (const [index, type] of types.entries()) {
    const forms = catalog.loadedForms(type);
    const isBlocked = await testOfBlocking(db, type);
    for (let pass = 0; pass < passes && forms.length > 0; pass++) {
      const share = (index + pass / passes) / types.length;
      bench.progress(0.3 * share, notice("merge.searching", { type: type.name }));
      // Nearly every value has one user, and hashes tell which do not in a fraction of the memory.
      const repeated = await bench.createEverywhere(`repeated_${index}_${pass}`, sql`hash UInt64`);
      const hashed = forms.map(
        (form) => sql`SELECT code, xxh3(key) AS hash FROM (${selectKeyed(bench, forms, form)})
          WHERE hash % ${passes} = ${pass}`,
      );
      await bench.run(sql`INSERT INTO ${repeated} SELECT hash FROM ${warehouse.gathered(unionAll(hashed))}
        GROUP BY hash HAVING min(code) != max(code)`);
      await bench.share(repeated);

      const judged = forms.map(
        (form) => sql`SELECT code, key, canonical, ${Number(!form.hash)} AS isRaw,
            ${isJunk(form)} AS isJunk, ${isBlocked(form)} AS isBlocked
          FROM (SELECT * FROM (${selectKeyed(bench, forms, form)}) WHERE xxh3(key) IN (SELECT hash FROM ${repeated}))`,
      );
      await bench.run(sql`
        INSERT INTO ${shared}
        SELECT ${await bench.countRows(shared)} + row_number() OVER (ORDER BY codes, value), ${type.key}, value, users, codes, reason
        FROM (
          SELECT argMax(canonical, isRaw) AS value, uniqExact(code) AS users,
            arraySort(groupUniqArray(${raw(mostSharing)})(code)) AS codes,
            multiIf(max(isBlocked), 'blocked', max(isJunk), 'placeholder', users > ${mostSharing}, 'common', '') AS reason
          FROM ${warehouse.gathered(unionAll(judged))} GROUP BY key HAVING users > 1)
        ${SPILLING_EARLY}`);
    }
  }
  return shared;
}
