// What a merged user has in one tag or identifier type, given what each part has. `write-combined.ts` does the same
// in SQL, and property tests hold the two equal.
import { groupBy, sortBy, uniqBy } from "es-toolkit";
import { type HeldValue, identityOfValue } from "#engine/layers/small/columns";
import type { Own } from "#engine/layers/small/own-values";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import { canLapse, type TagStake } from "../../withdrawals/stakes";
import { denies } from "../../withdrawals/values";
import type { Policy } from "./policies";

export type Answer = Pick<Own, "values" | "isCleared">;

/** The part whose single value wins comes first. Equally new values go to the part that Corral met last. */
export function inOrderOfPrecedence(policy: Policy, person: number, parts: readonly Own[]): Own[] {
  return policy.takesNewest
    ? sortBy(parts, [({ changed }) => -changed, ({ code }) => -code])
    : sortBy(parts, [({ code }) => Number(code !== person), "code"]);
}

function identityIn({ isIdentifier }: Policy, value: HeldValue): string {
  return isIdentifier ? value.label : identityOfValue(value);
}

export function areSame(
  policy: Policy,
  left: readonly HeldValue[],
  right: readonly HeldValue[],
): boolean {
  const had = new Set(left.map((value) => identityIn(policy, value)));
  const has = new Set(right.map((value) => identityIn(policy, value)));
  return had.size === has.size && [...had].every((identity) => has.has(identity));
}

/** The conditions of consent that the answer fails. A blank that is only a gap refuses nothing. */
export function refusedBy(stakes: readonly TagStake[], { values, isCleared }: Answer): TagStake[] {
  if (values.length === 0) return isCleared ? stakes.filter((stake) => denies(stake, [])) : [];
  return stakes.filter((stake) => !canLapse(stake) && denies(stake, values));
}

/** The values nearest to `chosen` that refuse all that any of the answers does. All are of one combination. */
function strictest(
  { multiple }: Policy,
  stakes: readonly TagStake[],
  chosen: readonly HeldValue[],
  answers: readonly Answer[],
): readonly HeldValue[] {
  const refused = answers.flatMap((answer) => refusedBy(stakes, answer));
  const refusesAll = (values: readonly HeldValue[]): boolean =>
    refused.every((stake) => denies(stake, values));
  const given = answers.map(({ values }) => values);
  const whole = [chosen, ...(multiple ? [] : given)].find(refusesAll);
  if (whole) return whole;
  const harmless = uniqBy([...chosen, ...given.flat()], identityOfValue).filter((value) =>
    refused.every((stake) => !stake.gives || denies(stake, [value])),
  );
  if (multiple) return harmless;
  // Where each part has objected to something else, only both values together say so.
  return harmless.filter((value) =>
    refused.some((stake) => !stake.gives && denies(stake, [value])),
  );
}

function inEachCombination(
  policy: Policy,
  answers: readonly Answer[],
  choose: (stakes: TagStake[], own: Answer[]) => readonly HeldValue[],
): HeldValue[] {
  if (!policy.hasDimensions) return [...choose([...policy.stakes], [...answers])];
  const combinationOf = ({ key }: HeldValue): string =>
    key.slice(0, key.lastIndexOf(DIMENSION_SEPARATOR) + 1);
  const split = answers.map(({ values }) => groupBy(values, combinationOf));
  return [...new Set(split.flatMap(Object.keys))].flatMap((combination) =>
    choose(
      policy.stakes.filter((stake) => (stake.combination ?? combination) === combination),
      split.map((own) => ({ values: own[combination] ?? [], isCleared: false })),
    ),
  );
}

/** The answers are in the order of precedence. */
export function combine(policy: Policy, answers: readonly Answer[]): HeldValue[] {
  return inEachCombination(policy, answers, (stakes, own) => {
    const lists = own.map(({ values }) => values);
    const chosen = policy.multiple
      ? uniqBy(lists.flat(), (value) => identityIn(policy, value))
      : (lists.find((values) => values.length > 0) ?? []);
    return stakes.length === 0 ? chosen : strictest(policy, stakes, chosen, own);
  });
}

/** What a part keeps of its own values, once the refusals of the parts that it leaves are its own too. */
export function withRefusals(
  policy: Policy,
  values: readonly HeldValue[],
  refusals: readonly Answer[],
): HeldValue[] {
  const answers = [{ values, isCleared: false }, ...refusals];
  return inEachCombination(policy, answers, (stakes, own) => {
    const [first] = own.filter(
      (answer, index) =>
        (index === 0 ? answer.values.length : refusedBy(stakes, answer).length) > 0,
    );
    return strictest(policy, stakes, first?.values ?? [], own.slice(1));
  });
}

/** Whether the values are more than a tag of single values can hold. */
export function needsSeveral(policy: Policy, values: readonly HeldValue[]): boolean {
  const first = inEachCombination(policy, [{ values, isCleared: false }], (_, [own]) =>
    (own?.values ?? []).slice(0, 1),
  );
  return first.length < values.length;
}
