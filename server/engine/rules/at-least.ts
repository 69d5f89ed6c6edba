import type { SetBuilder, SetNode } from "./sets";

/** A count for every user at once: entry N holds the users whose count has bit N set. */
type Counter = readonly SetNode[];

function add(sets: SetBuilder, left: Counter, right: Counter): Counter {
  const sum: SetNode[] = [];
  let carry: SetNode = sets.nobody;
  for (let bit = 0; bit < Math.max(left.length, right.length); bit++) {
    const [first = sets.nobody, second = sets.nobody] = [left[bit], right[bit]];
    const either = sets.xor(first, second);
    sum.push(sets.xor(either, carry));
    carry = sets.or([sets.and([first, second]), sets.and([either, carry])]);
  }
  return [...sum, carry];
}

function countMemberships(sets: SetBuilder, children: readonly SetNode[]): Counter {
  if (children.length === 1) return children;
  const half = Math.floor(children.length / 2);
  const sum = add(
    sets,
    countMemberships(sets, children.slice(0, half)),
    countMemberships(sets, children.slice(half)),
  );
  return sum.slice(0, children.length.toString(2).length);
}

/** The users in at least `count` of the children, with work in proportion to the children, whatever `count` is. */
export function atLeast(sets: SetBuilder, count: number, children: readonly SetNode[]): SetNode {
  if (count === 1) return sets.or(children);
  if (count === children.length) return sets.and(children);
  // From the lowest bit up: the users whose count so far is no less than that much of `count`.
  return countMemberships(sets, children).reduce<SetNode>(
    (enough, hasBit, bit) =>
      (count >> bit) & 1 ? sets.and([hasBit, enough]) : sets.or([hasBit, enough]),
    sets.everyone,
  );
}
