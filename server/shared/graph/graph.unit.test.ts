import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { graphSchema } from "./drawing";
import { graphFromRule } from "./from-rule";
import { readGraph } from "./read-graph";
import { findRule, requireRule } from "./to-rule";

const has = (tag) => ({ type: "has", tag });

/** Edges are written `1>2`, or `1!2` when excluded; node 0 is the result. */
function graphOf(contents, wires, off = []) {
  const id = (number) => (Number(number) === 0 ? "result" : `n${number}`);
  return graphSchema.parse({
    nodes: [{ type: "result" }, ...contents].map((content, number) => ({
      id: id(number),
      content: typeof content === "string" ? { type: content } : content,
      ...(off.includes(number) && { off: true }),
    })),
    edges: (wires.match(/\S+/g) ?? []).map((wire) => {
      const [source, target] = wire.split(/[>!]/).map(id);
      return { source, target, ...(wire.includes("!") && { excluded: true }) };
    }),
  });
}

const problemsOf = (graph) =>
  Object.fromEntries([...readGraph(graph).problems].map(([id, { code }]) => [id, code]));
const rootOf = (graph) => requireRule(readGraph(graph)).root;

test("any rule comes back from its graph unchanged", () => {
  const { node } = fc.letrec((tie) => {
    const children = fc.array(tie("node"), { minLength: 1, maxLength: 4 });
    const record = (fields) => fc.record(fields, { noNullPrototype: true });
    return {
      node: fc.oneof(
        { maxDepth: 5 },
        fc.constantFrom(
          { type: "all" },
          has("city"),
          { type: "tag", tag: "city", in: ["北京", 1, true], dimensions: { window: "3d" } },
          { type: "range", tag: "balance", gte: 0 },
          { type: "range", tag: "joined", lt: { daysAgo: 7 } },
          { type: "audience", audience: "VIP" },
          { type: "event", event: "buy", measure: { sum: "price" }, gt: 5 },
        ),
        record({ type: fc.constantFrom("and", "or"), children }),
        children.map((list) => ({
          type: "atLeast",
          count: Math.ceil(list.length / 2),
          children: list,
        })),
        record({ type: fc.constant("except"), include: tie("node"), exclude: tie("node") }),
        record({ type: fc.constant("not"), child: tie("node") }),
      ),
    };
  });
  fc.assert(
    fc.property(node, (root) => {
      const rule = { version: 1, root: { ...root, id: "top" } };
      expect(findRule(readGraph(graphSchema.parse(graphFromRule(rule))))).toEqual(rule);
    }),
    { numRuns: 300 },
  );
});

test("whatever is wired, the result has a rule or a node it depends on has a problem", () => {
  const operators = fc.array(
    fc.constantFrom("and", "or", "not", "except", { type: "atLeast", count: 2 }),
    {
      minLength: 4,
      maxLength: 4,
    },
  );
  const wires = fc.uniqueArray(
    fc.tuple(fc.integer({ min: 1, max: 6 }), fc.constantFrom(0, 3, 4, 5, 6)),
    {
      selector: String,
    },
  );
  fc.assert(
    fc.property(operators, wires, fc.subarray([1, 2, 3, 4]), (types, pairs, off) => {
      const text = pairs.map(
        ([from, to]) => from + (types[to - 3] === "except" && from % 2 ? "!" : ">") + to,
      );
      const reading = readGraph(graphOf([has("a"), has("b"), ...types], text.join(" "), off));
      const blocked = [...reading.problems.keys()].some((id) => reading.used.has(id));
      expect(reading.rules.has("result")).toBe(!blocked);
    }),
    { numRuns: 2000 },
  );
});

describe("problems name the node", () => {
  test("unfinished nodes, and not the nodes that wait for them", () => {
    const graph = graphOf(
      [
        { type: "tag", tag: "a", in: [] },
        { type: "range", tag: "b" },
        "and",
        "or",
        has("c"),
        "except",
      ],
      "1>3 2>3 3>0 5>6",
    );
    expect(problemsOf(graph)).toEqual({
      n1: "graph.noValues",
      n2: "graph.noBounds",
      n4: "graph.noInputs",
      n6: "graph.nothingExcluded",
    });
    expect([...readGraph(graph).rules.keys()]).toEqual(["n5"]);
    expect(() => rootOf(graph)).toThrow(
      expect.objectContaining({ notice: expect.objectContaining({ node: "n1" }) }),
    );
  });

  test("the nodes of a cycle, and not those before or after it", () => {
    const graph = graphOf([has("a"), "and", "or", "not"], "1>2 2>3 3>2 3>4 4>0");
    expect(problemsOf(graph)).toEqual({ n2: "graph.cycle", n3: "graph.cycle" });
  });

  test("sharing that doubles at each step is refused without being written out", () => {
    const steps = Array.from({ length: 60 }, (_, index) => index + 1);
    const wires = steps.map((step) => `${step}>${step + 1} ${step}!${step + 1}`).join(" ");
    const graph = graphOf([has("a"), ...steps.map(() => "except")], `${wires} 61>0`);
    // Node k stands for 2^k - 1 nodes, and 2^14 - 1 is the first past 10,000.
    expect(problemsOf(graph)).toEqual({ n14: "graph.tooLarge" });
  });

  test("a long chain is too deep", () => {
    const steps = Array.from({ length: 5000 }, (_, index) => index + 1);
    const graph = graphOf(
      [has("a"), ...steps.map(() => "not")],
      steps.map((step) => `${step}>${step + 1}`).join(" "),
    );
    expect(problemsOf(graph)).toEqual({ n101: "graph.tooDeep", result: "graph.emptyResult" });
  });
});

test("a diamond is written out, with its id on one copy", () => {
  const graph = graphOf([{ ...has("a"), id: "a" }, "not", "or"], "1>2 1>3 2>3 3>0");
  expect(rootOf(graph)).toEqual({
    type: "or",
    children: [
      { ...has("a"), id: "a" },
      { type: "not", child: has("a") },
    ],
  });
});

test("several excluded inputs are all removed", () => {
  expect(rootOf(graphOf([has("a"), has("b"), has("c"), "except"], "2!4 1>4 3!4 4>0"))).toEqual({
    type: "except",
    include: has("a"),
    exclude: { type: "or", children: [has("b"), has("c")] },
  });
});

describe("switching off", () => {
  const contents = [has("a"), has("b"), "not", "except"];
  const wires = "1>4 2>3 3!4 4>0";

  test("takes with it an operator that has nothing else", () => {
    expect(rootOf(graphOf(contents, wires, [2]))).toEqual(has("a"));
  });

  test("never turns what is kept into everyone", () => {
    expect(problemsOf(graphOf(contents, wires, [1]))).toEqual({ n4: "graph.nothingKept" });
    expect(problemsOf(graphOf(contents, wires, [1, 2]))).toEqual({ result: "graph.allOff" });
  });
});

test.each(["1>9", "1>2", "0>3", "1!3", "1>3 1>3"])("a damaged graph is refused: %s", (wires) => {
  expect(() => graphOf([has("a"), has("b"), "and"], wires)).toThrow(/edge/i);
});
