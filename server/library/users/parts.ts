// The IDs that a merged user is made of, how each came to be, and what each has of its own.
import { findIds } from "#engine/dictionary/ids";
import type { Holder } from "#engine/layers/small/columns";
import { OwnValues } from "#engine/layers/small/own-values";
import { readPersons } from "#engine/persons/persons";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { linksTable } from "#platform/warehouse/schema";
import { among, sql } from "#platform/warehouse/sql";
import type { UserPart } from "#shared/users";

export interface Part extends Pick<UserPart, "id" | "joins"> {
  labelsIn(holder: Holder): string[];
}

/** The surviving part first. None for a user who is not merged. */
export async function readParts(stores: Stores, catalog: Catalog, person: number): Promise<Part[]> {
  const { db, warehouse } = stores;
  const { merged } = catalog.workspace.everyone;
  const persons = await readPersons(warehouse, catalog.workspace);
  if (!merged || !persons.has(person)) return [];
  const codes = persons.partsOf(person);
  const [idOf, own, links] = await Promise.all([
    findIds(warehouse, codes),
    new OwnValues(stores, catalog).read([...catalog.tags, ...catalog.identifierTypes], [person]),
    warehouse.home.rows<
      Record<"batch" | "code" | "target", number> & Record<"type" | "value", string>
    >(
      sql`SELECT batch, code, target, type, value FROM ${linksTable(merged.absorbed.allocation)}
        WHERE code IN ${among("UInt32", codes)} AND NOT isUndone ORDER BY batch, turn`,
    ),
  ]);
  const merges = await db.merge.findMany({
    where: { batch: { in: links.map(({ batch }) => batch) } },
  });
  return codes.map((code) => ({
    id: idOf(code) ?? "",
    joins: links.flatMap(({ batch, target, type, value, ...link }) => {
      const merge = link.code === code && merges.find((row) => row.batch === batch);
      if (!merge) return [];
      const at = merge.createdAt.toISOString();
      return {
        mergeId: merge.id,
        at,
        into: idOf(target) ?? "",
        type: type || null,
        value: value || null,
      };
    }),
    labelsIn: (holder) => own.rowOf(holder, code).values.map(({ label }) => label),
  }));
}
