import fc from "fast-check";
import { expect, test } from "vitest";
import { SetBuilder } from "./sets";

/** Users 6 and 7 are erased, and the last two sets still hold them. */
const STORED = [[], [0, 1, 2, 3, 4, 5], [6, 7], [0, 1, 2], [2, 3, 6], [1, 5, 6, 7]];
const USERS = [0, 1, 2, 3, 4, 5, 6, 7];

function holds(set, user) {
  if (set.type === "leaf")
    return set.bitmaps.some(({ allocation }) => STORED[allocation].includes(user));
  const [first, ...others] = set.children.map((child) => holds(child, user));
  if (set.type === "and") return first && !others.includes(false);
  if (set.type === "or") return first || others.includes(true);
  return set.type === "xor" ? first !== others[0] : first && !others[0];
}

const OPERATIONS = {
  and: [(sets, left, right) => sets.and([left, right]), (left, right) => left && right],
  or: [(sets, left, right) => sets.or([left, right]), (left, right) => left || right],
  merge: [(sets, left, right) => sets.merge([left, right]), (left, right) => left || right],
  except: [(sets, left, right) => sets.except(left, right), (left, right) => left && !right],
  not: [(sets, left) => sets.not(left), (left, _, user) => user < 6 && !left],
};

test("simplifying keeps the members, also of sets that reach beyond everyone", () => {
  const step = fc.tuple(fc.constantFrom(...Object.values(OPERATIONS)), fc.nat(), fc.nat());
  fc.assert(
    fc.property(fc.array(step, { minLength: 12, maxLength: 12 }), (steps) => {
      const stored = (allocation) => ({ allocation, users: STORED[allocation].length });
      const sets = new SetBuilder({ ...stored(1), erased: stored(2) });
      const made = [1, 2, 3, 4, 5].map((allocation) => ({
        set:
          allocation === 3 ? sets.asPart(sets.stored(stored(3))) : sets.stored(stored(allocation)),
        members: USERS.map((user) => STORED[allocation].includes(user)),
      }));
      for (const [[build, rule], ...picks] of steps) {
        const [left, right] = picks.map((pick) => made[pick % made.length]);
        const set = build(sets, left.set, right.set);
        const members = USERS.map((user) => rule(left.members[user], right.members[user], user));
        expect(USERS.map((user) => holds(set, user))).toEqual(members);
        made.push({ set, members });
      }
    }),
    { numRuns: 300 },
  );
});
