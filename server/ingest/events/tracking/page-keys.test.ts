// A write key that may be in a page: it can withdraw consent, and never give it.
import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sql } from "#platform/warehouse/sql";
import { importsOf } from "#testing/imports";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

let server;
let api;
let writeKey;
let serverKey;

const { count } = importsOf(() => server);
const did = (event, bounds) => ({ type: "event", event, ...bounds });
const is = (tag, ...values) => ({ type: "tag", tag, in: values });
const asRule = (root) => ({ version: 1, root });
const identify = (userId, traits) => ({ type: "identify", userId, traits });
const track = (userId, event, properties) => ({ type: "track", userId, event, properties });

/** The codes of what was discarded. */
async function refusals(key, ...batch) {
  const tally = async () => (await api.events.discards.query({})).reasons;
  const before = await tally();
  const body = JSON.stringify({ writeKey: key, batch });
  expect((await fetch(`${server.url}/v1/batch`, { method: "POST", body })).status).toBe(200);
  return Object.fromEntries(
    (await tally()).flatMap(({ code, count }) => {
      const added = count - (before.find((own) => own.code === code)?.count ?? 0);
      return added > 0 ? [[code, added]] : [];
    }),
  );
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  api = server.trpc;
  writeKey = await server.keyWith(["events:write"]);
  serverKey = await server.keyWith(["events:write", "events:trusted"]);
  const rows = ["p1,yes,no,1,p1@example.com", "p2,no,yes,1,p2@example.com", "p3,yes,no,1,"];
  await importCsv(server.stores, ["id,ads,barred,income,mail", ...rows].join("\n"), {
    identifiers: [{ type: "email", column: "mail" }],
  });
  await api.tags.update.mutate({ key: "income", restricted: true });
  const values = [
    { value: "out", rule: asRule(is("barred", true)) },
    { value: "in", rule: asRule(is("ads", true)) },
  ];
  await api.tags.create.mutate({ key: "standing", definition: { values } });
  await api.audiences.save.mutate({ name: "Agreed", rule: asRule(is("standing", "in")) });
  const answered = (granted) => did("answer", { where: [{ property: "granted", in: [granted] }] });
  await api.presets.setConsent.mutate({
    key: "meta",
    rule: asRule({ type: "audience", audience: "Agreed" }),
  });
  await api.presets.setConsent.mutate({
    key: "google",
    rule: asRule({ type: "except", include: answered(true), exclude: answered(false) }),
  });
});
afterAll(() => server.close());

test("gives no consent, writes no restricted tag, and puts no address under a consent", async () => {
  expect(
    await refusals(
      writeKey,
      identify("p2", { ads: true, barred: null, income: 9, mood: "fine" }),
      identify("p2", { ads: [false, true] }),
      identify("p1", { email: "stranger@example.com" }),
      identify("p2", { email: null }),
      identify("p3", { email: "stranger@example.com" }),
      identify("p1", { ads: true, email: "p1@example.com" }),
      identify("p4", { ads: false, email: "p4@example.com" }),
      track("p2", "Answer", { Granted: "yes" }),
    ),
  ).toEqual({
    "tracking.guardedTrait": 4,
    "tracking.guardedIdentifier": 3,
    "tracking.consentEvent": 1,
  });
  const rules = [is("ads", true), is("barred", true), is("income", 9), is("mood", "fine")];
  expect(await Promise.all([...rules, did("answer")].map(count))).toEqual([2, 1, 0, 1, 0]);
  await api.audiences.save.mutate({ name: "Asked", rule: asRule({ type: "has", tag: "ads" }) });
  const { lines } = await packageLines(server.stores, { audience: "Asked", idType: "email" });
  expect(lines.sort()).toEqual(["p1@example.com", "p2@example.com", "p4@example.com"]);
});

test("withdraws consent for good, and a server's key gives it", async () => {
  expect(
    await refusals(
      writeKey,
      identify("p1", { ads: false }),
      identify("p1", { ads: true }),
      identify("p3", { barred: true }),
      track("p1", "answer", { granted: false }),
    ),
  ).toEqual({ "tracking.guardedTrait": 1 });
  expect(await Promise.all([is("standing", "in"), did("answer")].map(count))).toEqual([0, 1]);

  expect(
    await refusals(
      serverKey,
      identify("p1", { ads: true, income: 9, email: "new@example.com" }),
      track("p2", "answer", { granted: true }),
      { ...track(undefined, "answer", { granted: true }), anonymousId: "visitor" },
    ),
  ).toEqual({ "tracking.anonymousConsent": 1 });
  const rules = [is("standing", "in"), is("income", 9), did("answer")];
  expect(await Promise.all(rules.map(count))).toEqual([1, 1, 2]);
});

test("gives none through a behaviour tag, or by linking an earlier anonymous event", async () => {
  const choose = (userId, choice) => track(userId, "choose", { choice });
  await refusals(
    writeKey,
    { ...choose(undefined, "accept"), anonymousId: "early" },
    choose("p1", "accept"),
  );
  const definition = { event: "choose", aggregate: "latest", property: "choice" };
  await resultOf(server.stores, await api.behaviours.create.mutate({ key: "chose", definition }));
  await api.presets.setConsent.mutate({ key: "tiktok", rule: asRule(is("chose", "accept")) });

  const link = { type: "alias", previousId: "early", userId: "p2" };
  expect(await refusals(writeKey, choose("p2", "Accept"), choose("p1", "decline"), link)).toEqual({
    "tracking.consentEvent": 1,
  });
  expect(await Promise.all([did("choose"), did("choose", { gte: 2 })].map(count))).toEqual([1, 1]);
});

const consenting = async () =>
  (await packageLines(server.stores, { audience: "Agreed", idType: "user" })).lines.sort();
/** How many withdrawals the import says that it kept. */
async function keptBy(csv, options) {
  const { warnings } = await importCsv(server.stores, csv, options);
  return warnings.find(({ code }) => code === "import.withdrawalsKept")?.params.users ?? 0;
}

test("makes a withdrawal that no stale load undoes", async () => {
  const stale = "id,ads,barred\nw1,yes,no\nw2,yes,no\nw3,yes,no\nw4,yes,no";
  await keptBy(stale);
  await refusals(
    writeKey,
    identify("w1", { ads: false }),
    identify("w2", { barred: true }),
    identify("w3", { ads: null }),
  );
  // Neither leaving a user out nor a blank carries their withdrawal. This keeps those of p3 and w2.
  expect(await keptBy("id,ads,barred\nw1,,no\nw4,yes,no", { replace: true })).toBe(2);
  expect(await keptBy(stale)).toBe(3);
  expect(await consenting()).toEqual(["w4"]);

  await refusals(serverKey, identify("w3", { ads: true }));
  expect(await keptBy("id,ads\nw1,no")).toBe(0);
  // A page repeats it at the next visit, which is no new withdrawal.
  await refusals(writeKey, identify("w1", { ads: false }));
  expect(await keptBy(stale)).toBe(1);
  expect(await count(is("standing", "in"))).toBe(3);

  // A file that is rolled back has carried nothing.
  await refusals(writeKey, identify("w1", { ads: false }));
  await keptBy("id,ads\nw1,no");
  const { jobId } = (await api.imports.last.query()).import;
  await resultOf(server.stores, await api.imports.rollBack.mutate({ jobId }));
  expect(await keptBy(stale)).toBe(2);
});

test("withdraws under an anonymous ID, from the link on, and is erased with the user", async () => {
  const anonymously = (anonymousId, traits) => ({ type: "identify", anonymousId, traits });
  expect(
    await refusals(
      writeKey,
      anonymously("v3", { ads: false }),
      anonymously("v4", { ads: false }),
      anonymously("v1", { ads: true }),
    ),
  ).toEqual({ "tracking.anonymousTraits": 1 });
  await refusals(
    serverKey,
    { type: "alias", previousId: "v1", userId: "w1" },
    { type: "alias", previousId: "v3", userId: "w3" },
    { ...identify("w4", { ads: true }), anonymousId: "v4" },
  );
  expect(await consenting()).toEqual(["w4"]);

  const erased = await api.privacy.erase.mutate({ ids: ["w3", "w4"] });
  const stored = () =>
    server.stores.warehouse.home.row(sql`SELECT (SELECT uniqExact(code) FROM withdrawals) AS users,
        (SELECT count() FROM anonymous_withdrawals) AS waiting`);
  await resultOf(server.stores, { jobId: (await resultOf(server.stores, erased)).purgeJobId });
  // Those of p1, p3, p4, w1 and w2 are left.
  expect(await stored()).toEqual({ users: 5, waiting: 0 });
});

test("gets no consent and no restricted tag past the guard by another spelling", async () => {
  const answers = [
    "ｙｅｓ",
    "y\u200Bes",
    '="yes"',
    "`yes",
    ["maybe", "\u2060YES"],
    '[["x"], true]',
  ];
  expect(
    await refusals(
      writeKey,
      ...answers.map((granted) => track("s1", "answer", { granted })),
      track("s1", '="answer"', { "'granted\u{E0001}": true }),
      identify("s1", { "a\u200Bds": true, '="income"': 9, "`ads": true }),
    ),
  ).toEqual({ "tracking.consentEvent": 7, "tracking.guardedTrait": 2 });
});

test("a server's trait may hold several phone numbers", async () => {
  const traits = { phone: "+1 (415) 555-0171; +14155550172", dialled: true };
  await refusals(serverKey, identify("caller", traits));

  const { holdersOf } = importsOf(() => server);
  expect(await holdersOf("dialled", { idType: "phone", hash: "sha256" })).toEqual(
    ["+14155550171", "+14155550172"].map((number) => hash("sha256", number)).sort(),
  );
});

test("gives none through a text, a last answer, a deadline, a household or a domain", async () => {
  await importCsv(server.stores, "id,channels,home\nq1,post only,h1\nq2,mail and post,h2");
  const lastWord = did("choice", { occurrence: "last", where: [{ property: "to", in: ["on"] }] });
  const children = [
    { type: "text", tag: "channels", contains: "mail" },
    lastWord,
    { type: "sequence", steps: [{ event: "invite" }], within: "1d", unless: { event: "decline" } },
    { type: "sharing", tag: "home", with: is("ads", true) },
    { type: "identifier", idType: "email", domain: ["example.org"] },
  ];
  await api.presets.setConsent.mutate({ key: "tiktok", rule: asRule({ type: "or", children }) });
  expect(
    await refusals(
      writeKey,
      identify("q1", { channels: "mail" }),
      identify("q1", { home: "h2" }),
      identify("q1", { email: "q1@example.org" }),
      track("q1", "choice", { to: "on" }),
      track("q1", "invite"),
    ),
  ).toEqual({
    "tracking.guardedTrait": 2,
    "tracking.guardedIdentifier": 1,
    "tracking.consentEvent": 2,
  });
  const withdrawals = [
    identify("q2", { channels: "post" }),
    track("q2", "choice", { to: "off" }),
    track("q2", "decline"),
  ];
  expect(await refusals(writeKey, ...withdrawals)).toEqual({});
  await importCsv(server.stores, "id,channels\nq2,mail and post");
  expect(await count(children[0])).toBe(0);
});
