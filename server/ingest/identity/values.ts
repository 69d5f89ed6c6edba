// The layer of a merge or an undo. It gives each person whose group changes the combined values, gives each part that
// is separate again its own, and clears the absorbed.

import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import { ASSIGNMENT_COLUMNS, copyHeld, type Holding, isListedIn } from "#engine/layers/held";
import type { NewLayer } from "#engine/layers/outcome";
import type { Workbench } from "#engine/layers/workbench";
import { CELL } from "#engine/persons/own-values";
import { isOutside } from "#engine/rules/membership";
import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { isWorkedOut } from "#shared/tags";
import { createOwnTable, inSlices, storedOwn, storeOwn } from "../publishing/parts/own-table";
import { type FieldPolicy, policyOfTag, policyOfType } from "../publishing/parts/policies";
import { type Combined, writeCombined } from "../publishing/parts/write-combined";
import { selectLatest } from "../withdrawals/standing";
import type { Changes } from "./grouping";
import { shareRefusals } from "./refusals";

/** The tags and identifier types to write, each with its field. */
export interface Fields {
  readonly tags: readonly (CatalogTag & { field: number })[];
  readonly types: readonly { type: CatalogIdentifierType; field: number }[];
  /** Of those whose values are loaded. */
  readonly policies: readonly FieldPolicy[];
}

export interface Regrouped {
  readonly newLayer: NewLayer;
  readonly combined: Combined;
  /** Writes what the parts that pass the test have of their own from now on. It counts once the batch is committed. */
  storeOwn(batch: number, isWanted?: Sql): Promise<void>;
}

export function fieldsOf({ tags, identifiers }: NewLayer): number[] {
  return [...tags, ...identifiers].map(({ field }) => field);
}

/** With `only`, just those tags. */
export function listFields(catalog: Catalog, only?: readonly CatalogTag[]): Fields {
  const hasLayers = ({ layers }: { layers: readonly unknown[] }): boolean => layers.length > 0;
  const tags = (only ?? catalog.tags.filter(hasLayers)).map((tag, index) => ({
    ...tag,
    field: index + 1,
  }));
  const types = (only ? [] : catalog.identifierTypes.filter(hasLayers)).map((type, index) => ({
    type,
    field: tags.length + index + 1,
  }));
  const policies = [
    ...tags
      .filter(({ source }) => !isWorkedOut(source))
      .map((tag) => ({ ...policyOfTag(catalog, { ...tag, name: tag.key }), field: tag.field })),
    ...types.map(({ type, field }) => ({ ...policyOfType(type), field })),
  ];
  return { tags, types, policies };
}

/** What the users who are merged for the first time have now becomes their own. */
async function addNewParts(
  bench: Workbench,
  { tags, types, policies }: Fields,
  { changes, concerned }: Changes,
  { own, stored }: Record<"own" | "stored", Sql>,
): Promise<void> {
  const { sets, catalog } = bench;
  const holdings: Holding[] = [
    ...tags.filter(({ source }) => !isWorkedOut(source)),
    ...types.map(({ type, field }) => ({ type, field, layers: type.layers })),
  ];
  const held = await bench.createTable("held", ASSIGNMENT_COLUMNS, "code");
  const isAlone = isOutside(sets, sets.grouped, bench.stores.warehouse.buckets);
  await copyHeld(bench, held, holdings, sql`${isListedIn(concerned)} AND ${isAlone}`);

  const isNew = sql`code IN (SELECT code FROM ${changes} WHERE NOT wasPart)`;
  const atStake = policies.filter(({ stakes }) => stakes.length > 0);
  const ids = atStake.map(({ owner }) => owner);
  const fields = atStake.map(({ field }) => field);
  const marks = await bench.createTable(
    "marks",
    sql`code UInt32, field UInt32, changed UInt32, withdraws Bool`,
    "code",
  );
  await bench.run(sql`
    INSERT INTO ${marks} SELECT code, field, changed, false FROM ${stored} WHERE changed > 0 AND ${isNew}
    UNION ALL SELECT code, ${array("UInt32", fields)}[indexOf(${array("UInt32", ids)}, tag)], 0, true
    FROM ${selectLatest(catalog, ids, isNew)} WHERE withdraws`);
  const rows = sql`(
    SELECT code, field, ${CELL} AS cell, true AS isValue, 0 AS since, false AS withdraws FROM ${held}
    UNION ALL SELECT code, field, ('', '', ''), false, changed, withdraws FROM ${marks})`;
  await inSlices(
    bench,
    rows,
    (slice) => sql`INSERT INTO ${own}
      SELECT code, field, max(since), false, max(withdraws) AND NOT max(isValue), groupArrayIf(cell, isValue)
      FROM ${rows} WHERE ${slice} GROUP BY code, field`,
  );
}

interface Occasion {
  /** That of the regrouping. */
  readonly batch: number;
  /** The last of the earliest merge that is being undone, if any is. */
  readonly since: number | undefined;
  /** A layer that this one is to amend, and whose fields it therefore has too. */
  readonly beneath?: NewLayer;
}

export async function writeValues(
  bench: Workbench,
  fields: Fields,
  grouping: Changes,
  { batch, since, beneath }: Occasion,
): Promise<Regrouped> {
  const { policies } = fields;
  const { changes, concerned } = grouping;
  const among = (test: Sql): Sql => sql`code IN (SELECT code FROM ${changes} WHERE ${test})`;
  bench.progress(0.35, notice("merge.reading"));
  const stored = await createOwnTable(bench, "stored");
  await bench.run(
    sql`INSERT INTO ${stored} SELECT * FROM ${storedOwn(bench, policies, isListedIn(concerned))}`,
  );
  const refusals = await createOwnTable(bench, "refusals");
  const recordRefusals =
    since === undefined
      ? undefined
      : await shareRefusals(bench, policies, { stored, refusals, changes, batch, since });
  const own = await createOwnTable(bench, "own");
  await bench.run(sql`
    INSERT INTO ${own} SELECT * FROM ${refusals} UNION ALL SELECT * FROM ${stored}
    WHERE ${among(sql`wasPart`)} AND (code, field) NOT IN (SELECT code, field FROM ${refusals})`);
  await addNewParts(bench, fields, grouping, { own, stored });

  bench.progress(0.5, notice("merge.combining"));
  const combined = await writeCombined(bench, policies, own, changes);
  // A survivor keeps what was worked out for them until the next refresh.
  const workedOut = await bench.createTable("worked_out", ASSIGNMENT_COLUMNS, "code");
  const refreshed = fields.tags.filter(({ source }) => isWorkedOut(source));
  await copyHeld(bench, workedOut, refreshed, isListedIn(concerned));
  const assignments = await createAssignments(bench);
  await bench.run(sql`INSERT INTO ${assignments} (code) SELECT code FROM ${changes}`);
  await bench.run(sql`INSERT INTO ${assignments} SELECT * FROM ${combined.assignments}
    UNION ALL SELECT * FROM ${workedOut} WHERE ${among(sql`code = person`)}`);

  // A field in which none of these users has a value needs no layer.
  const { used } = await bench.row<{ used: number[] }>(sql`
    SELECT groupUniqArray(field) AS used FROM (
      SELECT field FROM ${own} UNION ALL SELECT field FROM ${stored} UNION ALL SELECT field FROM ${workedOut})`);
  used.push(...(beneath ? fieldsOf(beneath) : []));
  const isUsed = ({ field }: { field: number }): boolean => used.includes(field);
  const several = beneath?.tags.flatMap(({ field, multiple }) => (multiple ? field : [])) ?? [];
  const tags = fields.tags
    .filter(isUsed)
    .map(({ key, field, kind, multiple, caseSensitive, dimensions }) => ({
      name: key,
      field,
      kind,
      multiple: multiple || combined.several.has(field) || several.includes(field),
      caseSensitive,
      dimensions,
    }));
  bench.progress(0.6, notice("compaction.indexing"));
  return {
    newLayer: await writeAssignments(bench, tags, fields.types.filter(isUsed)),
    combined,
    async storeOwn(committing, isWanted = sql`1`) {
      await recordRefusals?.(committing, isWanted);
      const rows = sql`(
        SELECT * FROM ${own} WHERE ${among(sql`isPart AND NOT wasPart`)}
        UNION ALL SELECT * FROM ${refusals} WHERE ${among(sql`isPart`)}
        UNION ALL SELECT code, field, changed, false, false, [] FROM ${own} WHERE ${among(sql`NOT isPart`)})`;
      await storeOwn(bench, policies, committing, sql`${rows} WHERE ${isWanted}`);
    },
  };
}
