// TGI worked out user by user, from the textbook forms of the formulas. It shares no code with reports/.
import { createHash } from "node:crypto";
import normalCdf from "@stdlib/stats-base-dists-normal-cdf";

const Z = 1.959963984540054;

/** A number from 0 to 1 that depends on the words alone. */
export function dice(...words: (string | number)[]): number {
  return createHash("sha256").update(words.join()).digest().readUInt32BE() / 2 ** 32;
}

export interface Person {
  inAudience: boolean;
  inBaseline: boolean;
  has: boolean;
}

export interface Expected {
  count: number;
  baselineCount: number;
  share: number;
  baselineShare: number;
  low: number;
  high: number;
  p: number;
  /** The interval's end that is nearer to 100, as a ratio of the larger share to the smaller. */
  cautious: number;
}

const sum = <Item>(items: readonly Item[], term: (item: Item) => number | boolean): number =>
  items.reduce((total, item) => total + Number(term(item)), 0);

/** Where a falling function crosses zero. */
function solve(falling: (x: number) => number, from: number, to: number): number {
  let [low, high] = [from, to];
  for (let step = 0; step < 60; step++) {
    const middle = (low + high) / 2;
    if (falling(middle) > 0) low = middle;
    else high = middle;
  }
  return low;
}

/** A share, and how far Wilson's interval reaches from it: to where the score test just rejects. */
function wilson(share: number, size: number): { share: number; down: number; up: number } {
  const margin = (x: number): number => Z * Math.sqrt((x * (1 - x)) / size);
  const low = solve((x) => share - x - margin(x), 0, share);
  const high = solve((x) => share - x + margin(x), share, 1);
  return { share, down: share - low, up: high - share };
}

function gTest(people: readonly Person[], weightOf: (person: Person) => number): number {
  const table = [1, -1].map((sign) => {
    const side = people.filter((person) => sign * weightOf(person) > 1e-15);
    const size = sum(side, weightOf) ** 2 / sum(side, (person) => weightOf(person) ** 2);
    const share = sum(side, (person) => (person.has ? weightOf(person) : 0)) / sum(side, weightOf);
    return [size * share, size * (1 - share)];
  });
  const total = sum(table.flat(), (cell) => cell);
  const terms = table.flatMap((row) =>
    row.map((observed, column) => {
      const expected = (sum(row, (cell) => cell) * sum(table, (each) => each[column] ?? 0)) / total;
      if (Math.abs(observed - expected) <= 0.5) return 0;
      const corrected = observed + (observed > expected ? -0.5 : 0.5);
      return 2 * corrected * Math.log(corrected / expected);
    }),
  );
  return (
    2 *
    normalCdf(
      -Math.sqrt(
        Math.max(
          0,
          sum(terms, (term) => term),
        ),
      ),
      0,
      1,
    )
  );
}

export function expectedFigures(people: readonly Person[]): Expected {
  const [audience, baseline] = [
    people.filter(({ inAudience }) => inAudience),
    people.filter(({ inBaseline }) => inBaseline),
  ];
  const [count, baselineCount] = [sum(audience, ({ has }) => has), sum(baseline, ({ has }) => has)];
  const own = wilson(count / audience.length, audience.length);
  const other = wilson(baselineCount / baseline.length, baseline.length);
  const scale = Math.sqrt(
    sum(audience, ({ has }) => (Number(has) - own.share) ** 2) *
      sum(baseline, ({ has }) => (Number(has) - other.share) ** 2),
  );
  const covariance = sum(
    audience.filter(({ inBaseline }) => inBaseline),
    ({ has }) => (Number(has) - own.share) * (Number(has) - other.share),
  );
  const rho = scale === 0 ? 0 : covariance / scale;
  const lowerLimit = (top: typeof own, bottom: typeof own): number =>
    solve(
      (ratio) =>
        top.share -
        ratio * bottom.share -
        Math.sqrt(
          top.down ** 2 + (ratio * bottom.up) ** 2 - 2 * rho * ratio * top.down * bottom.up,
        ),
      0,
      1e4,
    );
  const [low, inverse] = [lowerLimit(own, other), lowerLimit(other, own)];
  return {
    count,
    baselineCount,
    share: own.share,
    baselineShare: other.share,
    low: 100 * low,
    high: 100 / inverse,
    // Rounded, so that values with equal counts tie whatever the order of summing.
    cautious: Number((own.share > other.share ? low : inverse).toFixed(9)),
    p: gTest(
      people,
      (person) =>
        Number(person.inAudience) / audience.length - Number(person.inBaseline) / baseline.length,
    ),
  };
}
