// What a file must not do to the table that it replaces.
import type { Workbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import { keysOfLookup, type Lookup } from "#kernel/catalog/lookups";
import { rulesOf } from "#kernel/catalog/uses";
import type { Transaction } from "#platform/db/types";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";

export async function refuseNameOfSource(db: Transaction, table: string): Promise<void> {
  if ((await db.source.count({ where: { lookup: table } })) > 0)
    throw new CorralError("lookup.ofSource", { table });
}

/** A spreadsheet that opens and saves a file drops the zeros, after which those products would match no event. */
export async function refuseLostZeros(bench: Workbench, next: Lookup): Promise<void> {
  const earlier = bench.catalog.workspace.lookups.get(next.name);
  if (!earlier) return;
  const before = keysOfLookup(earlier);
  const after = keysOfLookup(next);
  const bare = sql`replaceRegexpOne(lookup_key, '^0+([0-9])', ${"\\1"})`;
  const keys = await bench.countRows(sql`${before}
    WHERE match(lookup_key, '^0[0-9]+$') AND lookup_key NOT IN ${after} AND ${bare} IN ${after} AND ${bare} NOT IN ${before}`);
  if (keys > 0) throw new CorralError("lookup.losesZeros", { table: next.name, keys });
}

/** The columns of the table that a definition names, wherever in it they stand. */
function columnsNamedIn(definition: unknown, table: string): string[] {
  if (typeof definition !== "object" || definition === null) return [];
  if ("table" in definition && "column" in definition)
    return definition.table === table ? [String(definition.column)] : [];
  return Object.values(definition).flatMap((part) => columnsNamedIn(part, table));
}

export async function refuseLostColumns(
  db: Transaction,
  { whole }: Catalog,
  next: Lookup,
): Promise<void> {
  const kept = new Set(next.copy.columns.map(({ name }) => foldName(name)));
  const { columns = [] } = whole.workspace.lookups.get(next.name)?.copy ?? {};
  const lost = columns.filter(({ name }) => !kept.has(foldName(name)));
  if (lost.length === 0) return;
  const select = { definition: true };
  const definitions = [
    [...whole.tags, ...whole.audiences].map(rulesOf),
    [...whole.workspace.consent.values()],
    await db.behaviour.findMany({ select }),
    await db.metric.findMany({ select }),
  ];
  const read = new Set(columnsNamedIn(definitions, next.name).map(foldName));
  const missed = lost.find(({ name }) => read.has(foldName(name)));
  if (missed)
    throw new CorralError("lookup.losesColumn", { table: next.name, column: missed.name });
}
