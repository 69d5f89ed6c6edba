import type { Catalog } from "#kernel/catalog/catalog";
import { raw, type Sql, sql } from "#platform/warehouse/sql";

/**
 * The number by which typed SQL knows the user of the column `code`. Codes follow the tags of a large load, restricted
 * ones too, so they are shuffled. The rounds are a Feistel network, which gives no two codes the same number.
 */
export function userNumber({ workspace }: Catalog): Sql {
  let [high, low] = [raw("toUInt16(bitShiftRight(code, 16))"), raw("toUInt16(code)")];
  for (const key of workspace.numberingKeys) {
    [high, low] = [low, sql`bitXor(${high}, toUInt16(intHash32(bitXor(${low}, ${raw(key)}))))`];
  }
  return sql`toUInt32(${high} * 65536 + ${low})`;
}
