import { afterAll, beforeAll, expect, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { among, sql, tuple } from "#platform/warehouse/sql";
import { RULE_LIMITS } from "#shared/rule";
import { packageLines } from "#testing/packages";
import { importCsv, openTestStores } from "#testing/stores";
import { countRule } from "../counts/count-rules";
import { explainRule } from "../counts/explain";
import { parseRule } from "./parse";

const users = Array.from({ length: 120_000 }, (_, index) => ({
  code: `c${index}`,
  group: index % 2500,
  amount: (index * 7) % 9973,
}));
let stores;

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 15 });
  const rows = users.map(
    ({ code, group, amount }, index) => `${index},${code},g${group},${amount}`,
  );
  await importCsv(stores, ["id,code,group,amount", ...rows].join("\n"));
  // With no room for bitmaps in memory, every count is SQL's.
  await stores.memory.residence.reset(0);
});
afterAll(() => stores.close());

const estimate = (root) => countRule(stores, parseRule({ version: 1, root }));
const inGroups = (...groups) => ({
  type: "tag",
  tag: "group",
  in: groups.map((group) => `g${group}`),
});

test("a rule of 100,000 values", async () => {
  const wanted = Array.from({ length: 100_000 }, (_, index) => `C${index + (index % 2) * 60_000}`);
  const lowerCase = new Set(wanted.map((value) => value.toLowerCase()));
  expect((await estimate({ type: "tag", tag: "code", in: wanted })).count).toBe(
    users.filter(({ code }) => lowerCase.has(code)).length,
  );
});

test("a list of over 1 MiB after IN still narrows the scan by the table's key", async () => {
  const keys = ["c7", ...Array.from({ length: 20_000 }, (_, index) => `${"z".repeat(60)}${index}`)];
  const pairs = keys.map((key) => tuple(0, key));
  for (const isListed of [
    sql`key IN ${among("String", keys)}`,
    sql`(number, key) IN ${among("Tuple(UInt8, String)", pairs)}`,
  ]) {
    const found = await stores.warehouse.home.rows(
      sql`SELECT key FROM tag_values WHERE number = 0 AND ${isListed}`,
      { settings: { max_rows_to_read: users.length / 2 } },
    );
    expect(found).toEqual([{ key: "c7" }]);
  }
});

test("at least 40 of 200", async () => {
  const children = Array.from({ length: 200 }, (_, index) =>
    inGroups(...Array.from({ length: 60 }, (_, step) => index + step)),
  );
  const memberships = (group) =>
    children.filter((_, index) => group >= index && group < index + 60).length;
  const enough = new Set(
    Array.from({ length: 300 }, (_, group) => group).filter((group) => memberships(group) >= 40),
  );
  expect((await estimate({ type: "atLeast", count: 40, children })).count).toBe(
    users.filter(({ group }) => enough.has(group)).length,
  );
});

test("a chain of 30 audiences that each use the previous one twice stays a short statement", async () => {
  let isMember = users.map(({ amount }) => amount < 5000);
  let previous = { type: "range", tag: "amount", lt: 5000 };
  for (let link = 1; link <= 30; link++) {
    const flipped = { type: "range", tag: "amount", gte: link * 300 };
    const root = {
      type: "or",
      children: [
        { type: "except", include: previous, exclude: flipped },
        { type: "except", include: flipped, exclude: previous },
      ],
    };
    await saveAudience(stores, systemActor, { name: `link ${link}`, rule: { version: 1, root } });
    isMember = isMember.map((member, index) => member !== users[index].amount >= link * 300);
    previous = { type: "audience", audience: `link ${link}` };
  }
  expect((await estimate(previous)).count).toBe(isMember.filter(Boolean).length);
  expect((await explainRule(stores, { version: 1, root: previous })).sql.length).toBeLessThan(
    50_000,
  );
});

test("the deepest rule allowed, with every node counted", async () => {
  let root = { type: "all" };
  for (let depth = 1; depth < RULE_LIMITS.depth; depth++) {
    root = { type: "except", id: `without ${depth}`, include: root, exclude: inGroups(depth) };
  }
  const { count, nodes } = await estimate(root);
  expect(count).toBe(users.filter(({ group }) => group === 0 || group >= RULE_LIMITS.depth).length);
  expect(nodes["without 50"]).toBe(users.filter(({ group }) => group === 0 || group > 50).length);
});

test("2,000 conditions through updates, counted and exported", async () => {
  for (let update = 0; update < 3; update++) {
    const moved = [...users.entries()].filter(([index]) => index % 199 === update);
    for (const [, user] of moved) {
      Object.assign(user, { group: (user.group + 7) % 2500, amount: 9972 - user.amount });
    }
    const rows = moved.map(([index, { group, amount }]) => `${index},g${group},${amount}`);
    await importCsv(stores, ["id,group,amount", ...rows].join("\n"));
  }
  const children = Array.from({ length: 1000 }, (_, index) => ({
    type: "and",
    children: [inGroups(index), { type: "range", tag: "amount", gte: index * 9 }],
  }));
  const rule = { version: 1, root: { type: "or", children } };
  const expected = users.flatMap(({ group, amount }, index) =>
    group < 1000 && amount >= group * 9 ? [String(index)] : [],
  );
  expect((await saveAudience(stores, systemActor, { name: "wide", rule })).count).toBe(
    expected.length,
  );
  const { lines } = await packageLines(stores, { audience: "wide" });
  expect(lines.sort()).toEqual(expected.sort());
});

test("lost bitmaps are an error, even while everyone is in memory, unless the rule's are too", async () => {
  await stores.memory.residence.reset(2 ** 28);
  const { count } = await estimate({ ...inGroups(1), id: "edited" });
  await stores.warehouse.home.run(sql`DELETE FROM bitmaps WHERE bucket = 1`);
  expect((await estimate(inGroups(1))).count).toBe(count);
  for (const id of [undefined, "edited"]) {
    await expect(estimate({ type: "range", tag: "amount", lt: 50, id })).rejects.toMatchObject({
      code: "warehouse.incomplete",
    });
  }
});
