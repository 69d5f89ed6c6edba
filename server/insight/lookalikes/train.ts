import { z } from "zod";
import { type Run, withRun } from "#engine/layers/run";
import { resolveRules } from "#engine/rules/resolve";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { CatalogAudience } from "#kernel/catalog/catalog";
import { isSecret } from "#kernel/catalog/view";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { findPersonalTags } from "#library/personal/tags";
import type { Prisma } from "#platform/db/generated/client";
import {
  type ModelInputs,
  type ModelReport,
  type TrainingRequest,
  type TrainingResult,
  trainingRequestSchema,
} from "#shared/lookalikes";
import { notice } from "#shared/notices";
import { definingTags } from "../tgi/defining";
import {
  criteriaOf,
  listAudiences,
  planAudiences,
  requireAudiences,
  tagIdsBehind,
} from "./audiences";
import { learn } from "./learn";

async function train(
  context: JobContext,
  run: Run,
  request: TrainingRequest,
): Promise<TrainingResult> {
  const { catalog } = run;
  const audiences = requireAudiences(catalog, request);
  run.progress(0, notice("lookalike.sampling"));
  const { seed, negatives, pool } = await planAudiences(run, audiences);
  const [seedSize = 0, negativesSize = 0, poolSize = 0] = await run.count(seed, negatives, pool);

  const personal = await findPersonalTags(context.stores, catalog);
  // Derived tags repeat other tags, and a restricted or personal one would give itself away through the result.
  const usable = catalog.tags.filter(
    (tag) =>
      tag.state === "active" &&
      !isSecret(catalog, tag) &&
      !personal.includes(tag) &&
      tag.layers.length > 0 &&
      tag.dimensions.length === 0 &&
      !request.excludeTags.includes(tag.key),
  );
  // Given the tags that define its audiences, a model would only rediscover their rules.
  const learnedBack = request.useDefiningTags
    ? []
    : definingTags(catalog, await criteriaOf(run, { ...audiences, pool: undefined }));
  const defining = usable.filter((tag) => learnedBack.includes(tag));
  const tags = usable.filter((tag) => !learnedBack.includes(tag));
  const { weighed, figures, restating } = await learn(
    run,
    audiences,
    tags,
    request.useDefiningTags,
  );

  const describe = ({ id, name }: CatalogAudience, count: number): ModelInputs["seed"] => ({
    id,
    name,
    count,
  });
  const inputs: ModelInputs = {
    seed: describe(audiences.seed, seedSize),
    negatives: audiences.negatives ? describe(audiences.negatives, negativesSize) : null,
    pool: audiences.pool ? describe(audiences.pool, poolSize) : null,
    excludeTags: request.excludeTags,
    useDefiningTags: request.useDefiningTags,
  };
  const report: ModelReport = {
    ...figures,
    tags: weighed.map(({ key }) => key),
    definingTags: [...defining.map(({ key }) => key), ...restating],
    warnings: figures.betterThanChance ? [] : [notice("lookalike.chance", { auc: figures.auc })],
  };
  // The report names these tags, so it is as secret as they are.
  const excludedIds = [...request.excludeTags, ...report.definingTags].flatMap(
    (key) => catalog.findTag(key)?.id ?? [],
  );
  return context.finish(async (transaction) => {
    const { id } = await transaction.lookalikeModel.create({
      data: {
        inputs,
        audienceIds: listAudiences(audiences).map((audience) => audience.id),
        tagIds: [
          ...new Set([
            ...tagIdsBehind(catalog, audiences),
            ...excludedIds,
            ...weighed.map((tag) => tag.id),
          ]),
        ],
        weights: weighed,
        report: report as Prisma.InputJsonObject,
        createdBy: context.actor.name,
      },
    });
    await recordAudit(transaction, context.actor, {
      action: "lookalike.train",
      subjectId: id,
      after: { audienceId: inputs.seed.id, audienceName: inputs.seed.name, ...inputs },
    });
    return { modelId: id, auc: report.auc };
  });
}

export const trainLookalikeJob = defineJob({
  kind: "train-lookalike",
  lane: "interactive",
  scope: "audiences:write",
  input: trainingRequestSchema.extend({ builtOn: z.array(z.string()) }),
  run: (context, request) => withRun(context, (run) => train(context, run, request)),
});

export async function startTraining(
  stores: Stores,
  actor: Actor,
  request: TrainingRequest,
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  const audiences = requireAudiences(catalog, request);
  resolveRules(
    catalog,
    listAudiences(audiences).map(({ rule }) => rule.root),
  );
  const definingIds = tagIdsBehind(catalog, audiences);
  const input = {
    seed: audiences.seed.id,
    negatives: audiences.negatives?.id,
    pool: audiences.pool?.id,
    excludeTags: request.excludeTags.map((key) => catalog.requireTag(key).key),
    useDefiningTags: request.useDefiningTags,
    builtOn: catalog.tags.flatMap(({ id, key }) => (definingIds.includes(id) ? key : [])),
  };
  return startJob(stores, actor, trainLookalikeJob, input, audiences.seed.name);
}
