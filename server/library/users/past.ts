// What tags' histories hold of one user.
import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "#kernel/catalog/catalog";
import { earliestDay, layersAsOf, pastLayersOf } from "#kernel/catalog/history";
import type { StatementOptions } from "#platform/warehouse/shard";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import type { PastValues } from "#shared/history";
import { isoDay, today } from "#shared/values";
import { readOrdinals } from "./rows";
import { nameValues } from "./values";

/** The values that the user had before each change, oldest first. They are not masked. */
export async function listPastValues(
  warehouse: Warehouse,
  catalog: Catalog,
  code: number,
  options: StatementOptions,
): Promise<PastValues[]> {
  const listed: PastValues[] = [];
  for (const tag of catalog.tags) {
    const { past } = tag;
    if (!past) continue;
    const earliest = earliestDay(tag, past, today(new Date(), catalog.workspace.timeZone));
    const lastDays = past.days.flatMap(({ day }) => (day > earliest ? day - 1 : []));
    const states = [...lastDays.map((day) => ({ ...tag, layers: layersAsOf(tag, day) })), tag];
    const ordinals = await readOrdinals(
      warehouse,
      code,
      [...tag.layers, ...pastLayersOf(tag)],
      options,
    );
    const named = await nameValues(warehouse, states, ordinals, options);
    const held = states.map((state) =>
      (named.get(state) ?? []).map((value) => value.replaceAll(DIMENSION_SEPARATOR, " · ")).sort(),
    );
    for (const [index, day] of lastDays.entries()) {
      const [values = [], next] = held.slice(index, index + 2);
      if (!isDeepStrictEqual(values, next))
        listed.push({ tag: tag.key, until: isoDay(day), values });
    }
  }
  return listed;
}
