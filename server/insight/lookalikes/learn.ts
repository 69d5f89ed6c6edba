// Settles which users and tags a model can learn from, and fits it.

import type { Run } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { CorralError } from "#shared/errors";
import { type Factor, FEWEST_EXAMPLES, type ModelReport } from "#shared/lookalikes";
import { notice } from "#shared/notices";
import { ruleOfTrait, traitOf } from "#shared/reports";
import { type ModelAudiences, planAudiences, planKnown } from "./audiences";
import { drawCurve, measureAuc } from "./evaluate";
import { type Example, type Population, readExamples } from "./examples";
import { listFactors } from "./factors";
import { type FeatureTag, toFeatureTag, type WeighedTag } from "./features";
import { scoreOf, trainModel } from "./regression";

/** A value restates the seed if its holders and the seed differ by no more than this share of the seed, either way. */
const RESTATES_WITHIN = 0.05;

export interface Learned {
  readonly weighed: WeighedTag[];
  readonly figures: Omit<ModelReport, "tags" | "definingTags" | "warnings">;
}

interface Groups {
  readonly seed: Population;
  readonly others: Population;
  /** What the seed is set against: the negatives, or else the others. */
  readonly contrast: Population;
  readonly candidates: Population;
}

/** The pool has no say in the fit or its test, or the model would be praised for telling the pool from the rest. */
async function fitModel(run: Run, tags: readonly FeatureTag[], groups: Groups): Promise<Learned> {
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
  const seed = scoresOf(groups.seed);
  const others = scoresOf(groups.others);
  if (seed.length < 2 || others.length < 2) throw new CorralError("lookalike.noneHeldOut");
  const weighed = tags.map(({ tag: { id, key, kind }, edges }) => ({
    id,
    key,
    kind,
    edges: [...edges],
    weights: features.flatMap(({ tag, name }, index): WeighedTag["weights"] =>
      tag === id ? [[name, weights[index] ?? 0]] : [],
    ),
  }));
  return {
    weighed: weighed.filter((tag) => tag.weights.length > 0),
    figures: {
      ...measureAuc(seed, others),
      candidates: groups.candidates.size,
      baseRate: groups.seed.size / (groups.seed.size + groups.others.size),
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

/** Users of whom the tags say nothing are in no group, or the model would be praised for telling them from the rest. */
async function planGroups(
  run: Run,
  audiences: ModelAudiences,
  tags: readonly CatalogTag[],
): Promise<Groups> {
  const known = await planKnown(run, tags);
  async function requireEnough(group: string, all: SetNode): Promise<Population> {
    const users = run.sets.and([all, known]);
    const [size = 0, whole = 0] = await run.count(users, all);
    if (size >= FEWEST_EXAMPLES) return { users, size };
    const params = { group, size, fewest: FEWEST_EXAMPLES };
    throw new CorralError(whole > size ? "lookalike.tooFewKnown" : "lookalike.tooFew", params);
  }
  const planned = await planAudiences(run, audiences);
  const seed = await requireEnough("seed", planned.seed);
  const candidates = await requireEnough("candidates", planned.candidates);
  const rest = await requireEnough("candidates", planned.others);
  const others = rest.size === candidates.size ? candidates : rest;
  const contrast = audiences.negatives
    ? await requireEnough("negatives", planned.negatives)
    : others;
  return { seed, others, contrast, candidates };
}

/** The keys of the tags that record the seed itself, as `bought` does for an uploaded list of buyers. */
async function findRestating(
  run: Run,
  { seed }: Groups,
  factors: readonly Factor[],
): Promise<string[]> {
  const keys: string[] = [];
  for (const factor of factors.filter(({ seedShare }) => seedShare >= 1 - RESTATES_WITHIN)) {
    const holders = await run.plan({ version: 1, root: ruleOfTrait(traitOf(factor)) });
    const [outside = 0] = await run.count(run.sets.except(holders, seed.users));
    if (outside <= RESTATES_WITHIN * seed.size) keys.push(factor.tag);
  }
  return keys;
}

/** `restating` has the keys of the tags that were then left out for recording the seed. */
export async function learn(
  run: Run,
  audiences: ModelAudiences,
  tags: readonly CatalogTag[],
  mayRestate: boolean,
): Promise<Learned & { restating: string[] }> {
  if (tags.length === 0) throw new CorralError("lookalike.noTags");
  const groups = await planGroups(run, audiences, tags);
  const learned = await fitModel(run, tags.map(toFeatureTag), groups);
  const restating = mayRestate ? [] : await findRestating(run, groups, learned.figures.factors);
  const useful = tags.filter(
    ({ id, key }) => !restating.includes(key) && learned.weighed.some((tag) => tag.id === id),
  );
  if (restating.length === 0) {
    // A tag such as a name gives no feature, so those who have nothing else are unknown after all.
    const compared = run.sets.or(Object.values(groups).map(({ users }) => users));
    const [unknown = 0] = await run.count(run.sets.except(compared, await planKnown(run, useful)));
    if (unknown === 0) return { ...learned, restating };
  }
  const again = await learn(run, audiences, useful, mayRestate);
  return { ...again, restating: [...restating, ...again.restating] };
}
