// What goes on working under the IDs of a merged user's parts, and what each has again after an undo.
import { afterAll, expect, test } from "vitest";
import { recomputeAfterUndo } from "#insight/metrics/tasks";
import { carefully } from "#testing/careful";
import { importsOf } from "#testing/imports";
import { EMAIL, is, mergesOf } from "#testing/merges";
import { track } from "#testing/properties/event-workspace";
import { columns, startWithWarehouse } from "#testing/query-sources";
import { advanceWhenFree } from "#testing/scheduler";
import { importEventsCsv, importWithoutJob } from "#testing/stores";

const { server, origin, close, create, load: loadSource } = await startWithWarehouse();
const { stores, trpc: api } = server;
const { finish, load, merge, undo, valuesOf, count, save } = mergesOf(server);
const { call, upload, tryImport } = importsOf(() => server);
afterAll(close);

const did = (event: string, gte: number) => count({ type: "event", event, gte, lte: gte });

test("a source that changes or deletes one part's row changes only what that row gave", async () => {
  await origin.run(
    "CREATE TABLE members (id String, level String, likes Array(String), email String) ORDER BY id",
    "INSERT INTO members VALUES ('s1', '', ['golf'], 's1@shop.example'), ('s2', 'gold', ['polo'], 's2@shop.example')",
  );
  const mapping = { type: "users", id: "id", tags: columns("level", "likes"), ...EMAIL };
  await create("Members", "SELECT * FROM members", mapping);
  await loadSource("Members");
  await merge("s2>s1");
  expect(await valuesOf("s2")).toEqual({
    level: "gold",
    likes: "golf,polo",
    email: "s1@shop.example,s2@shop.example",
  });

  await origin.run(
    "ALTER TABLE members UPDATE level = 'iron', likes = ['judo'] WHERE id = 's2' SETTINGS mutations_sync = 1",
  );
  expect(await loadSource("Members")).toMatchObject({ newUsers: 0 });
  expect(await valuesOf("s1")).toMatchObject({ level: "iron", likes: "golf,judo" });
  await origin.run("DELETE FROM members WHERE id = 's2'");
  await loadSource("Members");
  expect(await valuesOf("s1")).toEqual({ likes: "golf", email: "s1@shop.example" });
  expect(await count({ type: "all" })).toBe(1);
});

test("a source's events and a file's count once for the person, and go when their origin does", async () => {
  await origin.run(
    "CREATE TABLE orders (id String, at DateTime) ORDER BY id",
    "INSERT INTO orders VALUES ('e1', '2024-01-01 10:00:00'), ('e2', '2024-01-02 10:00:00')",
  );
  await create("Orders", "SELECT * FROM orders", {
    type: "events",
    id: "id",
    time: "at",
    eventName: "order",
  });
  await loadSource("Orders");
  const visits =
    "id,event,time\ne1,visit,2024-01-01T09:00:00Z\ne2,visit,2024-01-01T09:00:00Z\ne2,visit,2024-03-01";
  await importEventsCsv(stores, visits);
  const definition = { event: "order", aggregate: "count" };
  await finish(api.behaviours.create.mutate({ key: "orders", name: "Orders", definition }));
  const merged = await merge("e2>e1");
  expect([await did("order", 2), await did("visit", 3), await count(is("orders", 2))]).toEqual([
    1, 1, 1,
  ]);
  const steps = [{ event: "order" }, { event: "visit" }, { event: "visit" }];
  const { series } = await api.analyses.funnel.query({
    steps: steps.slice(0, 2),
    within: "90d",
    from: "2024-01-01",
    to: "2024-04-01",
  });
  expect(series[0].steps.map(({ users }) => users)).toEqual([1, 1]);

  expect(await importEventsCsv(stores, visits)).toMatchObject({ events: 0, newUsers: 0 });
  await origin.run("INSERT INTO orders VALUES ('e2', '2024-01-03 10:00:00')");
  await loadSource("Orders");
  expect(await did("order", 3)).toBe(1);
  await origin.run("DELETE FROM orders WHERE at = '2024-01-02 10:00:00'");
  await loadSource("Orders");
  expect(await did("order", 2)).toBe(1);
  const { imports } = await api.events.imports.query({});
  await api.events.removeImport.mutate({ id: imports.find(({ events }) => events === 3).id });
  expect((await api.events.ofUser.query({ id: "e2" })).events).toHaveLength(2);

  await undo(merged);
  expect([await did("order", 1), await count(is("orders", 1))]).toEqual([2, 2]);
});

test("look-ups, lists and features answer for the person under any ID", async () => {
  await load(["id,email,town", "k1,k1@shop.example,", "k2,k2@shop.example,Oslo"], EMAIL);
  await importEventsCsv(stores, "id,event,time\nk1,call,2024-01-01\nk2,call,2024-01-02");
  await save("Oslo", is("town", "Oslo"));
  const merged = await merge("k2>k1");
  await importEventsCsv(stores, "id,event,time\nj1,call,2024-01-01\nj2,call,2024-01-02");
  await merge("j2>j1");
  for (const query of ["id=k1", "id=k2", "type=email&id=k1@shop.example"])
    expect(await call("GET", `/memberships/Oslo?${query}`)).toMatchObject({
      member: true,
      users: 1,
    });
  expect(
    (await call("POST", "/memberships", { ids: Array(200).fill("k2") })).results[199].audiences,
  ).toHaveLength(1);
  for (const text of ["k2", "k2@shop.example"])
    expect((await api.users.search.query({ text })).users).toMatchObject([{ id: "k1" }]);
  expect(await tryImport("id,town\nk2,Rome")).toMatchObject({ newUsers: 0 });

  const query = "SELECT user, count() AS calls FROM events GROUP BY user";
  await finish(
    call("POST", "/served-metrics", {
      name: "Calls",
      query,
      key: "user",
      perUser: true,
      events: ["call"],
      cron: null,
    }),
  );
  expect((await call("POST", "/served-metrics/Calls/users", { ids: ["k2"] })).rows).toMatchObject([
    { values: { calls: 2 } },
  ]);

  await finish(
    api.lists.import.mutate({
      uploadId: await upload("k2@shop.example"),
      name: "Listed",
      idType: "email",
    }),
  );
  const isListed = async (id) => (await call("GET", `/memberships/Listed?id=${id}`)).member;
  expect(await isListed("k1")).toBe(true);
  await undo(merged);
  expect([await isListed("k1"), await isListed("k2")]).toEqual([false, true]);

  const { rows } = await call("POST", "/served-metrics/Calls/users", { ids: ["k1", "k2", "j2"] });
  expect(rows).toMatchObject([null, null, { values: { calls: 2 } }]);
  expect((await api.privacy.exportUser.query({ id: "k1" })).features).toEqual([]);
  await recomputeAfterUndo(stores);
  const { jobId } = await stores.db.metric.findFirstOrThrow();
  await finish({ jobId });
  expect((await call("POST", "/served-metrics/Calls/users", { ids: ["k2"] })).rows).toMatchObject([
    { values: { calls: 1 } },
  ]);
  await recomputeAfterUndo(stores);
  expect(await stores.db.metric.findFirstOrThrow()).toMatchObject({ jobId });
});

test("a row that is matched by identifier finds one user where two parts have it, and goes to the first that does", async () => {
  const rows = ["m1,both@shop.example", "m2,both@shop.example|own@shop.example"];
  await load(["id,email", ...rows], { ...EMAIL, multi: ["email"], multiSeparator: "|" });
  const match = { id: "mail", match: { type: "email" } };
  expect(
    await load(["mail,left", "both@shop.example,1", "k1@shop.example,1"], match),
  ).toMatchObject({ ambiguous: 1 });
  const merged = await merge("m1>m2");
  expect(await load(["mail,left", "both@shop.example,2"], match)).toMatchObject({
    matched: 1,
    ambiguous: 0,
  });
  await undo(merged);
  const again = await merge("m2>m1");
  await load(["mail,right", "own@shop.example,3"], match);
  await undo(again);
  expect(await valuesOf("m2")).toMatchObject({ left: "2", right: "3" });
  expect(Object.keys(await valuesOf("m1"))).toEqual(["orders", "email"]);
});

test("a long file, added identifiers, a rejected row and a change of kind keep each part's values its own", async () => {
  const long = { long: { tag: "k", value: "v", dimensions: ["season"] } };
  await load(
    ["id,k,season,v", "d1,sport,summer,golf", "d2,sport,summer,polo", "d2,sport,winter,ski"],
    long,
  );
  await load(["id,size,email", "d1,,d1@shop.example", "d2,7,d2@shop.example"], EMAIL);
  const merged = await merge("d2>d1");
  expect(await valuesOf("d1")).toMatchObject({ sport: "summer golf,winter ski", size: "7" });

  await load(["id,k,season,v", "d1,sport,spring,judo"], long);
  await load(["id,email", "d1,new@shop.example"], { ...EMAIL, addIdentifiers: true });
  await load(["id,size", "d1,", "d2,tall", "k1,3"], {
    replace: true,
    kinds: [{ column: "size", kind: "number" }],
  });
  await finish(api.tags.retype.mutate({ key: "size", kind: "choice" }));
  expect(await count(is("size", "7"))).toBe(1);
  await load(["id,fresh", "d2,yes please"]);
  await undo(merged);
  expect(await valuesOf("d1")).toEqual({
    sport: "spring judo,summer golf",
    email: "d1@shop.example,new@shop.example",
    orders: "0",
  });
  expect(await valuesOf("d2")).toEqual({
    sport: "summer polo,winter ski",
    size: "7",
    fresh: "yes please",
    email: "d2@shop.example",
    orders: "0",
  });
});

test("a tag that takes the newest does so for users who are merged already, and one that gains values has them all", async () => {
  await load(["id,mood,pet", "n1,calm,cat", "n2,keen,dog"]);
  await merge("n2>n1");
  await api.tags.update.mutate({ key: "mood", whenMerged: "newest" });
  for (const jobId of await advanceWhenFree(stores)) await finish({ jobId });
  expect(await valuesOf("n1")).toMatchObject({ mood: "keen", pet: "cat" });
  await carefully(stores, () => load(["id,mood", "n1,glad", "n2,keen"]));
  await track(stores, [{ type: "identify", userId: "k1", traits: { pet: ["eel", "owl"] } }]);
  expect(await valuesOf("n1")).toMatchObject({ mood: "glad", pet: "cat,dog" });
});

test("a rollback restores the parts' own values, and waits for later merges to be undone", async () => {
  await load(["id,rank,email", "r1,,r1@shop.example", "r2,low,r2@shop.example"], EMAIL);
  const earlier = await merge("r2>r1");
  const users = await count({ type: "all" });
  const { jobId } = await load(["id,rank", "r2,high", "r3,high"]);
  const later = await merge("r3>r1");
  await expect(api.imports.rollBack.mutate({ jobId })).rejects.toThrow("Undo it");
  await undo(later);
  expect(await finish(api.imports.rollBack.mutate({ jobId }))).toMatchObject({ removedUsers: 1 });
  expect([await count({ type: "all" }), (await valuesOf("r1")).rank]).toEqual([users, "low"]);

  const last = await load(["id,rank", "r1,top"]);
  await undo(earlier);
  expect((await valuesOf("r2")).rank).toBe("low");
  await expect(api.imports.rollBack.mutate({ jobId: last.jobId })).rejects.toThrow(
    "cannot be rolled back",
  );
});

test("a load that a merge overtakes is published for the person", async () => {
  await load(["id,lane", "o1,", "o2,slow"]);
  let merged: { id: string };
  await carefully(stores, () =>
    importWithoutJob(stores, "id,lane\no2,fast", async () => {
      merged ??= { id: "" };
      if (merged.id === "") merged = await merge("o2>o1");
    }),
  );
  expect(await valuesOf("o1")).toMatchObject({ lane: "fast" });
  expect(await count({ type: "has", tag: "lane" })).toBe(1);
});

test("a past day has no user who has been absorbed since, until the merge is undone", async () => {
  const inZone = (timeZone: string) => api.workspace.update.mutate({ timeZone });
  await load(["id,grade", "h1,A", "h2,A"]);
  await inZone("Etc/GMT+12");
  await call("PUT", "/tags/grade/history", { days: 30 });
  await inZone("Pacific/Kiritimati");
  const merged = await merge("h2>h1");
  const then = { ...is("grade", "A"), asOf: (await call("GET", "/tags/grade")).history.from };
  expect(await count(then)).toBe(1);
  await undo(merged);
  expect(await count(then)).toBe(2);
});
