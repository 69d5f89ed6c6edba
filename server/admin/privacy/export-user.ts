import { flatMapAsync, uniqBy } from "es-toolkit";
import { withRun } from "#engine/layers/run";
import { readPersons } from "#engine/persons/persons";
import { listAnonymousIds, readEventsOf } from "#ingest/events/user-events";
import { listFeatures } from "#insight/metrics/privacy";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { findSuppressed } from "#library/suppression/users";
import { setsHolding } from "#library/users/membership";
import { listPastValues } from "#library/users/past";
import { readProfile } from "#library/users/profile";
import { Cells } from "#library/users/rows";
import { requireCode } from "#library/users/user";
import { assignmentsTable } from "#platform/warehouse/schema";
import { among, array, sql } from "#platform/warehouse/sql";
import { formatSchema } from "#shared/packages";
import type { UserExport } from "#shared/privacy";

async function listEntries(
  { db, warehouse }: Stores,
  codes: readonly number[],
): Promise<UserExport["deliveries"]> {
  const entries: UserExport["deliveries"] = [];
  for (const { name, assignmentsId, arms } of await db.delivery.findMany({
    include: { arms: true },
    orderBy: { createdAt: "asc" },
  })) {
    if (assignmentsId === null) continue;
    const rows = await warehouse.rowsOfEveryShard<{ arm: number; seconds: number }>(
      sql`SELECT arm, toUnixTimestamp(entered) AS seconds FROM ${assignmentsTable(assignmentsId)}
        WHERE code IN ${among("UInt32", codes)}`,
    );
    for (const row of rows) {
      const arm = arms.find(({ position }) => position === row.arm)?.name ?? null;
      entries.push({ name, arm, enteredAt: new Date(row.seconds * 1000).toISOString() });
    }
  }
  return entries;
}

async function listExposures(
  { db, warehouse }: Stores,
  codes: readonly number[],
): Promise<UserExport["packages"]> {
  const buckets = codes.map((code) => code >>> warehouse.buckets.shift);
  const rows = await warehouse.rowsOfEveryShard<{ edition: number }>(
    sql`SELECT edition FROM exposures
      WHERE bucket IN ${among("UInt32", buckets)} AND bitmapHasAny(members, bitmapBuild(${array("UInt32", codes)}))`,
  );
  const exposures = await db.exposure.findMany({
    where: { edition: { in: rows.map(({ edition }) => edition) } },
    orderBy: { createdAt: "asc" },
  });
  const packages = await db.package.findMany({
    where: { id: { in: exposures.map(({ packageId }) => packageId) } },
  });
  // Each rebuild of a package is an exposure too.
  const firsts = uniqBy(exposures, ({ packageId }) => packageId);
  return firsts.map(({ packageId: id, createdAt }) => {
    const found = packages.find((row) => row.id === id);
    const preset = found ? formatSchema.parse(found.format).preset : null;
    return {
      id,
      audienceName: found?.audienceName ?? null,
      preset,
      createdAt: createdAt.toISOString(),
    };
  });
}

/** All that is held on one user. An answer with parts left out would be false, so it takes every reading scope. */
export async function exportUser(
  stores: Stores,
  actor: Actor,
  id: string,
  signal = new AbortController().signal,
): Promise<UserExport> {
  for (const scope of [
    "users:read",
    "identifiers:read",
    "tags:restricted",
    "features:read",
  ] as const)
    requireScope(actor, scope);
  const { warehouse } = stores;
  const profile = await readProfile(stores, actor, id, signal, Number.POSITIVE_INFINITY);
  const catalog = await stores.catalog.read();
  const code = await requireCode(warehouse, catalog, id, { signal });
  const events = await readEventsOf(warehouse, catalog, code, {}, { signal });
  const parts = (await readPersons(warehouse, catalog.workspace)).partsOf(code);
  const pastValues = await flatMapAsync(
    parts,
    (part) => listPastValues(warehouse, catalog, part, { signal }),
    { concurrency: 1 },
  );
  const anonymousIds = await listAnonymousIds(warehouse, catalog, parts);
  const features = await listFeatures(stores, id, signal);
  const suppressed = await withRun(unattended(stores, signal), async (run) => {
    const set = await findSuppressed(run);
    return (await setsHolding(warehouse, code, new Cells([]), [set], run.options)).has(set);
  });
  const deliveries = await listEntries(stores, parts);
  const packages = await listExposures(stores, parts);
  await recordAudit(stores.db, actor, {
    action: "user.export",
    subjectId: id,
    after: { name: id },
  });
  const exportedAt = new Date().toISOString();
  return {
    ...profile,
    exportedAt,
    suppressed,
    anonymousIds,
    pastValues,
    events,
    features,
    deliveries,
    packages,
  };
}
