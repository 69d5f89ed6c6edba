import { expect, test } from "vitest";
import { blankClause, toDraft, toRule } from "./draft";

const city = { type: "tag", tag: "city", in: ["Oslo"] };
const adult = { type: "range", tag: "age", gte: 0 };
const either = { type: "or", children: [city, { type: "not", child: adult }] };

test("opening a rule in the form and saving it changes nothing", () => {
  for (const root of [adult, either, { type: "and", children: [either, city] }]) {
    const rule = { version: 1, root };
    expect(toRule(toDraft({ value: "a", rule }))).toEqual(rule);
  }
});

test("an unfinished condition is never dropped", () => {
  const draft = toDraft({ value: "a", rule: { version: 1, root: city } });
  expect(toRule({ ...draft, clauses: [...draft.clauses, blankClause()] })).toBeUndefined();
});
