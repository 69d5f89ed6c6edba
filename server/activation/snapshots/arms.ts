import type { SetBuilder, SetNode } from "#engine/rules/sets";
import type { ArmRequest } from "#shared/deliveries";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";
import type { Holdouts } from "./holdouts";

/** Shares are in hundredths of a percent. */
export const WHOLE_SHARE = 10_000;

export const WITH_ARMS = {
  arms: { orderBy: { position: "asc" }, include: { audience: { include: { members: true } } } },
} as const;

export function shareOf({ percent }: Pick<ArmRequest, "percent">): number {
  return Math.round(percent * 100);
}

export function armAudienceName(delivery: string, arm: string): string {
  return `${delivery} · ${arm}`;
}

export function checkArms(arms: readonly ArmRequest[]): void {
  if (arms.length === 0) return;
  const total = arms.reduce((sum, arm) => sum + shareOf(arm), 0);
  if (total !== WHOLE_SHARE) throw new CorralError("delivery.sharesOff", { total: total / 100 });
  const twin = arms.find(
    ({ name }, index) => arms.findIndex((arm) => foldName(arm.name) === foldName(name)) < index,
  );
  if (twin) throw new CorralError("delivery.armTwice", { name: twin.name });
}

/** The positions of the arms that an output is to hold. */
export function chooseArms(
  arms: readonly { name: string; holdout: boolean }[],
  names: readonly string[] | undefined,
): number[] {
  const chosen = (names ?? arms.flatMap(({ name, holdout }) => (holdout ? [] : name))).map(
    (name) => {
      const position = arms.findIndex((arm) => foldName(arm.name) === foldName(name));
      if (position < 0) throw new CorralError("delivery.noSuchArm", { name });
      if (arms[position]?.holdout) throw new CorralError("delivery.holdoutInOutput", { name });
      return position;
    },
  );
  if (arms.length > 0 && chosen.length === 0) throw new CorralError("delivery.noArmChosen");
  return [...new Set(chosen)].sort((left, right) => left - right);
}

/** Whom an output takes from a snapshot, and whose identifiers it must not carry. */
export function armSets(
  sets: SetBuilder,
  snapshot: SetNode,
  arms: readonly { audienceId: string; holdout: boolean; assigned: SetNode }[],
  positions: readonly number[],
): { members: SetNode; heldOut: Holdouts } {
  const holdouts = arms.filter(({ holdout }) => holdout);
  // A merged user may be in several arms. A holdout then wins, and otherwise the first.
  const takenFrom = (position: number): SetNode[] =>
    sets.absorbed === sets.nobody
      ? []
      : [...holdouts, ...arms.slice(0, position)].map(({ assigned }) => assigned);
  const chosen = arms.flatMap(({ assigned }, position) =>
    positions.includes(position) ? sets.except(assigned, sets.or(takenFrom(position))) : [],
  );
  return {
    members: arms.length === 0 ? snapshot : sets.and([snapshot, sets.or(chosen)]),
    heldOut: {
      ids: holdouts.map(({ audienceId }) => audienceId),
      users: sets.or(holdouts.map(({ assigned }) => assigned)),
    },
  };
}
