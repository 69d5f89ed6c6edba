import { hash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { IMPORT_LIMITS } from "#shared/imports";
import { linesOf, packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { readEverything } from "#testing/traces";

const USERS = `id,plan,consent,email,phone
ann-1,paid,yes,ann@example.com,+8613800138000
bob-2,paid,yes,bob@example.com|family@example.com,
cat-3,free,yes,Family@example.com,
dan-4,paid,no,dan@example.com,+8613900139000
eve-5,paid,yes,,
fay-6,paid,yes,fay@example.com,
`;
const OPTIONS = {
  identifiers: ["email", "phone"].map((type) => ({ type, column: type })),
  multi: ["email"],
};
const ruleOf = (root) => ({ version: 1, root });
const PAID = ruleOf({ type: "tag", tag: "plan", in: ["paid"] });
let server;
let api;

const finish = async (starting) => resultOf(server.stores, await starting);
const suppress = (request) => finish(api.privacy.suppress.mutate(request));
const count = async (root) => (await api.estimates.count.query({ rule: ruleOf(root) })).count;
const pull = async ({ url }) => linesOf(await (await fetch(url)).text()).sort();

async function build(request) {
  const built = await packageLines(server.stores, { audience: "Paid", ...request });
  return { ...built, lines: built.lines.sort() };
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 2 });
  api = server.trpc;
  await importCsv(server.stores, USERS, OPTIONS);
  await api.audiences.save.mutate({ name: "Paid", rule: PAID });
});
afterAll(() => server.close());

describe("the suppression list", () => {
  test("keeps a user out by any of their IDs, raw or hashed, and withholds what they share", async () => {
    await suppress({ ids: ["cat-3", "nobody yet"] });
    await suppress({ ids: ["138 0013 8000"], idType: "phone", country: "CN" });
    const last = await suppress({ ids: [hash("md5", "fay@example.com")], idType: "email" });
    expect(last.suppressed).toBe(3);

    const { lines, figures } = await build({ idType: "email" });
    expect(lines).toEqual(["bob@example.com", "dan@example.com"]);
    expect(figures).toMatchObject({
      members: 5,
      suppressed: 2,
      withoutId: 1,
      withheld: 1,
      lines: 2,
    });
    expect((await build()).lines).toEqual(["bob-2", "dan-4", "eve-5"]);
  });

  test("catches a user who is imported later, and one who has a listed ID only as a digest", async () => {
    await suppress({ ids: ["Gus@example.com"], idType: "email" });
    await importCsv(
      server.stores,
      `id,plan,digest\nnobody yet,paid,\ngus-7,paid,${hash("sha256", "gus@example.com")}`,
      { identifiers: [{ type: "email:sha256", column: "digest" }] },
    );
    expect((await build()).lines).toEqual(["bob-2", "dan-4", "eve-5"]);
    const hashed = await build({ idType: "email", hash: "sha256" });
    expect(hashed.lines).toEqual(
      ["bob@example.com", "dan@example.com"].map((email) => hash("sha256", email)).sort(),
    );
  });

  test("lets go of an ID that is taken off, in whatever spelling", async () => {
    await suppress({ action: "remove", ids: ["+86 138 0013 8000"], idType: "phone" });
    await suppress({ action: "remove", ids: ["FAY@example.com"], idType: "email" });
    await suppress({ action: "remove", ids: ["cat-3"] });
    expect((await build()).lines).toEqual(["ann-1", "bob-2", "dan-4", "eve-5", "fay-6"]);
  });
});

test("a preset's consent rule binds that preset alone, and its tag cannot be deleted", async () => {
  const rule = ruleOf({ type: "tag", tag: "consent", in: [true] });
  await api.presets.setConsent.mutate({ key: "meta", rule });
  const meta = await build({ preset: "meta", idType: "phone" });
  expect(meta.lines).toEqual([hash("sha256", "8613800138000"), "phone"].sort());
  expect(meta.figures).toMatchObject({ members: 7, suppressed: 3, withoutConsent: 1 });
  expect((await build({ preset: "google", idType: "phone" })).figures.lines).toBe(2);
  expect((await server.rest("DELETE", "/tags/consent")).status).toBe(409);
});

test("a user's export has their tags, identifiers, audiences and packages", async () => {
  const held = await api.privacy.exportUser.query({ id: "dan-4" });
  expect(held).toMatchObject({ id: "dan-4", suppressed: false, audiences: [{ name: "Paid" }] });
  expect(JSON.stringify(held)).toMatch(/dan@example\.com.*\+8613900139000/);
  expect(held.packages.map(({ preset }) => preset)).toEqual([...Array(5).fill("text"), "google"]);
  expect((await api.privacy.exportUser.query({ id: "gus-7" })).suppressed).toBe(true);
});

describe("an erasure", () => {
  const LEFT = ["bob-2", "eve-5", "fay-6"];
  let fixed;
  let latest;
  let unlinked;
  let result;

  beforeAll(async () => {
    fixed = await api.links.toPackage.mutate({ id: (await build()).id });
    unlinked = await build({ idType: "email" });
    const { snapshotId } = await finish(api.snapshots.take.mutate({ audience: "Paid" }));
    await finish(api.snapshots.save.mutate({ id: snapshotId, name: "Frozen" }));
    const arms = [{ name: "All", percent: 100 }];
    await finish(
      api.deliveries.create.mutate({ name: "Feed", audience: "Paid", arms, outputs: [{}] }),
    );
    const { outputs } = await api.deliveries.get.query({ id: "Feed" });
    latest = await api.links.toLatest.mutate({ id: outputs[0].id });
    await pull(latest);
    await api.users.get.query({ id: "ann-1" });
    await api.memberships.list.query({ id: "ann-1" });
  });

  test("makes links answer 503 until their files are rebuilt", async () => {
    const { files } = server.stores;
    const write = files.write.bind(files);
    const statuses = [];
    const spy = vi.spyOn(files, "write").mockImplementation(async (key, content) => {
      if (key.startsWith("packages/") && statuses.length === 0) {
        for (const { url } of [fixed, latest]) statuses.push((await fetch(url)).status);
      }
      return write(key, content);
    });
    result = await finish(api.privacy.erase.mutate({ ids: ["ann-1", "dan-4", "zed-9", "ann-1"] }));
    spy.mockRestore();

    expect(statuses).toEqual([503, 503]);
    expect(result).toMatchObject({ entries: 3, erased: 2, rebuilt: 2 });
    const changes = await (await fetch(latest.changesUrl)).json();
    expect(await pull(changes.remove.files[0])).toEqual(["ann-1", "dan-4"]);
    expect([await pull(fixed), await pull(latest)]).toEqual([LEFT, LEFT]);
    expect((await server.rest("GET", `/packages/${unlinked.id}/file`)).ok).toBe(false);
  });

  test("takes the users out of counts, snapshots, arms and look-ups", async () => {
    for (const audience of ["Paid", "Frozen", "Feed · All"]) {
      expect(await count({ type: "audience", audience })).toBe(5);
    }
    expect(await count({ type: "not", child: PAID.root })).toBe(1);
    expect((await api.tags.values.query({ key: "plan" })).values).toMatchObject([
      { value: "paid", count: 5 },
      { value: "free", count: 1 },
    ]);
    const { snapshots } = await api.snapshots.list.query({ audience: "Paid" });
    expect(snapshots[0].members).toBe(5);
    expect((await server.rest("GET", "/users/ann-1")).status).toBe(404);
    expect((await api.users.search.query({ text: "dan@example.com" })).users).toEqual([]);
    for (const query of [{ id: "ann-1" }, { id: "ann@example.com", type: "email" }]) {
      expect(await api.memberships.list.query(query)).toMatchObject({ users: 0, audiences: [] });
    }
  });

  test("leaves no trace in the engine, the database or the kept files once it is purged", async () => {
    await finish({ jobId: result.purgeJobId });
    expect((await api.privacy.erasures.query({})).erasures).toMatchObject([{ purged: true }]);
    await collect(server.stores, new Date(Date.now() + 8 * 86_400_000));

    const everything = await readEverything(server.stores);
    expect(everything).toContain("bob@example.com");
    expect(everything.match(/ann-1|dan-4|zed-9|ann@example|13900139000/g)).toBeNull();
  });

  test("keeps a re-import from bringing them back", async () => {
    const imported = await importCsv(server.stores, `${USERS}zed-9,paid,yes,,\n`, OPTIONS);
    expect(imported).toMatchObject({ users: 4, newUsers: 0 });
    expect((await build()).lines).toEqual(LEFT);
  });

  test("does so for a file with as many columns as are allowed", async () => {
    const skip = Array.from({ length: IMPORT_LIMITS.columns - 2 }, (_, index) => `c${index}`);
    const rows = ["ann-1", "bob-2", "zed-9"].map((id) => [id, '="007"', ...skip]);
    const imported = await importCsv(server.stores, [["id", "form", ...skip], ...rows].join("\n"), {
      skip,
    });
    expect(imported).toMatchObject({ users: 1, newUsers: 0 });
  });
});

test("an erasure rebuilds only the packages that hold its own users", async () => {
  for (const id of ["never a user", "cat-3"]) {
    expect(await finish(api.privacy.erase.mutate({ ids: [id] }))).toMatchObject({ rebuilt: 0 });
  }
});

describe("an identifier", () => {
  const md5 = (text) => hash("md5", text);
  const uuid = (digit) => `${digit}F1999CD-7177-4937-A474-74937A102630`;
  const bare = (text) => text.replaceAll("-", "");

  /** Imports users as `[id, type, identifier]`, and saves them as an audience. */
  async function group(name, users) {
    const types = [...new Set(users.map(([, type]) => type))];
    const rows = users.map(([id, type, text]) => [
      id,
      name,
      ...types.map((each) => (each === type ? text : "")),
    ]);
    await importCsv(server.stores, [["id", "group", ...types], ...rows].join("\n"), {
      identifiers: types.map((type) => ({ type, column: type })),
      country: "cn",
    });
    await api.audiences.save.mutate({
      name,
      rule: ruleOf({ type: "tag", tag: "group", in: [name] }),
    });
  }

  test("is suppressed and looked up in whichever spelling a platform hashes", async () => {
    const cases = [
      ["s1", "phone:md5", md5("13500135000"), "13500135000"],
      ["s2", "idfa", bare(uuid(1)), uuid(1)],
      ["s3", "phone", "8613700137000", md5("13700137000")],
      ["s4", "idfa", uuid(2), md5(uuid(2).toLowerCase())],
      ["s5", "phone", "13600136000", hash("sha256", "8613600136000")],
      ["s6", "idfa:md5", md5(uuid(3).toLowerCase()), bare(uuid(3))],
      ["s7", "email", "John.Doe+x@Gmail.com", "johndoe@gmail.com"],
    ];
    // This American number has the digits of a Chinese mobile.
    const others = [
      ["t1", "phone", "+13805551212"],
      ["t2", "email", "john.doe@example.com"],
    ];
    await group("spelt", [...cases, ...others]);
    await suppress({ ids: ["13805551212"], idType: "phone", country: "CN" });
    expect((await build({ audience: "spelt" })).lines).toContain("t1");
    await suppress({ action: "remove", ids: ["13805551212"], idType: "phone", country: "CN" });
    await api.workspace.update.mutate({ defaultCountry: "CN" });
    for (const [id, type, , listed] of cases) {
      const idType = type.split(":")[0];
      await suppress({ ids: [listed], idType });
      const { users } = await api.memberships.list.query({ type: idType, id: listed });
      expect([id, users]).toEqual([id, id === "s7" ? 0 : 1]);
    }
    expect((await build({ audience: "spelt" })).lines).toEqual(["t1", "t2"]);
  });

  test("is withheld if a suppressed user has it in another spelling, and its holder was not exposed", async () => {
    await group("twins", [
      ["w1", "phone", "13100131000"],
      ["w2", "phone:md5", md5("13100131000")],
      ["w3", "phone", "13200132000"],
    ]);
    await suppress({ ids: ["w2"] });
    const request = { audience: "twins", preset: "meta", idType: "phone" };
    await api.presets.setConsent.mutate({ key: "meta", rule: null });
    const { id, lines } = await build(request);
    expect(lines).toEqual([hash("sha256", "8613200132000"), "phone"].sort());
    const packagesOf = async (user) =>
      (await api.privacy.exportUser.query({ id: user })).packages.map((held) => held.id);
    expect([await packagesOf("w1"), await packagesOf("w3")]).toEqual([[], [id]]);

    await suppress({ action: "remove", ids: ["w2"] });
    await finish(api.packages.rebuild.mutate({ id }));
    expect([await packagesOf("w1"), await packagesOf("w3")]).toEqual([[id], [id]]);
  });

  test("of a user without consent is withheld from that preset, as a Gmail mailbox and after an erasure", async () => {
    await group("mailbox", [
      ["g1", "email", "jane.roe@gmail.com"],
      ["g2", "email", "janeroe+ads@gmail.com"],
    ]);
    await importCsv(server.stores, "id,consent\ng1,no\ng2,yes");
    const rule = ruleOf({ type: "tag", tag: "consent", in: [true] });
    await api.presets.setConsent.mutate({ key: "tiktok", rule });
    const figuresOf = async (preset) =>
      (await build({ audience: "mailbox", preset, idType: "email" })).figures;
    expect(await figuresOf("tiktok")).toMatchObject({ withheld: 1, lines: 0 });
    await finish(api.privacy.erase.mutate({ ids: ["g1"] }));
    expect(await figuresOf("tiktok")).toMatchObject({ withheld: 1, lines: 0 });
    expect(await figuresOf("meta")).toMatchObject({ withheld: 0, lines: 1 });
  });

  test("stays withheld when the suppressed user who shared it is erased, until it is taken off the list", async () => {
    await group("sharers", [
      ["e1", "email", "own@x.com"],
      ["e2", "email", "shared@x.com"],
      ["e3", "email", "Shared@x.com"],
      ["e4", "email", "alone@x.com"],
    ]);
    await suppress({ ids: ["e2", "e4"] });
    const request = { audience: "sharers", idType: "email" };
    const link = await api.links.toPackage.mutate({ id: (await build(request)).id });
    await finish(api.privacy.erase.mutate({ ids: ["e2", "e4"] }));
    expect(await pull(link)).toEqual(["own@x.com"]);
    const kept = () =>
      server.stores.warehouse.home.rows(
        sql`SELECT DISTINCT lower(hex(digest)) AS text FROM withheld_ids WHERE reason = 'list' ORDER BY length(digest)`,
      );
    expect(await kept()).toEqual(
      ["md5", "sha256"].map((name) => ({ text: hash(name, "shared@x.com") })),
    );

    await suppress({ action: "remove", ids: ["shared@x.com"], idType: "email" });
    expect((await build(request)).lines).toEqual(["Shared@x.com", "own@x.com"]);
    const { purgeJobId } = await finish(api.privacy.erase.mutate({ ids: ["e3"] }));
    await finish({ jobId: purgeJobId });
    expect(await kept()).toEqual([]);
  });
});

test("all of it needs the privacy scope", async () => {
  const key = await server.keyWith(["packages:write", "users:read", "workspace:write"]);
  for (const [method, path, body] of [
    ["POST", "/erasures", { ids: ["bob-2"] }],
    ["POST", "/suppressions", { ids: ["bob-2"] }],
    ["PUT", "/presets/meta/consent", { rule: null }],
    ["GET", "/users/bob-2/export"],
  ]) {
    expect((await server.rest(method, path, body, { key })).status).toBe(403);
  }
});
