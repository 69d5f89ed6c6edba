import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { drawingSchema, edgeId, OPERATOR_TYPES } from "@/server/shared/graph/drawing";
import { graphFromRule } from "@/server/shared/graph/from-rule";
import { readGraph } from "@/server/shared/graph/read-graph";
import { findRule } from "@/server/shared/graph/to-rule";
import { childrenOf } from "@/server/shared/rule";
import { extract, paste, readClipboard } from "./clipboard";
import {
  connect,
  EMPTY_DRAWING,
  keepInput,
  moveNodes,
  operatorContent,
  remove,
  switchOperator,
  toggleOff,
} from "./edits";
import { reduceHistory, startHistory } from "./history";
import { boxesOf, layOut, tidy } from "./layout";
import { group, place } from "./place";

const has = (tag) => ({ type: "has", tag });
const and = (...children) => ({ type: "and", children });
const except = (include, exclude) => ({ type: "except", include, exclude });
const [a, b, c, x] = ["a", "b", "c", "x"].map(has);

const draw = (root) => layOut(graphFromRule({ version: 1, root }));
const drawingOf = (outcome) => outcome.drawing ?? outcome;
const idOf = (drawing, name) =>
  drawing.nodes.find(({ content }) => (content.tag ?? content.type) === name).id;
const write = (node) => node.tag ?? `${node.type}(${childrenOf(node).map(write).join(",")})`;
function ruleOf(outcome) {
  const rule = findRule(readGraph(drawingSchema.parse(drawingOf(outcome))));
  return rule && write(rule.root);
}
function overlaps(drawing) {
  const boxes = boxesOf(drawing);
  const apart = (p, q) => p.x + p.width <= q.x || p.y + p.height <= q.y;
  return boxes.some((p) => boxes.some((q) => p !== q && !apart(p, q) && !apart(q, p)));
}

describe("dropping", () => {
  test.each([
    [a, "a", "and", "and(a,x)"],
    [a, "a", "except", "except(a,x)"],
    [and(a, b), "a", "and", "and(a,b,x)"],
    [and(a, b), "a", "or", "and(or(a,x),b)"],
    [and(a, b), "and", "or", "and(a,b,x)"],
    [and(a, b), "result", "and", "and(a,b,x)"],
    [and(a, b), "result", "except", "except(and(a,b),x)"],
    [except(a, b), "result", "except", "except(a,or(b,x))"],
    [except(a, b), "except", "and", "except(a,or(b,x))"],
    [except(and(a, b), c), "result", "and", "except(and(a,b,x),c)"],
    [except(a, b), "result", "or", "or(except(a,b),x)"],
    [except(a, b), "a", "and", "except(and(a,x),b)"],
    [except(a, b), "b", "except", "except(a,except(b,x))"],
  ])("a condition on a node (%#)", (root, name, joiner, expected) => {
    const drawing = draw(root);
    const placed = place(drawing, x, { kind: "node", id: idOf(drawing, name), joiner });
    expect(ruleOf(placed)).toBe(expected);
    expect(overlaps(placed.drawing)).toBe(false);
  });

  test("on an edge changes that edge alone", () => {
    const drawing = draw(except(a, b));
    const target = { kind: "edge", id: edgeId(drawing.edges.find((edge) => edge.excluded)) };
    expect(ruleOf(place(drawing, x, target))).toBe("except(a,and(b,x))");
    expect(ruleOf(place(drawing, { type: "not" }, target))).toBe("except(a,not(b))");
  });

  test("only the first condition on the bare canvas is wired", () => {
    const target = { kind: "canvas", point: { x: -300, y: 0 } };
    const first = place(EMPTY_DRAWING, a, target);
    expect(ruleOf(place(first.drawing, b, target))).toBe("a");
  });

  test("an exclusion from an empty result starts from everyone", () => {
    expect(ruleOf(place(EMPTY_DRAWING, a, { kind: "node", id: "result", joiner: "except" }))).toBe(
      "not(a)",
    );
  });

  test("leaves nodes that were arranged by hand where they are", () => {
    const drawing = moveNodes(draw(and(a, b)), { n1: { x: -900, y: -500 } });
    const placed = place(drawing, x, { kind: "node", id: "n2", joiner: "or" }).drawing;
    expect(placed.positions.n1).toEqual({ x: -900, y: -500 });
    expect(overlaps(placed)).toBe(false);
  });
});

test("an operator switches kind in place, and remembers what was kept", () => {
  const excluding = switchOperator(draw(and(a, b, c)), "n4", "except");
  expect(ruleOf(excluding)).toBe("except(a,or(b,c))");
  const swapped = keepInput(excluding, "n2", "n4");
  expect(ruleOf(swapped)).toBe("except(b,or(a,c))");
  expect(ruleOf(switchOperator(switchOperator(swapped, "n4", "or"), "n4", "except"))).toBe(
    "except(b,or(a,c))",
  );
});

test("a new input to the result replaces the old one", () => {
  expect(ruleOf(connect(draw(and(a, b)), "n2", "result"))).toBe("b");
});

test("removing an operator hands on a single kept input, never an excluded one", () => {
  expect(ruleOf(remove(draw(and(a, { type: "not", child: b })), ["n3"]))).toBe("and(a,b)");
  expect(ruleOf(remove(draw(except(a, b)), ["n2", "n3"]))).toBe("a");
  expect(ruleOf(remove(draw(except(a, b)), ["n1", "n3"]))).toBeUndefined();
});

test("grouping puts an operator in the place of the chosen nodes", () => {
  expect(ruleOf(group(draw(and(a, b, c)), ["n3", "n1"], { type: "or" }))).toBe("and(or(a,c),b)");
});

test("copied nodes are pasted with their edges, clear of the originals", () => {
  const drawing = draw(except(a, b));
  const pasted = paste(
    drawing,
    readClipboard(JSON.stringify(extract(drawing, ["n1", "n2", "n3", "result"]))),
  );
  expect(pasted.added).toEqual(["n4", "n5", "n6"]);
  expect(ruleOf(connect(pasted.drawing, "n6", "result"))).toBe("except(a,b)");
  expect(overlaps(pasted.drawing)).toBe(false);
});

test("RuleContent can be pasted, and other text cannot", () => {
  const text = JSON.stringify({ version: 1, root: and(a, b) });
  expect(ruleOf(paste(EMPTY_DRAWING, readClipboard(text)))).toBe("and(a,b)");
  expect(["hello", "{}", "null"].map(readClipboard)).toEqual([undefined, undefined, undefined]);
});

test("a layout runs left to right, in input order, with what is kept on top", () => {
  const drawing = draw(except(and(a, b, c), x));
  const at = (name) => drawing.positions[idOf(drawing, name)];
  expect(at("a").y).toBeLessThan(at("b").y);
  expect(at("b").y).toBeLessThan(at("c").y);
  expect(at("and").y).toBeLessThan(at("x").y);
  expect(at("a").x).toBeLessThan(at("and").x);
  expect(at("except").x).toBeLessThan(at("result").x);
  expect(overlaps(draw(and(...Array.from({ length: 50 }, () => except(and(a, b), c)))))).toBe(
    false,
  );
});

test("undo and redo walk through edits, taking merged ones as one", () => {
  const edit = (type, mergeKey) => ({
    type: "edit",
    mergeKey,
    edit: (drawing) => switchOperator(drawing, "n3", type),
  });
  const after = (...actions) =>
    ruleOf(actions.reduce(reduceHistory, startHistory(draw(and(a, b)))).drawing);
  const [undo, redo] = [{ type: "undo" }, { type: "redo" }];
  expect(after(edit("or"), edit("except"), undo)).toBe("or(a,b)");
  expect(after(edit("or", "key"), edit("except", "key"), undo)).toBe("and(a,b)");
  expect(after(edit("or"), undo, undo, redo)).toBe("or(a,b)");
  expect(after(edit("or"), undo, edit("except"), redo)).toBe("except(a,b)");
});

test("no run of edits damages the drawing", () => {
  const edits = [
    (drawing, id, _, type) =>
      place(drawing, operatorContent(type), { kind: "node", id, joiner: "and" }),
    ...["and", "or", "except"].map(
      (joiner) => (drawing, id) => place(drawing, x, { kind: "node", id, joiner }),
    ),
    (drawing, id, other, type) => connect(drawing, id, other, type === "except"),
    (drawing, id, other) => remove(drawing, [id, other]),
    (drawing, id, _, type) => switchOperator(drawing, id, type),
    (drawing, id, other, type) => group(drawing, [id, other], operatorContent(type)),
    (drawing, id, other) => paste(drawing, extract(drawing, [id, other]) ?? EMPTY_DRAWING),
    (drawing, id) => toggleOff(drawing, [id]),
    tidy,
  ];
  const step = fc.tuple(
    fc.constantFrom(...edits),
    fc.nat(),
    fc.nat(),
    fc.constantFrom(...OPERATOR_TYPES),
  );
  fc.assert(
    fc.property(fc.array(step, { minLength: 10, maxLength: 20 }), (steps) => {
      let drawing = EMPTY_DRAWING;
      for (const [edit, first, second, type] of steps) {
        const pick = (index) => drawing.nodes[index % drawing.nodes.length].id;
        drawing = drawingOf(edit(drawing, pick(first), pick(second), type));
        expect(drawingSchema.safeParse(drawing).error).toBeUndefined();
      }
    }),
    { numRuns: 100 },
  );
});
