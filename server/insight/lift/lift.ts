import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import type { SetNode } from "#engine/rules/sets";
import type { Stores } from "#kernel/stores";
import { showValue } from "#library/personal/tags";
import { CorralError } from "#shared/errors";
import type { Comparison, Lift, LiftQuery } from "#shared/lift";
import { type Notice, notice } from "#shared/notices";
import { listBreakdownRows, MOST_BREAKDOWN_ROWS } from "./breakdown";
import { planEventOutcome } from "./event-outcome";
import { findGroups, findInSeveralArms, type Group, warnOfDesign } from "./groups";
import { type Counting, count, countConversions, requireNumberTag, sumNumbers } from "./outcomes";
import { compareWaves, type Sample, withAdjustedP } from "./statistics";
import { planWaves } from "./waves";

/** Below this many users with or without the outcome, the approximations are rough. Amounts are skewed, and need more. */
const FEW = { rate: 5, mean: 30 };

type Pair = readonly [treatment: SetNode, control: SetNode];
/** For each group, a sample of each wave of entrants. */
type Measure = (groups: readonly SetNode[]) => Promise<Sample[][]>;

async function comparePairs(measure: Measure, pairs: readonly Pair[]): Promise<Comparison[]> {
  const groups = [...new Set(pairs.flat())];
  const samples = await measure(groups);
  const wavesOf = (group: SetNode): Sample[] => samples[groups.indexOf(group)] ?? [];
  return pairs.map(([treatment, control]) => compareWaves(wavesOf(treatment), wavesOf(control)));
}

async function breakDown(
  counting: Counting,
  measure: Measure,
  key: string,
  [treatment, control]: Pair,
): Promise<Pick<Lift, "breakdown" | "warnings">> {
  const { stores, catalog, sets, signal } = counting;
  const tag = catalog.requirePlainTag(key);
  const { breakdownRows, isCut } = await listBreakdownRows(
    counting,
    tag,
    sets.or([treatment, control]),
  );
  const nodes = breakdownRows.map(({ node }) => node);
  const { toSet } = await planRules(stores, catalog, nodes, whileWaiting(signal), sets);
  const comparisons = await comparePairs(
    measure,
    nodes.map(toSet).map((set) => [sets.and([treatment, set]), sets.and([control, set])]),
  );
  const rows = breakdownRows
    .map(({ node: _node, ...row }, index) => ({
      ...row,
      value: row.value && showValue(stores, tag, row.value),
      ...(comparisons[index] as Comparison),
    }))
    .filter((row) => row.treatment.size + row.control.size > 0);
  return {
    breakdown: withAdjustedP(rows),
    warnings: isCut
      ? [notice("lift.breakdownCut", { tag: tag.key, limit: MOST_BREAKDOWN_ROWS })]
      : [],
  };
}

function warnOfFew({ treatment, control }: Comparison, isRate: boolean): Notice[] {
  const counts = [treatment, control].flatMap(({ size, converted }) =>
    isRate ? [converted, size - converted] : converted,
  );
  const few = isRate ? FEW.rate : FEW.mean;
  return Math.min(...counts) < few ? [notice("lift.fewOutcomes", { few })] : [];
}

/** Everyone that a delivery ever assigned counts, since an arm's audience holds them all. */
export async function measureLift(
  stores: Stores,
  query: LiftQuery,
  signal?: AbortSignal,
): Promise<Lift> {
  const { outcome } = query;
  const catalog = await stores.catalog.read();
  const groups = await findGroups(stores, catalog, query);
  const all = [...groups.treatment, ...groups.control];
  const roots = all.map(({ audience }) => audience.rule.root);
  if (outcome.type === "rule") roots.push(outcome.rule.root);
  const { sets, toSet, warnings } = await planRules(stores, catalog, roots, whileWaiting(signal));
  const counting = { stores, catalog, sets, signal };

  const torn = await findInSeveralArms(counting, all);
  const setOf = ({ audience }: Group): SetNode => sets.except(toSet(audience.rule.root), torn);
  const nameOf = (side: readonly Group[]): string => side.map(({ name }) => name).join(" + ");
  const pair: Pair = [sets.or(groups.treatment.map(setOf)), sets.or(groups.control.map(setOf))];
  const names = { treatmentName: nameOf(groups.treatment), controlName: nameOf(groups.control) };
  const [shared = 0, inSeveralArms = 0, ...sizes] = await count(counting, [
    sets.and(pair),
    torn,
    ...all.map(setOf),
  ]);
  if (shared > 0) throw new CorralError("lift.groupsOverlap", { ...names, count: shared });

  const onEvent =
    outcome.type === "event"
      ? await planEventOutcome(counting, all, sets.or(pair), outcome)
      : undefined;
  const converts = outcome.type === "rule" ? toSet(outcome.rule.root) : onEvent?.converts;
  const sampleEach = (measured: readonly SetNode[]): Promise<Sample[]> =>
    outcome.type === "tag"
      ? sumNumbers(counting, measured, requireNumberTag(catalog, outcome.tag))
      : countConversions(counting, measured, converts ?? sets.nobody);
  const waves = await planWaves(counting, all);
  const measure: Measure = async (measured) => {
    const byWave: Sample[][] = [];
    for (const wave of waves) {
      byWave.push(await sampleEach(measured.map((group) => sets.and([group, wave]))));
    }
    return measured.map((_, index) => byWave.map((samples) => samples[index] as Sample));
  };

  const arms = groups.treatment.length > 1 ? groups.treatment : [];
  const [whole, ...ofArms] = (await comparePairs(measure, [
    pair,
    ...arms.map((arm): Pair => [setOf(arm), pair[1]]),
  ])) as [Comparison, ...Comparison[]];
  if (whole.difference === null) {
    if (whole.treatment.size * whole.control.size > 0)
      throw new CorralError("lift.enteredApart", names);
    const name = whole.treatment.size === 0 ? names.treatmentName : names.controlName;
    throw new CorralError("lift.emptyGroup", { name });
  }
  const parts = query.breakdown
    ? await breakDown(counting, measure, query.breakdown, pair)
    : { breakdown: [], warnings: [] };
  return {
    ...whole,
    ...names,
    randomised: all.every(({ arm }) => arm),
    inSeveralArms,
    arms: withAdjustedP(ofArms.map((row, index) => ({ name: arms[index]?.name ?? "", ...row }))),
    breakdown: parts.breakdown,
    warnings: [
      ...warnOfDesign(all, sizes, query.plannedPercent),
      ...(inSeveralArms > 0 ? [notice("lift.inSeveralArms", { count: inSeveralArms })] : []),
      ...warnOfFew(whole, outcome.type !== "tag"),
      ...(onEvent?.warnings ?? []),
      ...parts.warnings,
      ...warnings,
    ],
  };
}
