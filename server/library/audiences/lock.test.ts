import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROLE_SCOPES } from "#shared/scopes";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

const rule = (root) => ({ version: 1, root });
const under = (age) => rule({ type: "range", tag: "age", lt: age });
const named = (audience) => ({ type: "audience", audience });
const allOf = (...children) => rule({ type: "and", children });
const bandOf = (content) => ({ match: "all", values: [{ value: "in", rule: content }] });
const placesOf = (...audiences) => audiences.map((audience) => ({ audience, cap: null }));

let server;
const call = async (...request) => (await server.rest(...request)).json();
const save = (name, content) => call("POST", "/audiences", { name, rule: content });
const lock = (name, as) => call("PUT", `/audiences/${name}/lock`, undefined, as);
const unlock = (name, as) => call("DELETE", `/audiences/${name}/lock`, undefined, as);
const finish = async (starting) => resultOf(server.stores, await starting);

async function uploadList(name, ids, mode) {
  const response = await fetch(`${server.url}/api/v1/lists/uploads?fileName=list.txt`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.adminKey}` },
    body: ids.join("\n"),
  });
  return call("POST", "/lists", { uploadId: (await response.json()).id, name, mode });
}

async function signUp(email, role) {
  const { id, cookie } = await server.signUp(email, role);
  return { id, key: "", headers: { cookie, origin: server.url } };
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  const rows = Array.from(
    { length: 50 },
    (_, age) => `u${age},${age},${age % 2 ? "Oslo" : "Lyon"}`,
  );
  await importCsv(server.stores, ["id,age,city", ...rows].join("\n"));
});
afterAll(() => server.close());

test("only the owner or an admin locks and unlocks, and each time is audited", async () => {
  const owner = await signUp("owner@example.com", "marketer");
  const other = await signUp("other@example.com", "operator");
  const { id } = await call("POST", "/audiences", { name: "Mine", rule: under(10) }, owner);
  const ownerName = (await call("GET", "/audiences/Mine")).owner.name;

  expect(await lock("Mine", other)).toMatchObject({ code: "audience.notYoursToLock" });
  expect(await lock("Mine", owner)).toMatchObject({ lock: { by: ownerName }, version: 1 });
  expect(await lock("Mine")).toMatchObject({ lock: { by: ownerName } });
  expect(await unlock("Mine", other)).toMatchObject({ code: "audience.notYoursToLock" });
  expect((await call("PUT", "/audiences/Mine", { rule: under(20) }, owner)).detail).toBe(
    `“Mine” is locked. Its owner, ${ownerName}, or an admin can unlock it.`,
  );
  expect(await call("PATCH", "/audiences/Mine", { ownerId: other.id }, other)).toMatchObject({
    code: "audience.locked",
  });

  expect(await unlock("Mine")).toMatchObject({ lock: null });
  expect(await save("Mine", under(20))).toMatchObject({ version: 2, count: 20 });
  const entries = await server.stores.db.auditEntry.findMany({
    where: { subjectId: id, action: { endsWith: "lock" } },
    orderBy: { id: "asc" },
  });
  expect(entries.map(({ action }) => action)).toEqual(["audience.lock", "audience.unlock"]);
});

test("a key without an account does not own an audience that has no owner", async () => {
  await save("Ownerless", under(10));
  const key = await server.keyWith(ROLE_SCOPES.marketer);
  expect(await lock("Ownerless", { key })).toMatchObject({ code: "audience.notYoursToLock" });
});

describe("a locked audience", () => {
  // Top is built on a formula, a list and a derived tag, and through that tag on Base.
  beforeAll(async () => {
    await save("Base", under(40));
    await save("Base", under(30));
    await call("POST", "/tags", { key: "band", definition: bandOf(rule(named("Base"))) });
    await finish(
      call("POST", "/formula-tags", { key: "twice", definition: { expression: "age * 2" } }),
    );
    await finish(uploadList("Listed", ["u1", "u2", "u3", "u5", "u41"]));
    await finish(uploadList("Fixed", ["u1"]));
    await save("Top", under(5));
    await save(
      "Top",
      allOf(
        { type: "has", tag: "band" },
        { type: "range", tag: "twice", gte: 4 },
        { type: "tag", tag: "city", in: ["Oslo"] },
        named("Listed"),
      ),
    );
    await lock("Top");
    await lock("Fixed");
  });

  test.each([
    ["a save", () => save("top", under(1))],
    ["a restore", () => call("POST", "/audiences/Top/versions/1/restore")],
    ["a new name", () => call("PATCH", "/audiences/Top", { name: "Renamed" })],
    ["archiving", () => call("PATCH", "/audiences/Top", { archived: true })],
    ["deleting", () => call("DELETE", "/audiences/Top")],
    ["new members", () => uploadList("Fixed", ["u2"], "replace")],
    ["more members", () => uploadList("Fixed", ["u2"], "append")],
  ])("refuses %s", async (_, change) => {
    expect(await change()).toMatchObject({
      status: 409,
      code: "audience.locked",
      detail: expect.stringContaining("An admin can unlock"),
    });
  });

  const confirm = true;
  test.each([
    ["a rule", () => save("Base", under(2))],
    ["a rule, by a restore", () => call("POST", "/audiences/Base/versions/1/restore")],
    ["a list", () => uploadList("Listed", ["u7"], "append")],
    [
      "a derived tag",
      () => call("PUT", "/tags/band/definition", { definition: bandOf(under(2)), confirm }),
    ],
    [
      "a formula",
      () => call("PATCH", "/formula-tags/twice", { definition: { expression: "age" }, confirm }),
    ],
    [
      "merged values",
      () =>
        call("PATCH", "/tags/city/values", {
          merge: [{ into: "Oslo", values: ["Lyon"] }],
          confirm,
        }),
    ],
  ])("refuses a change to %s that it is built on", async (_, change) => {
    expect(await change()).toMatchObject({
      code: "audience.lockedDependant",
      detail: expect.stringContaining("“Top”"),
    });
  });

  test("allows labels, copies, new names of its inputs and new data", async () => {
    expect(await call("PATCH", "/audiences/Top", { addLabels: ["Q4"] })).toMatchObject({
      labels: ["Q4"],
    });
    await call("POST", "/audiences/Top/duplicate", { name: "Copy" });
    expect(await save("Copy", under(7))).toMatchObject({ version: 2, count: 7 });
    for (const name of ["Base", "Listed"]) {
      expect(await call("PATCH", `/audiences/${name}`, { name: `${name} 2` })).toMatchObject({
        usedByLocked: [{ name: "Top" }],
      });
    }
    // u3 and u5 are in it, and u2 joins by moving.
    await importCsv(server.stores, "id,city\nu2,Oslo");
    expect(await call("GET", "/audiences/Top")).toMatchObject({ version: 2, count: 3 });
  });

  test("is not named to someone who may not see it", async () => {
    await call("PATCH", "/tags/city", { restricted: true });
    const key = await server.keyWith(ROLE_SCOPES.marketer);
    const refusal = await call("PUT", "/audiences/Base 2", { rule: under(2) }, { key });
    expect(refusal.code).toBe("audience.hiddenLockedDependant");
    expect(JSON.stringify(refusal)).not.toContain("Top");
    expect((await call("GET", "/audiences/Base 2", undefined, { key })).usedByLocked).toEqual([]);
  });
});

test("a locked place keeps its priority group's order, and the group itself", async () => {
  await save("A", under(10));
  await save("B", under(20));
  const group = { name: "Week", places: placesOf("A", "B") };
  await call("POST", "/priority-groups", group);
  await lock("Week · B");
  const update = (places) => call("PUT", "/priority-groups/Week", { ...group, places });

  expect((await update(placesOf("B", "A"))).code).toBe("audience.locked");
  expect((await update([{ audience: "A", cap: 3 }, ...placesOf("B")])).code).toBe(
    "audience.lockedDependant",
  );
  expect((await save("A", under(5))).code).toBe("audience.lockedDependant");
  expect((await call("DELETE", "/priority-groups/Week")).code).toBe("audience.locked");
  expect((await update(placesOf("A", "B", "Mine"))).places).toHaveLength(3);
});

test("a locked arm still grows", async () => {
  await save("Sent", under(10));
  const arms = ["one", "two"].map((name) => ({ name, percent: 50 }));
  await finish(
    call("POST", "/deliveries", { name: "Split", audience: "Sent", arms, outputs: [{}] }),
  );
  const ids = (await call("GET", "/deliveries/Split")).arms.map(({ audienceId }) => audienceId);
  for (const id of ids) expect((await lock(id)).lock).toMatchObject({ by: expect.any(String) });
  await save("Sent", under(15));
  await finish(call("POST", "/deliveries/Split/runs"));
  const [one, two] = await Promise.all(ids.map((id) => call("GET", `/audiences/${id}`)));
  expect(one.count + two.count).toBe(15);
});
