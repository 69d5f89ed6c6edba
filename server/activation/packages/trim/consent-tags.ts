// A behaviour tag is only as fresh as its last refresh, and a withdrawal must not wait for the next one.

import { stampOf } from "#ingest/behaviours/refresh";
import { enqueueRefresh } from "#ingest/behaviours/schedule";
import { planBehaviour } from "#ingest/behaviours/select";
import { systemActor } from "#kernel/actor/actor";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { entriesBehind, isTag } from "#kernel/catalog/uses";
import { commitJobs } from "#kernel/jobs/enqueue";
import { waitForJob } from "#kernel/jobs/wait";
import type { Stores } from "#kernel/stores";
import { behaviourDefinitionSchema } from "#shared/behaviours";
import { CorralError, isRefusal } from "#shared/errors";
import { formatSchema } from "#shared/packages";
import { BEHAVIOUR_SOURCE } from "#shared/tags";
import { requirePreset } from "../../presets/registry";

/** Returns whether the tag has all the events that were stored when this began. */
async function catchUp(stores: Stores, catalog: Catalog, tag: CatalogTag): Promise<boolean> {
  const { db, warehouse } = stores;
  const row = await db.behaviour.findUnique({ where: { tagId: tag.id } });
  if (!row) return true;
  try {
    const definition = behaviourDefinitionSchema.parse(row.definition);
    if ((await stampOf(planBehaviour(warehouse, catalog, definition))) === row.stamp) return true;
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
  const { jobId } = await commitJobs(stores, (transaction) =>
    enqueueRefresh(transaction, systemActor, tag),
  );
  return (await waitForJob(stores, jobId)).state === "succeeded";
}

/** Refreshes the behaviour tags that the consent rule of the package's preset reads, where they lag. */
export async function refreshConsentTags(stores: Stores, packageId: string): Promise<void> {
  const { whole: catalog } = await stores.catalog.read();
  const row = await stores.db.package.findUnique({
    where: { id: packageId },
    select: { format: true },
  });
  if (!row) throw new CorralError("package.notFound");
  const { preset } = formatSchema.parse(row.format);
  const rule = catalog.workspace.consent.get(preset);
  for (const entry of rule ? entriesBehind(catalog, [rule]) : []) {
    if (!isTag(entry) || entry.source.type !== BEHAVIOUR_SOURCE) continue;
    if (!(await catchUp(stores, catalog, entry))) {
      throw new CorralError("consent.broken", { preset: requirePreset(preset).name });
    }
  }
}
