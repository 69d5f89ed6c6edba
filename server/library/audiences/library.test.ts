import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { changeCatalog } from "#kernel/catalog/change";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";
import { recountAudiences, thinSizes } from "./sizes";

const rule = (root) => ({ version: 1, root });
const under = (age) => rule({ type: "range", tag: "age", lt: age });
const usersCsv = (from, to) =>
  ["id,age", ...Array.from({ length: to - from }, (_, n) => `${from + n},${(from + n) % 50}`)].join(
    "\n",
  );

let server;
const call = async (...request) => (await server.rest(...request)).json();
const save = (name, content) => call("POST", "/audiences", { name, rule: content });
const names = async (query) =>
  (await call("GET", `/audiences?${query}`)).audiences.map(({ name }) => name);
const sizes = async (name) =>
  (await call("GET", `/audiences/${name}/sizes`)).points.map(({ count }) => count);

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  await importCsv(server.stores, usersCsv(0, 50));
});
afterAll(() => server.close());

test("of two edits of one version, one is saved and the other gets a conflict", async () => {
  const { id } = await save("Young", under(10));
  const responses = await Promise.all(
    [20, 30].map((age) =>
      server.rest("PUT", `/audiences/${id}`, { rule: under(age), expectedVersion: 1 }),
    ),
  );
  expect(responses.map(({ status }) => status).sort()).toEqual([200, 409]);
  const winner = responses[0].ok ? 20 : 30;
  expect(await call("GET", "/audiences/young")).toMatchObject({ version: 2, count: winner });
  const stale = { description: "Late", expectedVersion: 1 };
  expect(await call("PATCH", "/audiences/Young", stale)).toMatchObject({
    code: "audience.conflict",
  });
});

test("restoring adds a version, and refuses one that would close a cycle", async () => {
  const restore = (name, version) => call("POST", `/audiences/${name}/versions/${version}/restore`);
  expect(await restore("Young", 1)).toMatchObject({ version: 3, count: 10 });
  const { versions } = await call("GET", "/audiences/Young/versions?limit=2");
  expect(versions).toMatchObject([{ version: 3, restoredFrom: 1 }, { version: 2 }]);
  expect((await restore("Young", 9)).code).toBe("audience.noVersion");

  await save("Inner", rule({ type: "audience", audience: "Young" }));
  await save("Inner", under(5));
  await call("PUT", "/audiences/Young", { rule: rule({ type: "audience", audience: "Inner" }) });
  expect((await restore("Inner", 1)).code).toBe("rule.cycle");
  expect(await call("GET", "/audiences/Inner")).toMatchObject({
    uses: { tags: [{ key: "age" }], audiences: [] },
    usedBy: [{ name: "Young" }],
  });
});

test("labels, owners, copies and the archive", async () => {
  await server.stores.db.account.create({
    data: { id: "o", name: "Owner", email: "o@example.com" },
  });
  await Promise.all([
    call("PATCH", "/audiences/Inner", { addLabels: ["Spring"] }),
    call("PATCH", "/audiences/Inner", { addLabels: ["春季", "Spring"], ownerId: "o" }),
  ]);
  expect((await call("PATCH", "/audiences/Inner", { ownerId: "x" })).code).toBe(
    "audience.unknownOwner",
  );
  await call("POST", "/audiences/Inner/duplicate", { name: "Copy" });
  expect((await call("POST", "/audiences/Inner/duplicate", { name: "copy" })).status).toBe(409);
  expect(await names("label=spring")).toEqual(["Copy", "Inner"]);
  expect(await names("search=春季 inn")).toEqual(["Inner"]);
  expect(await names("owner=o")).toEqual(["Inner"]);

  const archived = await call("PATCH", "/audiences/Inner", {
    archived: true,
    removeLabels: ["SPRING"],
  });
  expect(archived).toMatchObject({ labels: ["春季"], version: 2 });
  expect([await names(""), await names("archived=true")]).toEqual([["Copy", "Young"], ["Inner"]]);
  expect((await call("GET", "/audiences/Young")).count).toBe(5);
  await call("PATCH", "/audiences/Inner", { archived: false });
});

test("size over time follows saves, used audiences and data, past a broken audience", async () => {
  const { stores } = server;
  await importCsv(stores, "id,plan\n1,gold");
  await save("Gold", rule({ type: "has", tag: "plan" }));
  await save("Base", under(7));
  await save("Rest", rule({ type: "not", child: { type: "audience", audience: "Base" } }));
  await recountAudiences(stores);
  expect([await sizes("Base"), await sizes("Rest")]).toEqual([[7], [43]]);

  await save("Base", under(8));
  await recountAudiences(stores);
  await changeCatalog(stores, (transaction) =>
    transaction.tag.updateMany({
      where: { key: "plan" },
      data: { key: "gone", foldedKey: "gone" },
    }),
  );
  await importCsv(stores, usersCsv(50, 100));
  expect(await recountAudiences(stores)).toBe(0);
  await recountAudiences(stores);
  expect(await sizes("Base")).toEqual([7, 8, 16]);
  expect(await sizes("Rest")).toEqual([43, 42, 84]);
  expect(await sizes("Gold")).toEqual([1, null]);

  const measuredAt = new Date("2020-01-01T12:00:00Z");
  await stores.db.audienceSize.updateMany({ data: { measuredAt } });
  await thinSizes(stores.db);
  expect(await sizes("Rest")).toEqual([43, 84]);
});

test("1,000 audiences are recounted in a few statements, and not again while their members stand", async () => {
  const { stores } = server;
  const data = Array.from({ length: 1000 }, (_, n) => {
    const name = `n${n}`;
    return { name, foldedName: name, version: 1, rule: under(n % 50), savedCount: 0, savedBy: "" };
  });
  await changeCatalog(stores, (transaction) => transaction.audience.createMany({ data }));
  const statements = vi.spyOn(stores.warehouse.home, "rows");

  await recountAudiences(stores);
  expect(statements.mock.calls.length).toBeLessThan(70);
  const { audiences } = await call("GET", "/audiences?search=n");
  for (const { name, count } of audiences.filter(({ name }) => /^n\d/.test(name))) {
    expect(count).toBe(2 * (Number(name.slice(1)) % 50));
  }

  await importCsv(stores, "id,colour\n1,red");
  const counting = vi.spyOn(stores.warehouse, "rowsOfEveryShard");
  await recountAudiences(stores);
  // Not even “Rest” is counted, which depends on who everyone is, since nobody is new.
  expect(counting).not.toHaveBeenCalled();
  expect(await sizes("n999")).toEqual([98, 98]);
});
