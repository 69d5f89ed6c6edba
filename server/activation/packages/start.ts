import { randomUUID } from "node:crypto";
import { resolveRules } from "#engine/rules/resolve";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { originIdsBehind } from "#kernel/catalog/uses";
import { commitJobs, enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { Format, PackageRequest, Shaping } from "#shared/packages";
import { requireContents } from "../snapshots/access";
import { deliveryIdOf, requireSnapshot } from "../snapshots/read";
import { buildPackageJob } from "./build";
import { checkFormat, withAllOptions } from "./format";
import { readPackage } from "./read";

/** Whose members go in a package. */
interface Source {
  readonly audienceId: string;
  readonly audienceName: string;
  readonly tagIds: readonly number[];
  readonly snapshotId?: number;
  readonly outputId?: string;
  readonly shaping?: Shaping | undefined;
}

interface Started {
  id: string;
  jobId: string;
}

export async function enqueuePackage(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  { shaping, ...source }: Source,
  chosen: Format,
): Promise<Started> {
  const id = randomUUID();
  const format = await withAllOptions(transaction, chosen);
  const { audienceId, audienceName } = source;
  const tags = catalog.whole.tags.filter(
    (tag) => source.tagIds.includes(tag.id) || format.columns.includes(tag.key),
  );
  const keys = tags.map(({ key }) => key);
  const input = { packageId: id, builtOn: [audienceId, ...keys] };
  const { jobId } = await enqueueJob(transaction, actor, buildPackageJob, input, audienceName);
  await transaction.package.create({
    data: {
      ...source,
      id,
      jobId,
      format,
      createdBy: actor.name,
      shaping: toJson(shaping),
      tagIds: [...new Set([...source.tagIds, ...tags.map((tag) => tag.id)])],
    },
  });
  await recordAudit(transaction, actor, {
    action: "package.create",
    subjectId: id,
    after: { audienceId, audienceName, ...chosen, ...shaping, tags: keys },
  });
  return { id, jobId };
}

async function findSource(
  stores: Stores,
  catalog: Catalog,
  request: PackageRequest,
): Promise<Source> {
  const { limit, seed, excludeDays } = request;
  const shaping = limit || excludeDays ? { limit, seed, excludeDays } : undefined;
  if (request.audience !== undefined && request.snapshot === undefined) {
    const audience = catalog.requireAudience(request.audience);
    resolveRules(catalog, [audience.rule.root]);
    const tagIds = originIdsBehind(catalog, [audience]);
    return { audienceId: audience.id, audienceName: audience.name, tagIds, shaping };
  }
  if (request.audience !== undefined || request.snapshot === undefined)
    throw new CorralError("package.whichSource");
  if (shaping) throw new CorralError("package.snapshotIsFixed");
  const row = await requireSnapshot(stores, request.snapshot);
  if (deliveryIdOf(row) !== null) throw new CorralError("package.snapshotOfDelivery");
  return {
    audienceId: row.audienceId,
    audienceName: row.audienceName,
    tagIds: row.tagIds,
    snapshotId: row.allocationId,
  };
}

export async function startPackage(
  stores: Stores,
  actor: Actor,
  request: PackageRequest,
): Promise<Started> {
  const catalog = await stores.catalog.read();
  const source = await findSource(stores, catalog, request);
  const format = checkFormat(catalog, request);
  await requireContents(stores, actor, format);
  return commitJobs(stores, (transaction) =>
    enqueuePackage(transaction, actor, catalog, source, format),
  );
}

/** Builds a package again from the same snapshot, with today's identifiers, suppression list and consent. */
export async function startRebuild(
  stores: Stores,
  actor: Actor,
  packageId: string,
): Promise<Started> {
  const found = await readPackage(stores, actor, packageId);
  const { id, state, audienceId, audienceName, columns } = found;
  await requireContents(stores, actor, found);
  if (state === "building") return { id, jobId: found.jobId };
  if (state === "expired") throw new CorralError("package.expired");
  const input = { packageId: id, builtOn: [audienceId, ...columns] };
  return commitJobs(stores, async (transaction) => {
    const job = await enqueueJob(transaction, actor, buildPackageJob, input, audienceName);
    await transaction.package.updateMany({ where: { id }, data: job });
    await recordAudit(transaction, actor, {
      action: "package.rebuild",
      subjectId: id,
      after: { audienceId, audienceName },
    });
    return { id, ...job };
  });
}
