// Random formulas, each with what it should give, worked out in exact fractions.
import fc from "fast-check";

/** A numerator and a positive denominator. */
type Fraction = [bigint, bigint];
export type Person = Record<string, string | undefined>;

export interface RandomFormula<Result> {
  text: string;
  /** Null is no value. */
  of(person: Person): Result | null;
}

function fractionOf(text: string): Fraction {
  const [whole, places = ""] = text.split(".");
  return [BigInt(whole + places), 10n ** BigInt(places.length)];
}

const ARITHMETIC: Record<string, (left: Fraction, right: Fraction) => Fraction | null> = {
  "+": ([a, b], [c, d]) => [a * d + c * b, b * d],
  "-": ([a, b], [c, d]) => [a * d - c * b, b * d],
  "*": ([a, b], [c, d]) => [a * c, b * d],
};
const divide = ([a, b]: Fraction, [c, d]: Fraction): Fraction | null =>
  c === 0n ? null : c > 0n ? [a * d, b * c] : [-a * d, -b * c];
const COMPARISONS: Record<string, (difference: bigint) => boolean> = {
  ">": (difference) => difference > 0n,
  ">=": (difference) => difference >= 0n,
  "=": (difference) => difference === 0n,
  "!=": (difference) => difference !== 0n,
};
const differenceOf = ([a, b]: Fraction, [c, d]: Fraction) => a * d - c * b;

function both(left, right, combine) {
  return (person) => {
    const values = [left.of(person), right.of(person)];
    return values.includes(null) ? null : combine(...values);
  };
}

function choice(test, yes, no, isCase) {
  return {
    text: isCase
      ? `CASE WHEN ${test.text} THEN ${yes.text} ELSE ${no.text} END`
      : `if(${test.text}, ${yes.text}, ${no.text})`,
    of: (person) => (test.of(person) === null ? null : (test.of(person) ? yes : no).of(person)),
  };
}

/** Formulas on the number tags `spend`, `refunds` and `orders`, and the choice tag `tier`. */
export function randomFormulas(depth: number): {
  number: fc.Arbitrary<RandomFormula<Fraction>>;
  test: fc.Arbitrary<RandomFormula<boolean>>;
} {
  const tag = fc.constantFrom("spend", "refunds", "orders").map((key) => ({
    text: key,
    of: (person) => (person[key] === undefined ? null : fractionOf(person[key])),
  }));
  const constant = fc
    .constantFrom("0", "0.1", "0.3", "2", "3")
    .map((text) => ({ text, of: () => fractionOf(text) }));
  const isGold = fc.constantFrom("= 'gold'", "IN ('GOLD', 'none', 12)").map((text) => ({
    text: `tier ${text}`,
    of: ({ tier }) => (tier === undefined ? null : tier.toLowerCase() === "gold"),
  }));
  if (depth === 0) return { number: fc.oneof(tag, tag, constant), test: isGold };

  const { number, test } = randomFormulas(depth - 1);
  const numbers = fc.oneof(
    fc
      .tuple(number, fc.constantFrom(...Object.keys(ARITHMETIC)), number)
      .map(([left, sign, right]) => ({
        text: `(${left.text} ${sign} ${right.text})`,
        of: both(left, right, ARITHMETIC[sign]),
      })),
    fc.tuple(number, number).map(([left, right]) => ({
      text: `(${left.text} / ${right.text})`,
      of: both(left, right, divide),
    })),
    fc.tuple(number, number).map(([left, right]) => ({
      text: `greatest(${left.text}, ${right.text})`,
      of: both(left, right, (one, other) => (differenceOf(one, other) > 0n ? one : other)),
    })),
    fc.tuple(number, number).map(([left, right]) => ({
      text: `ifNull(${left.text}, ${right.text})`,
      of: (person) => left.of(person) ?? right.of(person),
    })),
    fc.tuple(test, number, number, fc.boolean()).map((parts) => choice(...parts)),
  );
  const tests = fc.oneof(
    fc
      .tuple(numbers, fc.constantFrom(...Object.keys(COMPARISONS)), number)
      .map(([left, sign, right]) => ({
        text: `${left.text} ${sign} ${right.text}`,
        of: both(left, right, (one, other) => COMPARISONS[sign](differenceOf(one, other))),
      })),
    fc.tuple(test, fc.boolean(), test).map(([left, isOr, right]) => ({
      text: `(${left.text} ${isOr ? "OR" : "AND"} NOT (${right.text}))`,
      of(person) {
        const values = [left.of(person), right.of(person) === null ? null : !right.of(person)];
        return values.includes(isOr) ? isOr : values.includes(null) ? null : !isOr;
      },
    })),
  );
  return { number: numbers, test: tests };
}
