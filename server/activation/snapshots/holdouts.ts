// A holdout also holds for a package of anything that comes from its delivery: an arm, a copy of one,
// a saved snapshot, or a rule that is built on those. Each such audience records its holdouts.

import type { Run } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import { holdoutsOfRules } from "#kernel/catalog/holdouts";
import { type Notice, notice } from "#shared/notices";
import type { RuleContent } from "#shared/rule";

export interface Holdouts {
  /** The arms' audiences. */
  readonly ids: readonly string[];
  /** Those whose identifiers are withheld. */
  readonly users: SetNode;
}

export interface HoldoutsBehind {
  readonly holdoutIds: readonly string[];
  /** Those of them that a rule names itself, and so takes in on purpose. */
  readonly chosenHoldoutIds: readonly string[];
}

export function assignedTo(run: Run, audienceId: string): Promise<SetNode> {
  return run.kept(run.catalog.findAudience(audienceId)?.members);
}

function assignedToEach(run: Run, audienceIds: readonly string[]): Promise<SetNode[]> {
  return Promise.all(audienceIds.map((id) => assignedTo(run, id)));
}

/**
 * The holdouts that the rules, taken together, are set against or are built on.
 * A holdout, named as `ownId`, is not among its own.
 */
export async function findHoldoutsBehind(
  run: Run,
  rules: readonly RuleContent[],
  ownId?: string,
): Promise<HoldoutsBehind> {
  const { catalog, sets } = run;
  const { holdoutIds, wanted } = holdoutsOfRules(catalog, rules, ownId);
  const members = wanted.length > 0 ? await Promise.all(rules.map((rule) => run.plan(rule))) : [];
  const holdouts = await assignedToEach(run, wanted);
  const takenIn = await run.count(...holdouts.map((users) => sets.and([...members, users])));
  return {
    holdoutIds,
    chosenHoldoutIds: wanted.filter((_, index) => takenIn[index]),
  };
}

/** What an audience has to record if it stores members that were taken from these. */
export function holdoutsToKeep({ holdoutIds, chosenHoldoutIds }: HoldoutsBehind): string[] {
  return holdoutIds.filter((id) => !chosenHoldoutIds.includes(id));
}

/** Takes the held-out users out of the members, and adds the holdouts behind them to the output's own. */
export async function leaveOutHoldouts(
  run: Run,
  contents: { members: SetNode; heldOut: Holdouts; behind: HoldoutsBehind },
): Promise<{ members: SetNode; heldOut: Holdouts; warnings: Notice[] }> {
  const { heldOut: own, behind } = contents;
  const ids = behind.holdoutIds.filter((id) => !own.ids.includes(id));
  if (ids.length === 0) return { members: contents.members, heldOut: own, warnings: [] };
  const { sets } = run;
  const heldOut = sets.or(await assignedToEach(run, ids));
  const unchosen = ids.filter((id) => !behind.chosenHoldoutIds.includes(id));
  const unwanted = sets.or(await assignedToEach(run, unchosen));
  const members = sets.except(contents.members, unwanted);
  const [leftOut = 0, sent = 0] = await run.count(
    sets.and([contents.members, unwanted]),
    sets.and([members, heldOut]),
  );
  return {
    members,
    heldOut: {
      ids: [...own.ids, ...ids],
      users: sets.or([own.users, sets.except(heldOut, members)]),
    },
    warnings: [
      ...(leftOut > 0 ? [notice("package.leftOutHeldOut", { count: leftOut })] : []),
      ...(sent > 0 ? [notice("package.hasHeldOut", { count: sent })] : []),
    ],
  };
}
