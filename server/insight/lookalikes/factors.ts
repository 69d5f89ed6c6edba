import Big from "big.js";
import { labelOf } from "#library/tags/labels";
import type { Factor } from "#shared/lookalikes";
import { describeRange } from "../tgi/ranges";
import type { Feature } from "./examples";
import type { FeatureTag } from "./features";
import type { Labelled, Weights } from "./regression";

const MOST_FACTORS = 20;

function describe(
  { tag, edges }: FeatureTag,
  { name, spelling }: Feature,
): Pick<Factor, "value" | "label" | "range"> {
  const isOneValue = tag.kind === "choice" || tag.valueCount <= edges.length + 1;
  if (!isOneValue && edges.length > 0) {
    const { value, range } = describeRange(
      tag,
      edges.map((edge) => new Big(edge)),
      Number(name),
    );
    return { value, range };
  }
  const value = tag.mergesByKey.get(name)?.into ?? spelling;
  return { value, ...labelOf(tag, value) };
}

/** The features that do most to raise the seed's average score above the others'. */
export function listFactors(
  tags: readonly FeatureTag[],
  features: readonly Feature[],
  examples: readonly Labelled[],
  weights: Weights,
): Factor[] {
  const sharesAmong = (isPositive: boolean): Float64Array => {
    const own = examples.filter((example) => example.isPositive === isPositive);
    const counts = new Float64Array(features.length);
    for (const example of own)
      for (const feature of example.features) (counts[feature] as number)++;
    return counts.map((count) => count / own.length);
  };
  const inSeed = sharesAmong(true);
  const inOthers = sharesAmong(false);
  // A user has one value of such a tag or another, so only the differences of their weights mean anything.
  const means = new Map(tags.flatMap(({ tag }) => (tag.multiple ? [] : [[tag.id, 0]])));
  for (const [index, { tag }] of features.entries()) {
    const mean = means.get(tag);
    if (mean !== undefined) means.set(tag, mean + (weights[index] ?? 0) * (inOthers[index] ?? 0));
  }
  return features
    .map((feature, index) => {
      const [seedShare = 0, otherShare = 0] = [inSeed[index], inOthers[index]];
      const weight = (weights[index] ?? 0) - (means.get(feature.tag) ?? 0);
      return {
        feature,
        weight,
        seedShare,
        otherShare,
        influence: weight * (seedShare - otherShare),
      };
    })
    .filter(({ influence }) => influence > 0)
    .sort((left, right) => right.influence - left.influence)
    .slice(0, MOST_FACTORS)
    .map(({ feature, weight, seedShare, otherShare }) => {
      const source = tags.find(({ tag }) => tag.id === feature.tag) as FeatureTag;
      return {
        tag: source.tag.key,
        tagName: source.tag.name,
        ...describe(source, feature),
        oddsRatio: Math.exp(weight),
        seedShare,
        otherShare,
      };
    });
}
