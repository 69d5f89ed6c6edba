import { testOfErasure } from "#engine/dictionary/hashes";
import type { JobContext } from "#kernel/jobs/context";
import type { Copy } from "#platform/warehouse/copy-table";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import { allColumns } from "#shared/origins";
import type { Row } from "../../connectors/rows";
import type { RemoteDefinition } from "../../source-records/read";
import { withVerdictsOn } from "../matching/erased";
import { Computer } from "./computed";
import { asUser } from "./writer";

/** The keys of those of an origin's rows that a copy leaves out, because their user was erased. */
export async function findErased(
  { stores, signal }: JobContext,
  { origin, mapping }: RemoteDefinition,
  { links }: Copy,
  rows: ReadonlyMap<string, Row>,
): Promise<string[]> {
  const isErased = await testOfErasure(stores.db);
  if (!isErased || mapping.type === "lookup" || rows.size === 0) return [];
  const idAt = allColumns(origin).findIndex(({ name }) => name === mapping.id);
  const computer = await Computer.open(stores, origin, signal);
  const ids = (await computer.extend([...rows.values()])).map((cells) => cells[idAt] ?? "");
  const given = sql`(SELECT arrayJoin(${array("String", ids)}) AS id, ${asUser(raw("id"))} AS cell)`;
  const find = (test: Sql): Promise<{ id: string }[]> =>
    stores.warehouse.home.rows(
      sql`SELECT id FROM ${given} WHERE ${isErased(raw("cell"))} OR ${test}`,
      { signal },
    );
  const found = await (links
    ? withVerdictsOn(stores, signal, links, given, ({ verdicts }) =>
        find(sql`cell IN (SELECT cell FROM ${verdicts} WHERE verdict = 'erased')`),
      )
    : find(sql`0`));
  const erased = new Set(found.map(({ id }) => id));
  return [...rows.keys()].filter((_, at) => erased.has(ids[at] ?? ""));
}
