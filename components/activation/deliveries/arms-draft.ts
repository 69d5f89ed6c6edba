import type { ArmRequest } from "@/server/shared/deliveries";
import { foldName } from "@/server/shared/text";

export interface ArmDraft extends Omit<ArmRequest, "percent"> {
  /** Identifies the arm in the form, even when it is renamed. */
  id: number;
  /** Text while it is being typed, as in “12.”. */
  percent: number | string;
}

let lastId = 0;

export function toArmDraft({ name, percent, holdout }: ArmRequest): ArmDraft {
  return { id: ++lastId, name, percent, holdout };
}

export function toArmRequest({ name, percent, holdout }: ArmDraft): ArmRequest {
  return { name: name.trim(), percent: Number(percent), holdout };
}

/** Added in hundredths, since 33.33 + 33.33 + 33.34 need not be 100 in floating point. */
export function totalPercent(arms: readonly ArmDraft[]): number {
  return arms.reduce((sum, { percent }) => sum + Math.round(Number(percent) * 100), 0) / 100;
}

export function findArmsProblem(
  arms: readonly ArmDraft[],
): "total" | "unnamed" | "twice" | "onlyHoldouts" | undefined {
  if (arms.length === 0) return undefined;
  const names = arms.map(({ name }) => foldName(name.trim()));
  if (totalPercent(arms) !== 100) return "total";
  if (names.includes("")) return "unnamed";
  if (new Set(names).size < names.length) return "twice";
  return arms.every(({ holdout }) => holdout) ? "onlyHoldouts" : undefined;
}
