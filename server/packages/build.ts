import { randomUUID } from "node:crypto";
import { z } from "zod";
import { recordAudit } from "../audit/record";
import { type Actor, requireScope } from "../auth/actor";
import { tagsBehind } from "../catalog/uses";
import { storeSet } from "../estimates/evaluate";
import { planRules } from "../estimates/plan";
import { defineJob, type JobContext } from "../jobs/define";
import { enqueueJob } from "../jobs/enqueue";
import { resolveRules } from "../rules/resolve";
import { CorralError } from "../shared/errors";
import { notice } from "../shared/notices";
import { hashSchema, type PackageRequest } from "../shared/packages";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";
import { keepVersion, withDraftVersion } from "../versions/draft";
import { scopesToExport } from "./access";
import { USER_ID_TYPE, writePackageFile } from "./write-file";

interface BuildResult {
  packageId: string;
  members: number;
  membersWithId: number;
  lines: number;
}

async function buildPackage(context: JobContext, packageId: string): Promise<BuildResult> {
  const { stores, signal, progress } = context;
  const record = await stores.db.package.findUnique({ where: { id: packageId } });
  if (!record) throw new CorralError("package.notFound");
  const catalog = await stores.catalog.read();
  const audience = catalog.findAudience(record.audienceId);
  if (!audience) throw new CorralError("audience.notFound", { audience: record.audienceName });

  progress(0, notice("package.freezing"));
  const plan = await planRules(stores, catalog, [audience.rule.root], { signal });
  return withDraftVersion(stores, "snapshot", async (version) => {
    const members = plan.toSet(audience.rule.root);
    const snapshot = await storeSet(stores.warehouse, members, version, catalog.workspace.codeEnd, {
      signal,
    });

    const writing = notice("package.writing");
    progress(0.1, writing);
    const key = `packages/${packageId}-${version}`;
    const request = {
      snapshot,
      key,
      idType: record.idType,
      hash: hashSchema.nullable().parse(record.hash),
    };
    try {
      const file = await writePackageFile(stores, catalog, request, signal, (lines, expected) =>
        progress(0.3 + 0.7 * Math.min(1, lines / expected), writing),
      );
      if (record.idType === USER_ID_TYPE && file.lines !== snapshot.users) {
        throw new CorralError("warehouse.incomplete", {
          found: file.lines,
          expected: snapshot.users,
        });
      }
      return await context.finish(async (transaction) => {
        await keepVersion(transaction, version, snapshot.users);
        await transaction.snapshot.create({
          data: { versionId: version, audienceId: audience.id, audienceVersion: audience.version },
        });
        const { count } = await transaction.package.updateMany({
          where: { id: packageId },
          data: {
            ...file,
            snapshotId: version,
            members: snapshot.users,
            fileKey: key,
            tagIds: tagsBehind(catalog, audience).map((tag) => tag.id),
          },
        });
        if (count === 0) throw new CorralError("package.notFound");
        return {
          packageId,
          members: snapshot.users,
          membersWithId: file.membersWithId,
          lines: file.lines,
        };
      });
    } catch (error) {
      await stores.files.remove(key);
      throw error;
    }
  });
}

export const buildPackageJob = defineJob({
  kind: "build-package",
  lane: "interactive",
  scope: "packages:write",
  // What it is built on is there so that the job is hidden along with a restricted tag.
  input: z.object({ packageId: z.string(), builtOn: z.array(z.string()).optional() }),
  run: (context, { packageId }) => buildPackage(context, packageId),
});

export async function startPackage(
  stores: Stores,
  actor: Actor,
  request: PackageRequest,
): Promise<{ id: string; jobId: string }> {
  const catalog = await stores.catalog.read();
  const audience = catalog.requireAudience(request.audience);
  resolveRules(catalog, [audience.rule.root]);
  const idType = foldName(request.idType);
  if (idType !== USER_ID_TYPE && catalog.requireIdentifierType(idType).layers.length === 0) {
    throw new CorralError("package.noIdentifiers", { type: idType });
  }
  const contents = {
    audienceId: audience.id,
    audienceName: audience.name,
    idType,
    hash: request.hash,
  };
  for (const scope of scopesToExport(contents)) requireScope(actor, scope);

  const id = randomUUID();
  const tags = tagsBehind(catalog, audience);
  const keys = tags.map(({ key }) => key);
  const { jobId } = await stores.db.$transaction(async (transaction) => {
    const job = await enqueueJob(
      transaction,
      actor,
      buildPackageJob,
      { packageId: id, builtOn: [audience.id, ...keys] },
      audience.name,
    );
    await transaction.package.create({
      data: {
        ...contents,
        id,
        tagIds: tags.map((tag) => tag.id),
        jobId: job.jobId,
        createdBy: actor.name,
      },
    });
    await recordAudit(transaction, actor, {
      action: "package.create",
      subjectType: "package",
      subjectId: id,
      after: { ...contents, tags: keys },
    });
    return job;
  });
  stores.jobs.wake();
  return { id, jobId };
}
