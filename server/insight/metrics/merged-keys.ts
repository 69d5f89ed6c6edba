import { findIds } from "#engine/dictionary/ids";
import { readPersons } from "#engine/persons/persons";
import type { Stores } from "#kernel/stores";
import { array, elementsOf, sql } from "#platform/warehouse/sql";

/** Features are worked out for a merged user under the surviving ID. This gives that for each of their other IDs. */
export async function findSurvivingIds(
  { warehouse, catalog }: Stores,
  ids: readonly string[],
): Promise<Map<string, string>> {
  const persons = await readPersons(warehouse, (await catalog.read()).workspace);
  if (persons.size === 0) return new Map();
  const wanted = array("String", ids);
  const rows = await warehouse.rowsOfEveryShard<{ id: string; code: number }>(sql`
    SELECT id, code FROM dictionary PREWHERE hash IN (SELECT xxh3(arrayJoin(${wanted}))) WHERE id IN ${elementsOf(wanted)}`);
  const absorbed = rows.filter(({ code }) => persons.personOf(code) !== code);
  if (absorbed.length === 0) return new Map();
  const idOf = await findIds(
    warehouse,
    absorbed.map(({ code }) => persons.personOf(code)),
  );
  return new Map(absorbed.map(({ id, code }) => [id, idOf(persons.personOf(code)) ?? id]));
}
