// Works out one day's changes of a tag, as a layer of the users who changed with the values that they had before.

import type { CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { raw, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { isMember } from "../../rules/membership";
import { createAssignments, writeAssignments } from "../assignments";
import { ASSIGNMENT_COLUMNS, concernedBy, copyHeld } from "../held";
import type { NewLayerTag } from "../outcome";
import type { Workbench } from "../workbench";

const CODES_PER_STATEMENT = 2 ** 20;
const BEFORE = 1;
const AFTER = 2;

/** Undefined if nobody's values differ, as after a compaction or a load that brought nothing new. */
export async function writeChanges(
  bench: Workbench,
  tag: CatalogTag,
  before: readonly TagLayer[],
  after: readonly TagLayer[],
): Promise<TagLayer | undefined> {
  const { sets } = bench;
  const { buckets } = bench.stores.warehouse;
  const { codeEnd } = bench.catalog.workspace;
  const concerned = sets.except(concernedBy(sets, before, after), sets.erased);
  if (concerned === sets.nobody) return undefined;

  const assignments = await createAssignments(bench);
  const compared = await bench.createTable("compared", ASSIGNMENT_COLUMNS, "code");
  const holdings = [
    { field: BEFORE, layers: before },
    { field: AFTER, layers: after },
  ];
  for (const codes of buckets.chunks(codeEnd, CODES_PER_STATEMENT)) {
    bench.progress((0.8 * codes.from) / codeEnd, notice("history.comparing"));
    const inChunk = sql`code >= ${codes.from} AND code < ${codes.to}`;
    await copyHeld(
      bench,
      compared,
      holdings,
      sql`${inChunk} AND ${isMember(concerned, buckets, codes)}`,
    );
    await bench.run(
      sql`INSERT INTO ${assignments} (code, field)
        SELECT DISTINCT code, 0 FROM ${compared} GROUP BY code, number, key HAVING min(field) = max(field)`,
      { optimize_aggregation_in_order: 1 },
    );
    await bench.run(sql`
      INSERT INTO ${assignments} SELECT * FROM ${compared}
      WHERE field = ${raw(BEFORE)} AND code IN (SELECT code FROM ${assignments} WHERE ${inChunk})`);
    await bench.run(sql`TRUNCATE TABLE ${compared}`);
  }
  if (!(await bench.hasRows(assignments))) return undefined;

  bench.progress(0.8, notice("compaction.indexing"));
  return writeDayLayer(bench, tag, BEFORE);
}

/** Makes a layer of the tag's past from the bench's assignments. */
export async function writeDayLayer(
  bench: Workbench,
  tag: CatalogTag,
  field: number,
): Promise<TagLayer> {
  const { kind, caseSensitive, dimensions } = tag;
  // A choice that takes one value now may have taken several then.
  const multiple = kind === "choice";
  const { allocation, users, tags } = await writeAssignments(bench, [
    { name: tag.key, field, kind, multiple, caseSensitive, dimensions },
  ]);
  const [{ layout }] = tags as [NewLayerTag];
  return { allocation, field, layout, touched: users };
}
