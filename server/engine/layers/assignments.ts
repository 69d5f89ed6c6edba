// Writes a layer from "assignments": rows that each give one user one value, already typed and coded.

import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { layerTable } from "#platform/warehouse/schema";
import { among, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { ASSIGNMENT_COLUMNS } from "./held";
import { invertLayer } from "./invert";
import type { NewLayer, NewLayerTag } from "./outcome";
import { createLayerTable, storesCanonical } from "./table";
import {
  createValuesTable,
  numberChoices,
  numberCombinations,
  numberOrderedValues,
  planLayouts,
} from "./values";
import type { Workbench } from "./workbench";

export type AssignedTag = Omit<NewLayerTag, "layout">;

const CODES_PER_STATEMENT = 2 ** 21;

/**
 * A tag's row has `number`, `key` and `label` as `tag_values` does. An identifier's row has the raw form as
 * `label`, and a phone number's canonical form as `key`. A row in field 0 only adds the user to the layer.
 */
export function createAssignments(bench: Workbench): Promise<Sql> {
  return bench.createTable("assignments", ASSIGNMENT_COLUMNS, "code");
}

async function numberValues(bench: Workbench, tags: readonly AssignedTag[]): Promise<void> {
  await createValuesTable(bench, "UInt8");
  for (const numberAll of [numberChoices, numberOrderedValues, numberCombinations]) {
    const fields = tags.flatMap(({ field, kind, dimensions = [] }) => {
      const own = kind === "choice" ? numberChoices : numberOrderedValues;
      return (dimensions.length > 0 ? numberCombinations : own) === numberAll ? field : [];
    });
    if (fields.length === 0) continue;
    await numberAll(
      bench,
      sql`SELECT field, number, key, argMin(spelling, code) AS label, count() AS weight, [0] AS sources
        FROM (SELECT code, field, number, key, label AS spelling FROM ${bench.table("assignments")})
        WHERE field IN ${among("UInt32", fields)} GROUP BY field, number, key`,
    );
  }
}

export async function writeAssignments(
  bench: Workbench,
  tags: readonly AssignedTag[],
  identifiers: readonly { field: number; type: CatalogIdentifierType }[] = [],
): Promise<NewLayer> {
  const { warehouse } = bench.stores;
  const assignments = bench.table("assignments");
  const [{ users, end }] = await Promise.all([
    bench.row<{ users: number; end: number }>(
      sql`SELECT groupBitmap(code) AS users, toUInt64(max(code)) + 1 AS end FROM ${assignments}`,
    ),
    numberValues(bench, tags),
  ]);
  const planned = await planLayouts(bench, tags, users);
  const fields = tags.map((tag) => ({
    ...tag,
    multiple: tag.multiple || !!tag.dimensions?.length,
    layout: planned(tag),
  }));
  const crowded = fields.find(({ layout }) => layout.values > IMPORT_LIMITS.valuesPerTag);
  if (crowded) {
    const limit = IMPORT_LIMITS.valuesPerTag;
    throw new CorralError("import.tooManyValues", { column: crowded.name, limit });
  }
  await createLayerTable(bench, fields, identifiers);

  const cells = [
    raw("code"),
    ...fields.map(({ field, multiple }) =>
      raw(`${multiple ? "groupUniqArrayIf" : "maxIf"}(ordinal, field = ${field})`),
    ),
    ...identifiers.flatMap(({ field, type }) =>
      (storesCanonical(type) ? ["label", "key"] : ["label"]).map((column) =>
        raw(`groupArrayIf(${column}, field = ${field})`),
      ),
    ),
  ];
  const hasManyValues = fields.some(({ layout }) => layout.values > CODES_PER_STATEMENT);
  for (const { from, to } of warehouse.buckets.chunks(
    end,
    (CODES_PER_STATEMENT * end) / (users || 1),
  )) {
    const assigned = sql`${assignments} WHERE code >= ${from} AND code < ${to}`;
    // The joined values are held in memory, and a ratio has nearly as many as there are users.
    const isNeeded = hasManyValues
      ? sql`(field, number, key) IN (SELECT field, number, key FROM ${assigned})`
      : sql`1`;
    await bench.run(sql`
      INSERT INTO ${warehouse.spread(layerTable(bench.allocation))} SELECT ${join(cells)}
      FROM (SELECT * FROM ${assigned}) AS assigned
      LEFT ANY JOIN (SELECT field, number, key, ordinal FROM ${bench.table("values")} WHERE ${isNeeded}) AS numbered
        USING (field, number, key)
      GROUP BY code`);
  }
  const inverted = await invertLayer(bench, fields, identifiers, () => {});
  return {
    allocation: bench.allocation,
    readAt: bench.catalog.workspace,
    users: inverted.users,
    // With dimensions a user has many values in all, whether or not they have several in one combination.
    tags: inverted.tags.map((tag, index) => ({ ...tag, multiple: !!tags[index]?.multiple })),
    identifiers,
  };
}
