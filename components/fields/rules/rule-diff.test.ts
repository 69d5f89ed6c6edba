import fc from "fast-check";
import { expect, test } from "vitest";
import { diffRules } from "./rule-diff";

const is = (tag, ...values) => ({ type: "tag", tag, in: values });
const and = (...children) => ({ type: "and", children });
const or = (...children) => ({ type: "or", children });
const except = (include, exclude) => ({ type: "except", include, exclude });
const changes = (before, after) =>
  diffRules({ version: 1, root: before }, { version: 1, root: after })
    .filter(({ change }) => change !== "same")
    .map(({ change, content }) => `${change} ${content.tag ?? content.type}`);

const [a, b, c] = ["a", "b", "c"].map((tag) => is(tag, "x"));

test.each([
  ["order and node IDs", and(is("a", 1, 2), b), and({ ...b, id: "n" }, is("a", "2", 1)), []],
  ["a value", and(a, b), and(is("a", "x", "y"), b), ["changed a"]],
  ["an operator", and(a, b), or(a, b), ["changed or"]],
  ["a condition for another", and(a, b), and(a, c), ["removed b", "added c"]],
  ["a new exclusion", and(a, b), except(and(a, b), c), ["added keep", "added exclude", "added c"]],
  [
    "a condition that leaves its group",
    and(or(a, b), or(c, c)),
    and(or(a), or(b, c, c)),
    ["removed b", "added b"],
  ],
])("%s", (_name, before, after, expected) => {
  expect(changes(before, after).sort()).toEqual(expected.toSorted());
});

test("rules with different members never look the same", () => {
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(a, b, c),
      fc.record({
        type: fc.constantFrom("and", "or"),
        children: fc.array(tie("node"), { minLength: 1, maxLength: 2 }),
      }),
      fc.record({ type: fc.constant("except"), include: tie("node"), exclude: tie("node") }),
    ),
  }));
  // Eight users, one for each combination of the three conditions, as the bits of a byte.
  const members = (rule) => {
    if (rule.tag) return { a: 0xaa, b: 0xcc, c: 0xf0 }[rule.tag];
    if (rule.type === "except") return members(rule.include) & ~members(rule.exclude);
    return rule.children.map(members).reduce((x, y) => (rule.type === "and" ? x & y : x | y));
  };
  expect(changes(and(or(a, b), or(c)), and(or(a, b, or(c))))).toEqual(["moved or"]);
  fc.assert(
    fc.property(
      node,
      node,
      (before, after) => members(before) === members(after) || changes(before, after).length > 0,
    ),
    { numRuns: 3000 },
  );
});
