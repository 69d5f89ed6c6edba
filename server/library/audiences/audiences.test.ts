import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { changeCatalog } from "#kernel/catalog/change";
import { graphFromRule } from "#shared/graph/from-rule";
import { importCsv, openTestStores, type TestStores } from "#testing/stores";
import { deleteAudience } from "./delete";
import { getAudience, listAudiences, openAudience } from "./read";
import { saveAudience } from "./save";

const users = Array.from({ length: 60 }, (_, id) => ({
  id,
  city: ["Lyon", "Porto", "北京"][id % 3],
  age: 20 + id,
}));
const countOf = (keep) => users.filter(keep).length;
const city = (name) => ({ type: "tag", tag: "city", in: [name] });
const member = (audience) => ({ type: "audience", audience });
const rule = (root) => ({ version: 1, root });

let stores: TestStores;
const save = (name, root, more = {}) =>
  saveAudience(stores, systemActor, { name, rule: rule(root), ...more });

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 3 });
  await importCsv(
    stores,
    `id,city,age\n${users.map((user) => Object.values(user).join(",")).join("\n")}\n`,
    { id: "id" },
  );
});
afterAll(() => stores.close());

describe("versions", () => {
  test("saving under a known name, in any case, makes a new version and an audit entry", async () => {
    const first = await save("Locals", city("Lyon"), { description: "Near the shop" });
    const second = await save("LOCALS", { type: "range", tag: "age", lt: 25 });
    expect(second).toMatchObject({
      id: first.id,
      name: "Locals",
      version: 2,
      count: countOf(({ age }) => age < 25),
    });
    expect(await getAudience(stores, "locals")).toMatchObject({
      description: "Near the shop",
      count: second.count,
    });

    const entry = await stores.db.auditEntry.findFirstOrThrow({
      where: { subjectId: first.id, action: "audience.update" },
    });
    expect([entry.before.rule.root.type, entry.after.rule.root.type]).toEqual(["tag", "range"]);
  });

  test("of two editors of one version, one saves and the other gets a conflict", async () => {
    const { id } = await save("Shared", city("Lyon"));
    const edits = [city("Porto"), city("北京")];
    const outcomes = await Promise.allSettled(
      edits.map((root) => save("Shared", root, { audience: id, expectedVersion: 1 })),
    );
    const winner = outcomes.findIndex(({ status }) => status === "fulfilled");
    expect(outcomes[1 - winner].reason).toMatchObject({ code: "audience.conflict", status: 409 });
    expect(await openAudience(stores, id)).toMatchObject({ version: 2, rule: rule(edits[winner]) });
  });

  test("a new or renamed audience never replaces another of that name", async () => {
    await save("Taken", city("Lyon"));
    const { id } = await save("Free", city("Porto"));
    await expect(save("taken", city("Porto"), { expectedVersion: 0 })).rejects.toMatchObject({
      code: "audience.nameTaken",
    });
    await expect(save("Taken", city("Porto"), { audience: id })).rejects.toMatchObject({
      code: "audience.nameTaken",
    });
    await expect(save(id, city("Porto"))).rejects.toMatchObject({ code: "audience.nameLikeId" });
  });

  test("a drawing lasts for as long as its rule does", async () => {
    const drawing = {
      version: 1,
      ...graphFromRule(rule(city("Lyon"))),
      positions: { n1: { x: 7, y: 9 } },
    };
    await save("Drawn", city("Lyon"), { drawing });
    await save("Drawn", city("Lyon"));
    expect((await openAudience(stores, "Drawn")).drawing).toEqual(drawing);
    await save("Drawn", city("Porto"));
    expect((await openAudience(stores, "Drawn")).drawing).toBeNull();
  });
});

describe("references", () => {
  test("direct and indirect cycles are refused and change nothing", async () => {
    await save("A", city("Lyon"));
    await save("B", member("A"));
    await save("C", { type: "not", child: member("B") });
    await expect(save("A", member("A"))).rejects.toThrow(/cycle|itself/);
    await expect(save("A", { type: "or", children: [city("Porto"), member("C")] })).rejects.toThrow(
      /cycle|itself/,
    );
    expect(await openAudience(stores, "A")).toMatchObject({ version: 1 });
  });

  test("two saves at once cannot each add half of a cycle", async () => {
    await save("Left", city("Lyon"));
    await save("Right", city("Porto"));
    const outcomes = await Promise.allSettled([
      save("Left", member("Right")),
      save("Right", member("Left")),
    ]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  test("a diamond is accepted, and follows its base through an edit and a new name", async () => {
    const base = await save("Base", city("Lyon"));
    await save("Young", {
      type: "and",
      children: [member("Base"), { type: "range", tag: "age", lt: 30 }],
    });
    await save("Old", {
      type: "and",
      children: [member("Base"), { type: "range", tag: "age", gte: 70 }],
    });
    const ends = (name) =>
      countOf((user) => user.city === name && (user.age < 30 || user.age >= 70));
    expect(
      (await save("Ends", { type: "or", children: [member("Young"), member("Old")] })).count,
    ).toBe(ends("Lyon"));

    await save("Renamed base", city("北京"), { audience: base.id });
    expect((await getAudience(stores, "Ends")).count).toBe(ends("北京"));
  });

  test("an audience in use cannot be deleted, and the refusal names its dependants", async () => {
    await save("Used", city("Lyon"));
    await save("First user", member("Used"));
    await save("Second user", { type: "not", child: member("Used") });
    await expect(deleteAudience(stores, systemActor, "Used")).rejects.toThrow(
      /First user.*Second user|Second user.*First user/,
    );
    for (const name of ["First user", "Second user", "Used"]) {
      await deleteAudience(stores, systemActor, name);
    }
    await expect(getAudience(stores, "Used")).rejects.toMatchObject({ status: 404 });
  });

  test("a broken audience stays editable and deletable, and stops nothing else", async () => {
    await importCsv(stores, "id,gone\n1,x\n");
    await save("Mend me", { type: "has", tag: "gone" });
    await save("Drop me", { type: "has", tag: "gone" });
    await save("Sound", city("Porto"));
    await changeCatalog(stores, async (transaction) => {
      await transaction.tagLayer.deleteMany({ where: { tag: { key: "gone" } } });
      await transaction.tag.deleteMany({ where: { key: "gone" } });
    });

    const listed = Object.fromEntries(
      (await listAudiences(stores)).audiences.map((entry) => [entry.name, entry]),
    );
    expect(listed["Mend me"]).toMatchObject({
      count: null,
      problem: { message: expect.stringContaining("gone") },
    });
    expect(listed.Sound).toMatchObject({
      count: countOf((user) => user.city === "Porto"),
      problem: null,
    });

    expect((await openAudience(stores, "Mend me")).version).toBe(1);
    expect((await save("Mend me", { type: "all" })).count).toBe(users.length);
    await deleteAudience(stores, systemActor, "Drop me");
    expect((await listAudiences(stores)).audiences.filter(({ problem }) => problem)).toEqual([]);
  });
});
