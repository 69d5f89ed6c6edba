import type { Source as SourceRow } from "../db/generated/client";
import type { Database, Transaction } from "../db/types";
import { readJob } from "../jobs/read";
import { CorralError } from "../shared/errors";
import {
  type Source,
  type SourceDefinition,
  type SourceList,
  sourceDefinitionSchema,
} from "../shared/sources";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";

export function definitionOf({ name, origin, mapping }: SourceRow): SourceDefinition {
  return sourceDefinitionSchema.parse({ name, origin, mapping });
}

/** By ID, or else by name. */
export async function findSource(db: Transaction, reference: string): Promise<SourceRow> {
  const source =
    (await db.source.findUnique({ where: { id: reference } })) ??
    (await db.source.findUnique({ where: { foldedName: foldName(reference) } }));
  if (!source) throw new CorralError("source.notFound", { source: reference });
  return source;
}

/** The source as it stays until the transaction ends. */
export async function lockSource(transaction: Transaction, reference: string): Promise<SourceRow> {
  const { id } = await findSource(transaction, reference);
  await transaction.$executeRaw`SELECT 1 FROM "Source" WHERE id = ${id} FOR UPDATE`;
  return findSource(transaction, id);
}

export async function describeSource(db: Database, source: SourceRow): Promise<Source> {
  return {
    id: source.id,
    ...definitionOf(source),
    lastLoad: source.jobId === null ? null : await readJob(db, source.jobId),
    loadedAt: source.loadedAt?.toISOString() ?? null,
    createdBy: source.createdBy,
    createdAt: source.createdAt.toISOString(),
    updatedAt: source.updatedAt.toISOString(),
  };
}

export async function listSources({ db, settings }: Stores): Promise<SourceList> {
  const rows = await db.source.findMany({ orderBy: { foldedName: "asc" } });
  return {
    sources: await Promise.all(rows.map((row) => describeSource(db, row))),
    hasWarehouse: settings.clickhouseUrl !== undefined,
  };
}
