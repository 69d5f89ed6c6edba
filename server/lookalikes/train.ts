import { z } from "zod";
import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import type { CatalogAudience } from "../catalog/catalog";
import type { Prisma } from "../db/generated/client";
import { defineJob, type JobContext } from "../jobs/define";
import { startJob } from "../jobs/enqueue";
import { resolveRules } from "../rules/resolve";
import { CorralError } from "../shared/errors";
import {
  FEWEST_EXAMPLES,
  type ModelInputs,
  type ModelReport,
  type TrainingRequest,
  type TrainingResult,
  trainingRequestSchema,
} from "../shared/lookalikes";
import { notice } from "../shared/notices";
import { type Run, withRun } from "../snapshots/run";
import type { Stores } from "../stores";
import { definingTagIds, listAudiences, planAudiences, requireAudiences } from "./audiences";
import { drawCurve, measureAuc } from "./evaluate";
import { type Example, type Population, readExamples } from "./examples";
import { listFactors } from "./factors";
import { type FeatureTag, toFeatureTag, type WeighedTag } from "./features";
import { scoreOf, trainModel } from "./regression";

interface Learned {
  readonly weighed: WeighedTag[];
  readonly figures: Omit<
    ModelReport,
    "candidates" | "baseRate" | "tags" | "definingTags" | "warnings"
  >;
}

interface Groups {
  readonly seed: Population;
  readonly others: Population;
  /** What the seed is set against: the negatives, or else the others. */
  readonly contrast: Population;
  readonly candidates: Population;
}

/** The pool has no say in the fit or its test, or the model would be praised for telling the pool from the rest. */
async function learn(run: Run, tags: readonly FeatureTag[], groups: Groups): Promise<Learned> {
  const drawn = [...new Set(Object.values(groups))];
  const { features, examples } = await readExamples(run, tags, drawn, (fraction) =>
    run.progress(0.1 + 0.4 * fraction, notice("lookalike.sampling")),
  );
  if (features.length === 0) throw new CorralError("lookalike.noTags");
  const isIn = (example: Example, group: Population): boolean =>
    example.groups.includes(drawn.indexOf(group));
  const training = examples
    .filter((each) => !each.heldOut && (isIn(each, groups.seed) || isIn(each, groups.contrast)))
    .map((each) => ({ features: each.features, isPositive: isIn(each, groups.seed) }));
  const onProgress = (fraction: number): void =>
    run.progress(0.5 + 0.5 * fraction, notice("lookalike.training"));
  onProgress(0);
  const weights = await trainModel(training, features.length, { signal: run.signal, onProgress });

  const scoresOf = (group: Population): number[] => {
    const wasTrainedOn = group === groups.seed || group === groups.contrast;
    return examples
      .filter((each) => isIn(each, group) && (each.heldOut || !wasTrainedOn))
      .map((each) => scoreOf(weights, each.features));
  };
  const [seed, others] = [scoresOf(groups.seed), scoresOf(groups.others)];
  if (seed.length < 2 || others.length < 2) throw new CorralError("lookalike.noneHeldOut");
  const weighed = tags.map(({ tag: { id, key, kind }, edges }) => ({
    ...{ id, key, kind, edges: [...edges] },
    weights: features.flatMap(({ tag, name }, index): WeighedTag["weights"] =>
      tag === id ? [[name, weights[index] ?? 0]] : [],
    ),
  }));
  return {
    weighed: weighed.filter((tag) => tag.weights.length > 0),
    figures: {
      ...measureAuc(seed, others),
      trainedOn: training.length,
      heldOut: seed.length + others.length,
      curve: drawCurve(
        { scores: seed, size: groups.seed.size },
        { scores: others, size: groups.others.size },
        { scores: scoresOf(groups.candidates), size: groups.candidates.size },
      ),
      factors: listFactors(tags, features, training, weights),
    },
  };
}

async function train(
  context: JobContext,
  run: Run,
  request: TrainingRequest,
): Promise<TrainingResult> {
  const { catalog } = run;
  const audiences = requireAudiences(catalog, request);
  run.progress(0, notice("lookalike.sampling"));
  const { seed, negatives, pool, others, candidates } = await planAudiences(run, audiences);
  const [seedSize = 0, negativesSize = 0, poolSize = 0, othersSize = 0, candidatesSize = 0] =
    await run.count(seed, negatives, pool, others, candidates);
  const requireEnough = (group: string, users: Population["users"], size: number): Population => {
    if (size >= FEWEST_EXAMPLES) return { users, size };
    throw new CorralError("lookalike.tooFew", { group, size, fewest: FEWEST_EXAMPLES });
  };

  // Derived tags repeat other tags, and a restricted one would give itself away through the result.
  const usable = catalog.tags.filter(
    (tag) =>
      tag.state === "active" &&
      !tag.restricted &&
      tag.layers.length > 0 &&
      tag.dimensions.length === 0 &&
      !request.excludeTags.includes(tag.key),
  );
  // A model would learn these back, and find only the audiences' own rules.
  const learnedBack = definingTagIds(catalog, { ...audiences, pool: undefined });
  const defining = usable.filter(({ id }) => !request.useDefiningTags && learnedBack.includes(id));
  const tags = usable.filter((tag) => !defining.includes(tag)).map(toFeatureTag);
  if (tags.length === 0) throw new CorralError("lookalike.noTags");
  const inSeed = requireEnough("seed", seed, seedSize);
  const inPool = requireEnough("candidates", candidates, candidatesSize);
  const rest = othersSize === candidatesSize ? inPool : { users: others, size: othersSize };
  const { weighed, figures } = await learn(run, tags, {
    seed: inSeed,
    others: rest,
    contrast: audiences.negatives ? requireEnough("negatives", negatives, negativesSize) : rest,
    candidates: inPool,
  });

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
    candidates: candidatesSize,
    baseRate: seedSize / (seedSize + othersSize),
    tags: weighed.map(({ key }) => key),
    definingTags: defining.map(({ key }) => key),
    warnings: figures.betterThanChance ? [] : [notice("lookalike.chance", { auc: figures.auc })],
  };
  const excludedIds = request.excludeTags.flatMap((key) => catalog.findTag(key)?.id ?? []);
  return context.finish(async (transaction) => {
    const { id } = await transaction.lookalikeModel.create({
      data: {
        inputs,
        audienceIds: listAudiences(audiences).map((audience) => audience.id),
        tagIds: [
          ...new Set([
            ...definingTagIds(catalog, audiences),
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
      subjectType: "lookalike",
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
  const definingIds = definingTagIds(catalog, audiences);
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
