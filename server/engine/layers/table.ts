// The layer's table: one for each allocation, never changed, with a row per user and a column per field.
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { DURABLE, fieldColumn, layerTable, UNMERGED } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { PlannedLayout } from "./values";
import type { Workbench } from "./workbench";

export interface TagField {
  readonly field: number;
  readonly multiple: boolean;
  readonly layout: PlannedLayout;
}

export interface IdentifierColumn {
  readonly field: number;
  readonly type: CatalogIdentifierType;
}

/** Only phone numbers store their canonical form; the others' is a change of case. */
export function storesCanonical({ form }: CatalogIdentifierType): boolean {
  return form === "phone";
}

export function ordinalBits({ values }: PlannedLayout): number {
  return [8, 16].find((width) => values < 2 ** width) ?? 32;
}

/** Ordinals in the order of their users hardly compress, and read five times faster as they are. */
function ordinalType({ multiple, layout }: TagField): string {
  const bits = ordinalBits(layout);
  return multiple ? `Array(UInt${bits})` : `UInt${bits} CODEC(NONE)`;
}

/** A user may have further rows, which hold identifiers only. */
export async function createLayerTable(
  bench: Workbench,
  tags: readonly TagField[],
  identifiers: readonly IdentifierColumn[],
): Promise<void> {
  const columns = [
    sql`code UInt32 CODEC(Delta, LZ4)`,
    ...tags.map((tag) => sql`${fieldColumn(tag.field)} ${raw(ordinalType(tag))}`),
    ...identifiers.flatMap(({ field, type }) => [
      sql`${fieldColumn(field)} Array(String)`,
      ...(storesCanonical(type) ? [sql`${fieldColumn(field)}_canonical Array(String)`] : []),
    ]),
  ];
  await bench.stores.warehouse.runOnEveryShard(
    sql`CREATE TABLE ${layerTable(bench.allocation)} (${join(columns)})
      ENGINE = MergeTree ORDER BY code SETTINGS ${DURABLE}, ${UNMERGED}`,
    bench.options,
  );
}

/** A field's ordinals as a list, whether the column holds one or several. It may hold 0, for no value. */
export function ordinalList(field: number): Sql {
  return sql`CAST(arrayFlatten([${fieldColumn(field)}]), 'Array(UInt32)')`;
}

/** `transform` copies its lists for every block, so blocks are large, but not so large that each needs fresh memory. */
export function writingRows(columns: number): Record<string, number> {
  return {
    max_insert_threads: 2,
    max_block_size: Math.min(2 ** 18, Math.ceil(12_000_000 / columns)),
    preferred_block_size_bytes: 0,
  };
}
