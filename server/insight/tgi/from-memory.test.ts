// findings.test.ts holds both ways to an oracle on plain data. Here they are held to each other on awkward data.
import { groupBy } from "es-toolkit";
import { afterAll, beforeAll, expect, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { createDerivedTag } from "#library/tags/derived";
import { editValues } from "#library/tags/edit-values";
import { importCsv, openTestStores } from "#testing/stores";
import { dice } from "#testing/tgi-oracle";
import { measureWhole } from "./measure";
import { activeTags, openStudy } from "./study";
import { reportTgi } from "./tgi";
import { listValues } from "./value-lists";

const ROOMY = 2 ** 28;
const rule = (root) => ({ version: 1, root });
const inClubs = (...clubs) => rule({ type: "tag", tag: "club", in: clubs });
let stores;

/** A later round spells the towns in capitals, and has towns and amounts that the others lack. Many have no pet. */
function load(from, to, round) {
  const lines = Array.from({ length: to - from }, (_, index) => {
    const id = from + index;
    const pick = (salt, values) => Math.floor(dice(id, salt, round) ** 2 * values);
    const club = "abc"[id % 3];
    const town = `étown${pick("town", club === "a" ? 20 : 90 + 20 * round)}`;
    const likes = [0, 1, 2].map(
      (draw) => ["😀", "ｚ", "x"][draw] + pick(`likes${draw}`, club === "b" ? 4 : 30),
    );
    const amount = pick("amount", club === "a" ? 300 : 900) + round / 4;
    const pet = id % (club === "a" ? 2 : 7) === 0 ? "" : `pet${pick("pet", 5 - round)}`;
    const spelt = round ? town.toUpperCase() : town;
    return [id, club, spelt, likes.join("|"), amount, pick("level", 5), pet];
  });
  const csv = [["id,club,town,likes,amount,level,pet"], ...lines].join("\n");
  return importCsv(stores, csv, { multi: ["likes"] });
}

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 9 });
  await load(0, 200, 1);
  await load(100, 2500, 0);
  await load(2400, 2600, 2);
  // One layer, in which most values are too rare to be ranked.
  const shops = Array.from({ length: 2600 }, (_, id) => {
    const isRare = dice(id, "rare", 0) < 0.3;
    return `${id},shop${isRare ? 100 + (id % 211) : (id % 3) + 3 * Math.floor(dice(id, "shop", 0) ** 3 * 30)}`;
  });
  await importCsv(stores, ["id,shop", ...shops].join("\n"));
  const merge = [{ into: "Twin towns", values: ["étown1", "étown2", "étown105"] }];
  await editValues(stores, systemActor, {
    key: "town",
    merge,
    unmerge: [],
    labels: [],
    confirm: true,
  });
  const values = [
    { value: "Rich", rule: rule({ type: "range", tag: "amount", gte: 400 }) },
    { value: "Nobody", rule: rule({ type: "range", tag: "amount", lt: 0 }) },
  ];
  await createDerivedTag(stores, systemActor, {
    key: "means",
    definition: { match: "first", values },
  });
  const audiences = {
    A: inClubs("a"),
    B: inClubs("b"),
    Both: inClubs("b", "c"),
    All: rule({ type: "all" }),
  };
  for (const [name, own] of Object.entries(audiences)) {
    await saveAudience(stores, systemActor, { name, rule: own });
  }
});
afterAll(() => stores.close());

/** The two ways round their last digits differently, and only each search's own findings have an order. */
function comparable(report) {
  return JSON.parse(JSON.stringify(report), (key, value) => {
    if (key === "countedAt") return undefined;
    if (key === "tallies") return value.map((tally) => JSON.stringify(tally)).sort();
    if (key === "findings" && Array.isArray(value)) return groupBy(value, ({ base }) => base);
    return key === "q" ? value.toPrecision(7) : value;
  });
}

async function bothWays(make) {
  const reports = [];
  for (const budget of [0, ROOMY]) {
    await stores.memory.residence.reset(budget);
    reports.push(comparable(await make()));
  }
  expect(reports[1]).toEqual(reports[0]);
  return reports[0];
}

test("memory counts these tags itself", async () => {
  const study = await openStudy(stores, { audiences: ["A"] }, undefined);
  const lists = await listValues(
    study,
    await activeTags(study),
    { edges: new Map(), least: 10 },
    [],
  );
  expect(lists.filter(({ tag }) => tag.key === "town")).toHaveLength(2);
  const shop = lists.find(({ tag }) => tag.key === "shop");
  expect(shop.counts[0].length).toBeLessThan(shop.order.length / 2);
  expect(shop.counts[0].at(-1)).toBeGreaterThanOrEqual(10);
});

const tags = ["town", "likes", "amount", "level", "means"];

test.each([
  { audiences: ["A", "B", "All"] },
  { audiences: ["A", "B"], baseline: "Both", base: "holders", minimumCount: 3 },
  { audiences: ["A", "All"], tags },
  { audiences: ["A"], baseline: "B", tags, top: 40, binned: true },
  { audiences: ["B"], tags, top: 3, histogram: true },
])("%j", async (query) => {
  const { rows } = await bothWays(() => reportTgi(stores, query));
  expect(rows.length).toBeGreaterThan(15);
  expect(rows.map(({ value }) => value)).toContain("Twin towns");
});

test("reports that run side by side, or one after another, share no counts", async () => {
  const queries = ["A", "B", "Both", "A"].map((name, index) => ({
    audiences: [name],
    minimumCount: 2 + 4 * index,
  }));
  await bothWays(async () => {
    const together = () => Promise.all(queries.map((query) => reportTgi(stores, query)));
    return [await together(), await together()];
  });
});

test("a saved report, and its rerun, which also lists the values that were findings", async () => {
  const measure = async (audience, earlier) => {
    const study = await openStudy(stores, { audiences: [audience] }, undefined);
    return measureWhole({ ...study, fewestUsers: 5 }, { cross: ["town", "amount"], earlier });
  };
  const first = await measure("A");
  const rerun = await bothWays(() => measure("B", first));
  expect(rerun.values.length).toBeGreaterThan(first.values.length);
});
