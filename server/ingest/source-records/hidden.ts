import type { Actor } from "#kernel/actor/actor";
import { hiddenPattern, mentions } from "#kernel/catalog/mentions";
import { findHiddenJobs } from "#kernel/jobs/hidden";
import type { Stores } from "#kernel/stores";
import { Prisma } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import { findSource } from "./read";

/** The sources that load, name or last reported a tag that the actor may not see. */
export async function findHiddenSources(stores: Stores, actor: Actor): Promise<Set<string>> {
  const catalog = await stores.catalog.read();
  const pattern = hiddenPattern(catalog);
  if (!pattern) return new Set();
  const naming = await stores.db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Source"
    WHERE ${mentions(Prisma.sql`mapping, "knownKeys"`, pattern)}
      OR "jobId" = ANY(${await findHiddenJobs(stores, actor)}::text[])`;
  const loading = catalog.whole.tags.filter(({ key }) => !catalog.findTag(key));
  return new Set([
    ...naming.map(({ id }) => id),
    ...loading.flatMap(({ source }) => source.id ?? []),
  ]);
}

export async function refuseHiddenSource(
  stores: Stores,
  actor: Actor,
  reference: string,
): Promise<void> {
  const { id } = await findSource(stores.db, reference);
  if ((await findHiddenSources(stores, actor)).has(id)) {
    throw new CorralError("source.notFound", { source: reference });
  }
}
