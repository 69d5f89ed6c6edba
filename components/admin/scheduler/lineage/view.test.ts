import { expect, test } from "vitest";
import { chooseNodes, descendantsOf } from "./view";

const node = (id, ...inputs) => ({
  id,
  kind: id.split(":")[0],
  name: id,
  inputs,
  health: "ok",
  reason: null,
  affectedBy: [],
});
const nodes = [
  node("source:crm"),
  ...["used", "a", "b", "c", "d"].map((name) => node(`tag:${name}`, "source:crm")),
  node("tag:imported"),
  node("tag:idle"),
  node("audience:both", "tag:used", "tag:imported"),
  node("delivery:weekly", "audience:both"),
];
const drawn = (focus) => chooseNodes(nodes, focus).map(({ id, folded }) => folded ?? id);

test("the overview leaves out what stands alone, and folds tags that nothing uses", () => {
  expect(drawn(null)).toEqual([
    "source:crm",
    "tag:used",
    4,
    "tag:imported",
    "audience:both",
    "delivery:weekly",
  ]);
});

test("a chosen node is drawn with its own inputs and what it affects, and no edge leads elsewhere", () => {
  expect(drawn("tag:a")).toEqual(["source:crm", "tag:a"]);
  expect(chooseNodes(nodes, "tag:imported").map(({ inputs }) => inputs)).toEqual([
    [],
    ["tag:imported"],
    ["audience:both"],
  ]);
  expect(descendantsOf(nodes, "tag:used").map(({ id }) => id)).toEqual([
    "audience:both",
    "delivery:weekly",
  ]);
});
