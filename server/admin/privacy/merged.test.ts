// The stricter privacy wins: what holds for one part of a merged user holds for the person.
import { afterAll, expect, test } from "vitest";
import { collect } from "#main/boot/collect";
import { carefully } from "#testing/careful";
import { importsOf } from "#testing/imports";
import { json, prepareLinks, pull } from "#testing/links";
import { is, mergesOf } from "#testing/merges";
import { emailOf, idsOf } from "#testing/opt-outs";
import { packageLines } from "#testing/packages";
import { track } from "#testing/properties/event-workspace";
import { startTestServer } from "#testing/server";
import { importEventsCsv } from "#testing/stores";
import { readEverything } from "#testing/traces";

const server = await startTestServer({ bucketShift: 4 });
const { stores, trpc: api } = server;
const { finish, load, merge, mergeBy, undo, valuesOf, count, save } = mergesOf(server);
const { group, suppress, linkTo, feedOf, setIdentifiers } = await prepareLinks(server);
afterAll(() => server.close());

const sent = async (audience: string, format = {}) =>
  (await packageLines(stores, { audience, ...format })).lines.sort();
const requireConsent = (root) =>
  api.presets.setConsent.mutate({ key: "text", rule: { version: 1, root } });
const AGREES = is("consent", true);

test("a link and its add and remove files follow a merge, an opt-out and the undo", async () => {
  await group("a", idsOf("a", 4));
  const [fixed, feed] = [await linkTo("a", { idType: "email" }), await feedOf("a")];
  const ofIds = await linkTo("a");
  await pull(feed.url);
  async function runAgain() {
    await finish(api.deliveries.run.mutate({ id: "a" }));
    const { add, remove } = await json(feed.changesUrl);
    const linesOf = async ({ files }) =>
      (await Promise.all(files.map(({ url }) => pull(url)))).flat();
    return { add: await linesOf(add), remove: await linesOf(remove) };
  }
  await suppress(["a3"]);
  const merged = await merge("a1>a0", "a3>a2");
  expect(await pull(fixed.url)).toEqual(["a0", "a1"].map(emailOf));
  expect(await pull(ofIds.url)).toEqual(["a0", "a1"]);
  expect(await api.privacy.check.query({ id: "a3" })).toMatchObject({ users: 1, suppressed: 1 });
  expect(await runAgain()).toEqual({ add: [], remove: ["a1", "a2", "a3"] });

  await suppress([emailOf("a1")], { idType: "email" });
  expect(await pull(fixed.url)).toEqual([]);
  await undo(merged);
  expect(await runAgain()).toEqual({ add: ["a2"], remove: ["a0"] });
  await suppress([emailOf("a1")], { idType: "email", action: "remove" });
  expect(await sent("a")).toEqual(["a0", "a1", "a2"]);
});

test("suppressing the surviving ID holds for an absorbed one after the undo", async () => {
  await group("s", idsOf("s", 3));
  const merged = await merge("s1>s0");
  await suppress(["s0"]);
  await undo(merged);
  expect(await sent("s")).toEqual(["s2"]);
});

test("a refusal in a file counts for the person, and stays with each part against later files", async () => {
  await group("b", idsOf("b", 4));
  await load(["id,consent", "b3,no"]);
  const merged = await merge("b1>b0", "b3>b2");
  await load(["id,consent", "b1,no", "b3,no"]);
  expect(await sent("b")).toEqual([]);
  await undo(merged);
  await load(["id,consent", "b0,yes"], { fileName: "other.csv" });
  expect(await sent("b")).toEqual(["b2"]);
});

test("a rolled-back import's refusal stays the part's own", async () => {
  await group("r", idsOf("r", 2));
  await merge("r1>r0");
  const { jobId } = await load(["id,consent", "r1,no"]);
  await finish(api.imports.rollBack.mutate({ jobId }));
  await load(["id,consent", "r0,yes"]);
  expect(await sent("r")).toEqual([]);
});

test("a page's key withdraws for the person under any ID, and adds no address to one who consents", async () => {
  await group("p", idsOf("p", 2));
  await load(["id,group", "p2,p", "p3,p"]);
  await merge("p2>p0", "p3>p1");
  const identify = (userId, traits) => ({ type: "identify", userId, traits });
  await track(stores, [
    identify("p2", { email: "stranger@example.com" }),
    identify("p3", { consent: false }),
  ]);
  expect(await sent("p", { idType: "email" })).toEqual([emailOf("p0")]);
});

test("a consent rule that is set after the merge sees a part's refusal", async () => {
  await group("c", idsOf("c", 6));
  await load(["id,objects", "c0,never", "c1,mail", "c2,mail", "c3,calls", "c4,never", "c5,never"]);
  await merge("c1>c0", "c3>c2", "c5>c4");
  const not = (child) => ({ type: "not", child });
  await requireConsent(not(is("objects", "mail")));
  expect(await sent("c")).toEqual(["c4"]);
  await requireConsent({
    type: "and",
    children: [not(is("objects", "mail")), not(is("objects", "calls"))],
  });
  expect(await sent("c")).toEqual(["c4"]);
  expect(await valuesOf("c2")).toMatchObject({ objects: "calls,mail" });
});

test("an event that withdraws consent while merged stays with each part", async () => {
  await group("d", idsOf("d", 4));
  await importEventsCsv(stores, "id,event,time\nd3,Unsubscribed,2024-01-01");
  await requireConsent({ type: "not", child: { type: "event", event: "Unsubscribed" } });
  const merged = await merge("d1>d0", "d3>d2");
  const properties = { reply: "d1@home.example" };
  await track(stores, [{ type: "track", event: "Unsubscribed", userId: "d1", properties }]);
  expect(await sent("d")).toEqual([]);
  await undo(merged);
  expect(await sent("d")).toEqual(["d2"]);
  const eventsOf = async (id) => (await api.privacy.exportUser.query({ id })).events;
  expect((await eventsOf("d0")).map((own) => own.properties)).toEqual([{}]);
  expect(await eventsOf("d1")).toMatchObject([{ properties }]);
});

test("events that are equal, or differ only in what consent does not read, still count as several", async () => {
  await group("m", idsOf("m", 3));
  await importEventsCsv(stores, "id,event,time\nm2,Complained,2024-01-01");
  await requireConsent({ type: "not", child: { type: "event", event: "Complained", gte: 3 } });
  const merged = await merge("m1>m0");
  const complaints = [1, 2, 2].map((ticket) => `m1,Complained,2024-01-02,${ticket}`);
  await importEventsCsv(stores, ["id,event,time,ticket", ...complaints].join("\n"));
  await undo(merged);
  expect(await sent("m")).toEqual(["m2"]);
});

test("an entry in a list that a consent rule excludes stays with each part", async () => {
  await group("e", idsOf("e", 4));
  async function object(id: string) {
    const uploadId = await importsOf(() => server).upload(id);
    await finish(api.lists.import.mutate({ uploadId, name: "Objectors", mode: "append" }));
  }
  await object("e3");
  await requireConsent({ type: "not", child: { type: "audience", audience: "Objectors" } });
  const merged = await merge("e1>e0", "e3>e2");
  await object("e1");
  expect(await sent("e")).toEqual([]);
  await undo(merged);
  expect(await sent("e")).toEqual(["e2"]);
  await requireConsent(AGREES);
});

test.each([
  ["k", { type: "tag", tag: "chose", in: ["accept"] }],
  [
    "l",
    {
      type: "event",
      event: "Chose",
      occurrence: "last",
      where: [{ property: "choice", in: ["accept"] }],
    },
  ],
])("and an answer that replaces a consenting one: %s", async (name, consents) => {
  const ids = idsOf(name, 4);
  const answer = (day: number, choice: string, users: string[]) =>
    importEventsCsv(
      stores,
      ["id,event,time,choice", ...users.map((id) => `${id},Chose,2024-01-0${day},${choice}`)].join(
        "\n",
      ),
    );
  await group(name, ids);
  await answer(1, "accept", ids.slice(0, 3));
  const definition = { event: "Chose", aggregate: "latest", property: "choice" };
  if (consents.type === "tag")
    await finish(api.behaviours.create.mutate({ key: "chose", definition, cron: null }));
  await requireConsent(consents);
  const merged = await merge(`${ids[1]}>${ids[0]}`, `${ids[3]}>${ids[2]}`);
  await answer(2, "decline", [ids[1]]);
  await answer(2, "accept", [ids[2]]);
  await undo(merged);
  const allowed = await sent(name);
  await requireConsent(AGREES);
  expect(allowed).toEqual([ids[2]]);
});

test("an address that is withheld for an erased user stays so with the part that has it", async () => {
  await group("w", idsOf("w", 4));
  await setIdentifiers("email", [["w1", emailOf("w2")]]);
  await suppress(["w2"]);
  const merged = await merge("w1>w0");
  async function erase(id: string) {
    const { purgeJobId } = await finish(api.privacy.erase.mutate({ ids: [id] }));
    await finish({ jobId: purgeJobId });
  }
  await erase("w2");
  await undo(merged);
  await erase("w0");
  expect(await sent("w", { idType: "email" })).toEqual([emailOf("w3")]);
});

test("a holdout wins, nobody gets a second arm, and lift counts those in two arms apart", async () => {
  const ids = idsOf("t", 40);
  await group("t", ids);
  const arms = [
    { name: "A", percent: 35 },
    { name: "B", percent: 35 },
    { name: "Held", percent: 30, holdout: true },
  ];
  const outputs = [{ arms: ["A"] }, { arms: ["B"] }];
  await finish(
    api.deliveries.create.mutate({ name: "Trial", audience: "t", arms, seed: "1", outputs }),
  );
  const [a, b, held] = await Promise.all(arms.map(({ name }) => sent(`Trial · ${name}`)));
  const links = await Promise.all(
    (await api.deliveries.get.query({ id: "Trial" })).outputs.map(({ id }) =>
      api.links.toLatest.mutate({ id }),
    ),
  );
  await group("t", ["late"]);
  await merge(`${held[0]}>${a[0]}`, `${a[1]}>${b[0]}`, `${a[2]}>${a[3]}`, `${held[1]}>late`);
  expect(await pull(links[0].url)).toEqual(a.slice(1));
  await finish(api.deliveries.run.mutate({ id: "Trial" }));
  expect(await pull(links[0].url)).toEqual([b[0], ...a.slice(3)].sort());
  expect(await pull(links[1].url)).toEqual(b.slice(1));

  const now = new Date(Date.now()).toISOString();
  await importEventsCsv(
    stores,
    ["id,event,time", ...[a[0], a[2], a[3], "late"].map((id) => `${id},Paid,${now}`)].join("\n"),
  );
  const outcome = { type: "event", event: "Paid", withinDays: 7 };
  expect(await api.lift.measure.query({ delivery: "Trial", outcome })).toMatchObject({
    inSeveralArms: 2,
    treatment: { size: a.length + b.length - 4, converted: 1 },
    control: { size: held.length - 1, converted: 1 },
  });
});

test("an export has every part, and erasing any ID leaves no trace of the person", async () => {
  await carefully(stores, () =>
    load([
      "id,group,consent,secret",
      "ann-1,x,yes,alpha",
      "ann-2,x,yes,beta",
      "cy-3,x,yes,",
      "cy-4,x,yes,",
    ]),
  );
  await setIdentifiers("email", [
    ["ann-1", "ann@home.example"],
    ["ann-2", "Ann@home.example"],
    ["cy-4", "cy@work.example"],
  ]);
  await save("x", is("group", "x"));
  await track(stores, [
    { type: "track", event: "Called", userId: "ann-2", anonymousId: "ann-phone" },
  ]);
  expect(await mergeBy(["email"])).toMatchObject({ merged: 1 });
  const mistake = await merge("cy-4>cy-3");
  const link = await linkTo("x", { idType: "email" });
  await undo(mistake);
  await merge("cy-4>cy-3");
  await finish(api.identity.split.mutate({ id: "cy-4" }));
  await api.identity.markDifferent.mutate({ ids: ["cy-3", "cy-4"] });
  expect(await api.privacy.exportUser.query({ id: "ann-1" })).toMatchObject({
    anonymousIds: ["ann-phone"],
    events: [{ event: "Called" }],
    parts: [
      { id: "ann-1" },
      {
        id: "ann-2",
        tags: expect.arrayContaining([expect.objectContaining({ values: [{ value: "beta" }] })]),
      },
    ],
  });

  const { erased, purgeJobId } = await finish(api.privacy.erase.mutate({ ids: ["ann-2", "cy-4"] }));
  expect([erased, await pull(link.url), await count(is("group", "x"))]).toEqual([2, [], 1]);
  await finish({ jobId: purgeJobId });
  await collect(stores, new Date(Date.now() + 8 * 86_400_000));
  const everything = await readEverything(stores);
  expect(everything).toContain("cy-3");
  expect(everything.match(/.{40}(ann-|ann@|cy-4|cy@work).{20}/gi)).toBeNull();
  expect(await load(["id,group", "ann-1,x", "cy-3,x"])).toMatchObject({ rejected: 1 });
});
