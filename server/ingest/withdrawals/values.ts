// Whether a change of one user's values withdraws consent. Each condition is judged by itself, so that no change
// can prepare a consent which another tag completes later.
import Big from "big.js";
import type { TagStake } from "./stakes";

/** As `tag_values` has it. With dimensions, `key` begins with the combination. */
export interface Value {
  readonly number: string;
  readonly key: string;
}

function meets({ tag, selection, combination = "" }: TagStake, values: readonly Value[]): boolean {
  return values.some(({ number, key }) => {
    if (!key.startsWith(combination)) return false;
    if (selection.type === "any") return true;
    if (selection.type === "matching")
      return selection.passes(key.slice(combination.length), number);
    if (selection.type === "range") return selection.from.lte(number) && selection.to.gt(number);
    return selection.keys.has(
      tag.kind === "choice" ? key.slice(combination.length) : new Big(number).toFixed(),
    );
  });
}

export function denies(stake: TagStake, values: readonly Value[]): boolean {
  return meets(stake, values) !== stake.gives;
}

/** 1 if the change brings the user into the condition, today or on a later day; -1 if out of it. */
function entry(stake: TagStake, before: readonly Value[], after: readonly Value[]): number {
  const { node, combination = "" } = stake;
  const bounds = node.type === "range" ? [node.gt, node.gte, node.lt, node.lte] : [];
  if (node.type !== "anniversary" && !bounds.some((bound) => typeof bound === "object")) {
    return Number(meets(stake, after)) - Number(meets(stake, before));
  }
  const [was, is] = [before, after].map((values) =>
    values.find(({ key }) => key.startsWith(combination)),
  );
  if (!was || !is) return Number(!!is) - Number(!!was);
  const later = new Big(is.number).cmp(was.number);
  const hasLower = (bounds[0] ?? bounds[1]) !== undefined;
  const hasUpper = (bounds[2] ?? bounds[3]) !== undefined;
  if (hasLower !== hasUpper) return hasLower ? later : -later;
  // A window that moves with the day may come to hold either date, so any change may give consent.
  return Math.abs(later) * (stake.gives ? 1 : -1);
}

function towardsConsent(
  stake: TagStake,
  before: readonly Value[],
  after: readonly Value[],
): number {
  return entry(stake, before, after) * (stake.gives ? 1 : -1);
}

/**
 * The values to store so that all that `offered` withdraws is withdrawn, and nothing is given.
 * Nothing if it withdraws nothing.
 */
export function findWithdrawal<Held extends Value>(
  stakes: readonly TagStake[],
  before: readonly Held[],
  offered: readonly Held[],
): readonly Held[] | undefined {
  const withdrawn = stakes.filter(
    (stake) => denies(stake, offered) && towardsConsent(stake, before, offered) < 0,
  );
  if (withdrawn.length === 0) return undefined;
  const isHeld = ({ number, key }: Value): boolean =>
    before.some((held) => held.key === key && new Big(held.number).eq(number));
  const candidates = [offered, offered.filter(isHeld)];
  if (stakes[0]?.tag.multiple)
    candidates.push([...before, ...offered.filter((value) => !isHeld(value))]);
  return candidates.find(
    (after) =>
      stakes.every((stake) => towardsConsent(stake, before, after) <= 0) &&
      withdrawn.some((stake) => denies(stake, after)),
  );
}

/** Whether the values only put on record a refusal by someone who had not answered. */
export function isFirstRefusal(
  stakes: readonly TagStake[],
  before: readonly Value[],
  offered: readonly Value[],
): boolean {
  return (
    before.length === 0 &&
    stakes.every((stake) => towardsConsent(stake, before, offered) <= 0) &&
    stakes.some((stake) => denies(stake, offered))
  );
}
