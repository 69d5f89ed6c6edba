import { Prisma } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import type { Actor } from "../actor/actor";
import { hiddenPattern, mentions } from "../catalog/mentions";
import type { Stores } from "../stores";

/**
 * The jobs that mention a tag or audience that the actor may not see. The actor's own jobs are exempt if they began
 * after the last tag was restricted: they ran on the actor's view, so any likeness of names is chance.
 */
export async function findHiddenJobs(
  stores: Stores,
  actor: Actor,
  onlyId?: string,
): Promise<string[]> {
  const catalog = await stores.catalog.read();
  const pattern = hiddenPattern(catalog);
  if (!pattern) return [];
  const rows = await stores.db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Job"
    WHERE ${onlyId === undefined ? Prisma.sql`true` : Prisma.sql`id = ${onlyId}`}
      AND ${mentions(Prisma.sql`input, result, error -> 'params', step -> 'params'`, pattern)}
      AND NOT (actor ->> 'id' = ${actor.id} AND NOT actor -> 'scopes' @> '"tags:restricted"'
        AND "createdAt" > ${catalog.hidden?.since.toISOString()}::timestamptz)`;
  return rows.map(({ id }) => id);
}

export async function refuseHiddenJob(stores: Stores, actor: Actor, id: string): Promise<void> {
  const hidden = await findHiddenJobs(stores, actor, id);
  if (hidden.length > 0) throw new CorralError("job.notFound", { id });
}
