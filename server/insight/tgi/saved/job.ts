import { randomUUID } from "node:crypto";
import { z } from "zod";
import { resolveRules } from "#engine/rules/resolve";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { originIdsBehind, tagsBehind } from "#kernel/catalog/uses";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { commitJobs, enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { refuseGuardedTags } from "#library/personal/tags";
import type { Prisma } from "#platform/db/generated/client";
import { toJson, toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import {
  DEFAULT_BASE,
  type Definition,
  type ReportDraft,
  ruleOfTrait,
  type SavedReport,
  TGI_LIMITS,
} from "#shared/reports";
import { crossedTags } from "../cross-tab";
import { measureWhole } from "../measure";
import { openStudy } from "../study";
import { findMeasurement, readReport } from "./read";

const inputSchema = z.object({
  reportId: z.string(),
  earlierId: z.string().optional(),
  // Lets the job be hidden from those who may not see a restricted tag behind it.
  builtOn: z.array(z.string()),
});

interface Checked {
  /** Names its audiences by ID, so that a rerun survives their renaming. */
  definition: Definition;
  name: string;
  audienceIds: string[];
  tagIds: number[];
  tagKeys: string[];
  /** The tags that it is narrowed or crossed by. */
  named: CatalogTag[];
}

function check(catalog: Catalog, draft: Definition): Checked {
  const chosen = [...new Set(draft.audiences.map((name) => catalog.requireAudience(name)))];
  const baseline =
    draft.baseline === undefined ? undefined : catalog.requireAudience(draft.baseline);
  const audiences = baseline ? [...chosen, baseline] : chosen;
  const within = draft.within ?? [];
  const named = [
    ...within.map(({ tag }) => catalog.requireTag(tag)),
    ...crossedTags(catalog, draft.cross ?? []),
  ];
  resolveRules(catalog, [...audiences.map(({ rule }) => rule.root), ...within.map(ruleOfTrait)]);
  const tags = [...new Set([...audiences, ...named].flatMap((each) => tagsBehind(catalog, each)))];
  return {
    definition: { ...draft, audiences: chosen.map(({ id }) => id), baseline: baseline?.id },
    name: chosen.map(({ name }) => name).join(", "),
    audienceIds: audiences.map(({ id }) => id),
    tagIds: originIdsBehind(catalog, [...audiences, ...named]),
    tagKeys: tags.map(({ key }) => key),
    named,
  };
}

async function runReport(
  context: JobContext,
  { reportId, earlierId }: z.infer<typeof inputSchema>,
): Promise<{ reportId: string }> {
  const { stores, signal, progress } = context;
  const { definition } = await readReport(stores, reportId);
  progress(0, notice("report.counting"));
  // A job's data is kept for as long as it runs, so its scans need no time limit.
  const study = {
    ...(await openStudy(stores, definition, signal)),
    options: { signal },
    fewestUsers: TGI_LIMITS.fewestUsersSaved,
  };
  const earlier = earlierId === undefined ? undefined : await findMeasurement(stores, earlierId);
  const measurement = await measureWhole(study, { cross: definition.cross, earlier, progress });
  // An audience may have been edited while the job waited.
  const { tagIds } = check(study.catalog, definition);
  return context.finish(async (transaction) => {
    const { count } = await transaction.report.updateMany({
      where: { id: reportId },
      data: {
        tagIds,
        dataVersion: toJson(measurement.dataVersion),
        measurement: toJson(measurement),
      },
    });
    if (count === 0) throw new CorralError("report.notFound");
    return { reportId };
  });
}

export const tgiReportJob = defineJob({
  kind: "tgi-report",
  lane: "interactive",
  scope: "reports:write",
  input: inputSchema,
  run: runReport,
});

/** With `earlier`, the new report is its rerun. */
export async function startReport(
  stores: Stores,
  actor: Actor,
  { name: given, ...draft }: ReportDraft,
  earlier?: SavedReport,
): Promise<SavedReport> {
  const catalog = await stores.catalog.read();
  const { definition, audienceIds, tagIds, tagKeys, ...checked } = check(catalog, {
    ...draft,
    base: draft.base ?? DEFAULT_BASE,
  });
  await refuseGuardedTags(stores, catalog, checked.named);
  const id = randomUUID();
  const name = toStorableText(given ?? checked.name);
  await commitJobs(stores, async (transaction) => {
    const input = { reportId: id, earlierId: earlier?.id, builtOn: [...audienceIds, ...tagKeys] };
    const { jobId } = await enqueueJob(transaction, actor, tgiReportJob, input, name);
    await transaction.report.create({
      data: {
        id,
        seriesId: earlier?.seriesId ?? id,
        name,
        definition: toJson(definition) as Prisma.InputJsonValue,
        audienceIds,
        tagIds,
        jobId,
        createdBy: actor.name,
      },
    });
    await recordAudit(transaction, actor, {
      action: earlier ? "report.rerun" : "report.create",
      subjectId: id,
      after: { name, ...definition, tags: tagKeys, earlierId: earlier?.id },
    });
  });
  return readReport(stores, id);
}

export async function rerunReport(
  stores: Stores,
  actor: Actor,
  id: string,
  name?: string,
): Promise<SavedReport> {
  const earlier = await readReport(stores, id);
  return startReport(stores, actor, { ...earlier.definition, name: name ?? earlier.name }, earlier);
}
