// The users that a matched load creates get their identifiers in its own layer, so both are published or neither.

import { invertLayer } from "#engine/layers/invert";
import type { NewLayer } from "#engine/layers/outcome";
import { createLayerTable, type IdentifierColumn, storesCanonical } from "#engine/layers/table";
import type { Workbench } from "#engine/layers/workbench";
import { fieldColumn, layerTable } from "#platform/warehouse/schema";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { ColumnPlan } from "./columns";
import type { Matching } from "./match-cells";

/** Adds a field with no columns for each type that the new users have and the load has not. */
export function withNewIdentifiers(plan: ColumnPlan, matching: Matching | undefined): ColumnPlan {
  const { tags, identifiers } = plan;
  const added = (matching?.newUsers?.types ?? [])
    .filter(({ key }) => !identifiers.some(({ type }) => type.key === key))
    .map((type, at) => ({ type, field: tags.length + identifiers.length + at + 1, columns: [] }));
  return { ...plan, identifiers: [...identifiers, ...added] };
}

/** Adds rows to the layer's table. `users` has the `id`, `hash` and `code` of those whose rows were accepted. */
export async function writeNewIdentifiers(
  bench: Workbench,
  { newUsers, slices }: Matching,
  fields: readonly IdentifierColumn[],
  users: Sql,
): Promise<void> {
  if (!newUsers) return;
  const target = bench.stores.warehouse.spread(layerTable(bench.allocation));
  for (const { field, type } of fields) {
    const column = fieldColumn(field);
    const isPhone = storesCanonical(type);
    for (const slice of slices) {
      await bench.run(sql`
        INSERT INTO ${target} (code, ${column}${isPhone ? sql`, ${column}_canonical` : sql``})
        SELECT code, [min(received)]${isPhone ? sql`, [canonical]` : sql``}
        FROM (SELECT id, received, canonical FROM ${newUsers.identifiers} WHERE ${slice} AND type = ${type.key}) AS given
        JOIN (SELECT id, code FROM ${users} WHERE ${slice}) AS coded USING id
        GROUP BY code, canonical`);
    }
  }
}

/** For events: a layer with the new users alone, since the others are in everyone already. */
export async function writeNewUsers(
  bench: Workbench,
  matching: Matching | undefined,
  eventBatch: number,
): Promise<NewLayer | undefined> {
  if (!matching?.newUsers) return undefined;
  const { newUsers } = matching;
  const users = bench.table("users");
  const isNew = sql`id IN (SELECT id FROM ${newUsers.identifiers})`;
  if (!(await bench.hasRows(sql`${users} WHERE ${isNew}`))) return undefined;
  const identifiers = newUsers.types.map((type, at) => ({ type, field: at + 1 }));
  await createLayerTable(bench, [], identifiers);
  await writeNewIdentifiers(bench, matching, identifiers, users);
  const layer = await invertLayer(bench, [], identifiers, () => {});
  const { allocation, catalog } = bench;
  return {
    ...layer,
    allocation,
    readAt: catalog.workspace,
    identifiers,
    isOfEvents: true,
    eventBatch,
  };
}
