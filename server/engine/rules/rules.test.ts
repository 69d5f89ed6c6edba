import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { editWorkspace } from "#admin/workspace/settings";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { folded, trimmed } from "#platform/warehouse/cells";
import { raw, sql } from "#platform/warehouse/sql";
import { RULE_LIMITS, ruleContentSchema } from "#shared/rule";
import { foldName } from "#shared/text";
import { importCsv, openTestStores } from "#testing/stores";
import { countRule } from "../counts/count-rules";
import { explainRule } from "../counts/explain";
import { parseRule } from "./parse";

const BALANCES = [-1025, -1024, -1, 0, 1, 2, 255, 256, 257, 1024, 65_536, 2 ** 32];
const CITIES = [
  "Beijing",
  " beijing ",
  "BEIJING",
  "Beijing",
  "上海",
  "上海",
  "NULL",
  "\\N",
  "",
  "NA",
  "x'); --{p0:String}",
  "Oslo",
];
let stores;

beforeAll(async () => {
  // Four users a bucket: Beijing is only in the first, 上海 only in the second.
  stores = await openTestStores({ bucketShift: 2 });
  const rows = BALANCES.map((balance, index) =>
    [
      index,
      CITIES[index],
      balance,
      index % 2 ? "Yes" : "No",
      `2024-03-${10 + index}`,
      `0.1000000000000000000${index % 3}`,
    ].join(),
  );
  await importCsv(stores, ["id,city,balance,vip,joined,ratio", ...rows].join("\n"));
});
afterAll(() => stores.close());

const estimate = async (root) => countRule(stores, parseRule({ version: 1, root }));
const count = async (root) => (await estimate(root)).count;
const tag = (key, ...values) => ({ type: "tag", tag: key, in: values });
const and = (...children) => ({ type: "and", children });
const or = (...children) => ({ type: "or", children });
const not = (child) => ({ type: "not", child });
const save = (name, root) =>
  saveAudience(stores, systemActor, { name, rule: { version: 1, root } });

describe("meaning", () => {
  test("AND with a value that has no rows, at all or in one bucket, is empty there", async () => {
    expect(await count(and(tag("vip", "yes"), tag("city", "Atlantis")))).toBe(0);
    expect(await count(and(tag("vip", "yes"), tag("city", "上海")))).toBe(1);
    expect(await count(and(tag("city", "Beijing"), tag("city", "上海")))).toBe(0);
  });

  test("an unknown value matches nobody, with a warning on its node", async () => {
    expect(await estimate({ ...tag("city", "Oslo", "Atlantis"), id: "where" })).toMatchObject({
      count: 1,
      warnings: [
        { code: "rule.unknownValues", node: "where", message: expect.stringContaining("Atlantis") },
      ],
    });
  });

  test("a purely negative rule works, and has plus has-not is everyone", async () => {
    const has = { type: "has", tag: "city" };
    expect([await count(has), await count(not(has)), await count(or(has, not(has)))]).toEqual([
      9, 3, 12,
    ]);
  });

  test("blank, NULL and \\N are no value, and NOT includes those users", async () => {
    expect(await count(tag("city", "", "NULL", "\\N"))).toBe(0);
    expect(await count(tag("city", "NA"))).toBe(1);
    expect(await count(not(tag("city", "Beijing")))).toBe(8);
  });

  test("negation survives a reference to an audience", async () => {
    await save("Outside Beijing", not(tag("city", "Beijing")));
    const outside = { type: "audience", audience: "outside beijing" };
    expect([await count(outside), await count(not(outside))]).toEqual([8, 4]);
  });

  test("keys and values match regardless of case, spaces and spelling", async () => {
    expect(await count(tag(" CITY ", "bEiJiNg "))).toBe(4);
    for (const yes of [true, 1, "1", "TRUE", "y", "是"])
      expect(await count(tag("vip", yes))).toBe(6);
    expect(await count(tag("balance", "1", 2, "256.00", "1.024e3"))).toBe(4);
  });

  test("SQL and JavaScript fold and trim the first 40,000 characters alike", async () => {
    const rows = await stores.warehouse.home.rows(sql`
      SELECT text, ${folded(trimmed(raw("text")))} AS key
      FROM (SELECT JSONExtractString(concat('"\\\\u', leftPad(hex(number), 4, '0'), 'x"')) AS text FROM numbers(1, 40000))`);
    const differing = rows
      .filter(({ text, key }) => foldName(text) !== key)
      .map(({ text }) => text[0]);
    expect(rows).toHaveLength(40_000);
    expect(differing).toEqual([]);
  });

  test("ranges are right for negatives, powers of two and bounds outside the data", async () => {
    const tests = {
      gt: (a, b) => a > b,
      gte: (a, b) => a >= b,
      lt: (a, b) => a < b,
      lte: (a, b) => a <= b,
    };
    const cases = [-1e300, -1025, -1024.5, -1, 0, 1e-300, 256, 65_535, 2 ** 32, 1e300].flatMap(
      (bound) => Object.keys(tests).map((side) => ({ side, bound })),
    );
    const children = cases.map(({ side, bound }) => ({
      type: "range",
      tag: "balance",
      [side]: bound,
      id: `${side} ${bound}`,
    }));
    expect((await estimate(or(...children))).nodes).toEqual(
      Object.fromEntries(
        cases.map(({ side, bound }) => [
          `${side} ${bound}`,
          BALANCES.filter((value) => tests[side](value, bound)).length,
        ]),
      ),
    );
  });

  test("numbers compare as exact decimals, beyond what a double holds", async () => {
    expect(await count({ type: "range", tag: "ratio", gt: 0.1 })).toBe(8);
    expect(await count({ type: "range", tag: "ratio", gt: "0.10000000000000000001" })).toBe(4);
    expect(await count(tag("ratio", 0.1))).toBe(4);
  });

  test("a relative date stays relative, and turns at midnight in the workspace's time zone", async () => {
    await editWorkspace(stores, systemActor, { timeZone: "Asia/Shanghai" });
    await save("Recent", { type: "range", tag: "joined", gte: { daysAgo: 2 } });
    const at = async (moment) => {
      vi.useFakeTimers({ toFake: ["Date"], now: new Date(moment) });
      return count({ type: "audience", audience: "Recent" }).finally(() => vi.useRealTimers());
    };
    // The last user joined on 21 March. Shanghai is eight hours ahead.
    expect([await at("2024-03-21T15:59:59Z"), await at("2024-03-21T16:00:00Z")]).toEqual([3, 2]);
  });

  test("a value that looks like SQL is a value, and none appears in the statement", async () => {
    const root = tag("city", "x'); --{p0:String}");
    expect(await count(root)).toBe(1);
    expect((await explainRule(stores, { version: 1, root })).sql).not.toContain("--");
  });
});

describe("refusals name the node", () => {
  test.each([
    [and(tag("vip", "yes"), tag("nope", "x")), "rule.unknownTag", "root.children[1]"],
    [not({ type: "audience", audience: "nope", id: "ref" }), "rule.unknownAudience", "ref"],
    [{ ...and(), id: "empty" }, "rule.noChildren", "empty"],
    [not(tag("city")), "rule.noValues", "root.child"],
    [{ type: "range", tag: "balance" }, "rule.noBound", "root"],
    [{ type: "range", tag: "city", gt: 1 }, "rule.notOrdered", "root"],
    [{ type: "range", tag: "balance", gt: { daysAgo: 1 } }, "rule.notANumber", "root"],
    [{ type: "range", tag: "joined", gt: "2023-02-29" }, "rule.notADate", "root"],
    [{ type: "atLeast", count: 2, children: [{ type: "all" }] }, "rule.countTooHigh", "root"],
    [or({ type: "has", tag: "city", negate: true, id: "typo" }), "rule.unknownField", "typo"],
    [or({ type: "xor" }), "rule.unknownType", "root.children[0]"],
    [{ type: "except", include: { type: "all" } }, "rule.missingField", "root"],
    [{ ...tag("city", "Oslo"), dimensions: { page: "x" } }, "rule.unknownDimension", "root"],
    [tag("balance", 2 ** 60), "rule.roundedNumber", "root"],
    [or({ type: "all", id: "a" }, { ...tag("vip", "no"), id: "a" }), "rule.duplicateId", "a"],
    [{ type: "event", event: "Bought", from: "last week" }, "event.badMoment", "root"],
    [{ type: "sequence", steps: [], within: "1d" }, "event.badSteps", "root"],
  ])("%j", async (root, code, node) => {
    await expect(estimate(root)).rejects.toMatchObject({
      code,
      notice: { node },
      message: expect.stringContaining(node),
    });
  });

  test("a long list of bad values is refused at the first of them", async () => {
    const values = ["Oslo", ...Array(190_000).fill(null)];
    for (const root of [
      { ...tag("city"), in: values },
      { type: "event", event: "View", where: [{ property: "page", in: values }] },
    ]) {
      expect(ruleContentSchema.safeParse({ version: 1, root }).error.issues.length).toBe(1);
      await expect(estimate(root)).rejects.toThrow("in[1]");
    }
  });

  test("a rule past the limits is refused before it is read", async () => {
    const nested = (depth) => Array.from({ length: depth }).reduce(not, { type: "all" });
    await expect(estimate(nested(100_000))).rejects.toMatchObject({ code: "rule.tooDeep" });
    await expect(
      estimate({ type: "or", children: Array(RULE_LIMITS.nodes).fill({ type: "all" }) }),
    ).rejects.toMatchObject({ code: "rule.tooManyNodes" });
    await expect(
      estimate({ ...tag("city"), in: Array(RULE_LIMITS.values + 1).fill("x") }),
    ).rejects.toMatchObject({ code: "rule.tooManyValues" });
  });
});

describe("references", () => {
  test("a dependant follows a change to the audience it uses", async () => {
    await save("Base", tag("city", "Oslo"));
    await save("Dependant", and({ type: "audience", audience: "Base" }, tag("vip", "yes")));
    const dependant = { type: "audience", audience: "Dependant" };
    expect(await count(dependant)).toBe(1);
    await save("Base", tag("city", "Beijing"));
    expect(await count(dependant)).toBe(2);
  });

  test("a tag in use cannot change its kind", async () => {
    await save("Rich", { type: "range", tag: "balance", gte: 1024 });
    const retype = importCsv(stores, "id,balance\n1,high", {
      kinds: [{ column: "balance", kind: "choice" }],
      replace: true,
    });
    await expect(retype).rejects.toMatchObject({
      code: "tag.inUse",
      message: expect.stringContaining("Rich"),
    });
    expect(await count({ type: "audience", audience: "Rich" })).toBe(3);
  });
});
