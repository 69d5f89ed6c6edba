import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { graphSchema } from "#shared/graph/drawing";
import { graphFromRule } from "#shared/graph/from-rule";
import { importCsv, openTestStores, type TestStores } from "#testing/stores";
import { saveAudience } from "../save";
import { countGraph } from "./count";
import { countWaterfall } from "./waterfall";

const users = Array.from({ length: 90 }, (_, id) => ({
  id,
  city: ["Lyon", "Porto", "北京", ""][id % 4],
  age: 18 + ((id * 7) % 50),
}));
const countOf = (keep) => users.filter(keep).length;
const lyon = { type: "tag", tag: "city", in: ["Lyon"] };
const young = { type: "range", tag: "age", lt: 40 };
const graphOf = (root) => graphFromRule({ version: 1, root });

let stores: TestStores;
beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 4 });
  await importCsv(
    stores,
    `id,city,age\n${users.map((user) => Object.values(user).join(",")).join("\n")}\n`,
    { id: "id" },
  );
});
afterAll(() => stores.close());

test("every node of a random graph, shared or unwired, is counted as a plain filter counts it", async () => {
  const conditions = [
    [lyon, (user) => user.city === "Lyon"],
    [young, (user) => user.age < 40],
    [{ type: "has", tag: "city" }, (user) => user.city !== ""],
    [{ type: "range", tag: "age", gt: 30, lte: 55 }, (user) => user.age > 30 && user.age <= 55],
  ];
  const operators = {
    and: (inputs) => inputs.every(Boolean),
    or: (inputs) => inputs.some(Boolean),
    not: (inputs) => !inputs.some(Boolean),
    except: ([kept, ...excluded]) => kept && !excluded.some(Boolean),
    atLeast: (inputs) => inputs.filter(Boolean).length >= 2,
  };
  const step = fc.tuple(
    fc.constantFrom(...Object.keys(operators)),
    fc.nat(),
    fc.integer({ min: 2, max: 3 }),
  );

  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 8 }), async (steps) => {
      const nodes = conditions.map(([content, matches], index) => ({
        id: `n${index}`,
        content,
        matches,
      }));
      const edges = [];
      for (const [type, start, size] of steps) {
        const id = `n${nodes.length}`;
        const inputs = Array.from(
          { length: size },
          (_, offset) => nodes[(start + offset) % nodes.length],
        );
        edges.push(
          ...inputs.map((input, index) => ({
            source: input.id,
            target: id,
            ...(type === "except" && index > 0 && { excluded: true }),
          })),
        );
        const matches = (user) => operators[type](inputs.map((input) => input.matches(user)));
        nodes.push({ id, content: type === "atLeast" ? { type, count: 2 } : { type }, matches });
      }
      edges.push({ source: nodes.at(-1).id, target: "result" });
      nodes.push({ id: "result", content: { type: "result" }, matches: nodes.at(-1).matches });
      const graph = graphSchema.parse({
        nodes: nodes.map(({ id, content }) => ({ id, content })),
        edges,
      });

      const { counts } = await countGraph(stores, { graph });
      expect(counts).toEqual(
        Object.fromEntries(nodes.map(({ id, matches }) => [id, countOf(matches)])),
      );
      expect((await countWaterfall(stores, { graph })).steps.at(-1).remaining).toBe(counts.result);
    }),
    { numRuns: 40 },
  );
});

test("a bad node takes the count only from itself and what depends on it", async () => {
  const unknownValue = { type: "tag", tag: "city", in: ["Atlantis"] };
  const graph = graphOf({
    type: "and",
    children: [
      { type: "or", children: [lyon, unknownValue] },
      { type: "has", tag: "gone" },
    ],
  });
  const { counts, problems, warnings, everyone } = await countGraph(stores, { graph });
  const inLyon = countOf((user) => user.city === "Lyon");
  expect(counts).toEqual({ n1: inLyon, n2: 0, n3: inLyon });
  expect(problems).toEqual({
    n4: expect.objectContaining({ node: "n4", message: expect.stringContaining("gone") }),
  });
  expect(warnings).toMatchObject([{ node: "n2" }]);
  expect(everyone).toBe(users.length);
});

test("a node that is switched off keeps its own count and leaves the result's", async () => {
  const graph = graphOf({ type: "except", include: young, exclude: lyon });
  graph.nodes[1].off = true;
  const kept = countOf(({ age }) => age < 40);
  expect((await countGraph(stores, { graph })).counts).toEqual({
    n1: kept,
    n2: countOf((user) => user.city === "Lyon"),
    n3: kept,
    result: kept,
  });
});

test("a node that leads back to the audience being edited is marked", async () => {
  const save = (name, root) =>
    saveAudience(stores, systemActor, { name, rule: { version: 1, root } });
  const inner = await save("Inner", lyon);
  const outer = await save("Outer", { type: "audience", audience: inner.id });
  const graph = graphOf({
    type: "or",
    children: [young, { type: "audience", audience: outer.id }],
  });
  expect(Object.keys((await countGraph(stores, { graph, audienceId: inner.id })).problems)).toEqual(
    ["n2"],
  );
  expect((await countGraph(stores, { graph })).problems).toEqual({});
});

test("the waterfall applies the conditions in turn, exclusions too", async () => {
  const graph = graphOf({
    type: "except",
    include: { type: "and", children: [young, { type: "has", tag: "city" }] },
    exclude: lyon,
  });
  expect((await countWaterfall(stores, { graph })).steps).toEqual([
    { nodeIds: ["n1"], excluded: false, remaining: countOf(({ age }) => age < 40) },
    { nodeIds: ["n2"], excluded: false, remaining: countOf(({ age, city }) => age < 40 && city) },
    {
      nodeIds: ["n4"],
      excluded: true,
      remaining: countOf(({ age, city }) => age < 40 && city && city !== "Lyon"),
    },
  ]);
});

test("a long waterfall ends in one step for the rest, and at the true count", async () => {
  const children = Array.from({ length: 40 }, (_, index) => ({
    type: "range",
    tag: "age",
    gt: 18 + index,
  }));
  const { steps } = await countWaterfall(stores, { graph: graphOf({ type: "and", children }) });
  expect(steps.flatMap(({ nodeIds }) => nodeIds)).toHaveLength(40);
  expect(steps.at(-1).remaining).toBe(countOf(({ age }) => age > 57));
});

test.each([29, 30, 44, 59])(
  "condition %i of 60 is named when it empties the result",
  async (place) => {
    const children = Array.from({ length: 60 }, (_, index) => ({
      type: "range",
      tag: "age",
      gt: index === place ? 500 : index / 2,
    }));
    const graph = graphOf({ type: "and", children });
    const { steps } = await countWaterfall(stores, { graph });
    const emptying = steps.findIndex(({ remaining }) => remaining === 0);
    expect(steps[emptying].nodeIds).toEqual([
      graph.nodes.find(({ content }) => content.gt === 500).id,
    ]);
    expect(steps[emptying - 1].remaining).toBe(countOf(({ age }) => age > (place - 1) / 2));
    expect(steps.flatMap(({ nodeIds }) => nodeIds)).toHaveLength(60);
  },
);
