// A workspace with some of everything, built and checked through the public interface alone,
// so that one release can build it and a later one check it.
import { createHash } from "node:crypto";
import { expect } from "vitest";
import type { Instance } from "./instance";
import { startOriginWarehouse } from "./origin";
import { linesOf } from "./packages";
import { addFormulas, checkFormulas } from "./reference-formulas";
import { addMerges, checkMerges } from "./reference-merges";
import { addLookupAndPast, checkLookupAndPast } from "./reference-past";
import { addPriorities, checkPriorities } from "./reference-priorities";
import { addSync, checkSync } from "./reference-syncs";
import { cookieOf } from "./server";

const CITIES = ["Lagos", "北京", `O'Neil\\ <b>`];
const PASSWORD = "a long test password";
const ERASED = "u3";
const SUPPRESSED = "u6";

function personOf(number: number) {
  const city = CITIES[number % 3];
  return { id: `u${number}`, city, spend: (number * 37) % 501, email: `u${number}@example.com` };
}

const numbers = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => from + i);
const moved = numbers(500, 700).map((number) => ({ ...personOf(number), city: "Lagos" }));
const people = [...numbers(0, 500).map(personOf), ...moved].filter(({ id }) => id !== ERASED);
const lagos = people.filter(({ city }) => city === "Lagos");
const inLagos = { type: "tag", tag: "city", in: ["Lagos"] };
/** The first are imported and the others tracked. User 3 is among both, and is erased. */
const purchases = numbers(0, 400).map((n) => ({ id: `u${(n * n + 3) % 89}`, amount: n % 13 }));
const IMPORTED_PURCHASES = 250;
const PURCHASE_TIME = "2024-03-05T12:00:00Z";
const trackedPurchases = purchases.slice(IMPORTED_PURCHASES).map(({ id, amount }, n) => ({
  type: "track",
  event: "Purchase",
  messageId: `purchase-${n}`,
  userId: id,
  timestamp: PURCHASE_TIME,
  properties: { amount },
}));
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const pathOf = (url: string) => new URL(url).pathname;
const tokenOf = (url = "") => new URL(url).searchParams.get("token");

function postOpen({ url }: Instance, path: string, body: object) {
  return fetch(`${url}/api${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: url },
    body: JSON.stringify(body),
  });
}

async function importPeople(corral: Instance, rows: object[]) {
  const csv = ["id,city,spend,email", ...rows.map((row) => Object.values(row).join())].join("\n");
  const identifiers = [{ type: "email", column: "email" }];
  await corral.resultOf(await corral.startImport(csv, { identifiers }));
}

async function addPurchases(corral: Instance, cron: string | null) {
  const rows = purchases.slice(0, IMPORTED_PURCHASES);
  const lines = rows.map(({ id, amount }) => `${id},${PURCHASE_TIME},${amount}`);
  const csv = ["id,time,amount", ...lines].join("\n");
  const { id: uploadId } = await corral.post("/uploads?fileName=purchases.csv", csv);
  const columns = { id: "id", time: "time", eventName: "Purchase" };
  await corral.resultOf(await corral.post("/imports/events", { uploadId, ...columns }));
  const anonymous = { type: "track", event: "Browse", anonymousId: "device" };
  if (!(await corral.track([...trackedPurchases, anonymous]))) throw new Error("Not tracked");
  const definition = { event: "Purchase", aggregate: "sum", property: "amount" };
  await corral.resultOf(await corral.post("/behaviour-tags", { key: "bought", definition, cron }));
}

async function checkPurchases(corral: Instance) {
  const sumOf = ({ id }: { id: string }) =>
    purchases.reduce((sum, purchase) => sum + (purchase.id === id ? purchase.amount : 0), 0);
  async function expectSums(): Promise<void> {
    for (const gte of [1, 50, 60]) {
      const expected = people.filter((person) => sumOf(person) >= gte).length;
      const measure = { sum: "amount" };
      expect(await corral.count({ type: "event", event: "Purchase", measure, gte })).toBe(expected);
      expect(await corral.count({ type: "range", tag: "bought", gte })).toBe(expected);
    }
  }
  await expectSums();

  // An anonymous visitor's events still wait for a user.
  const link = { type: "identify", userId: "u1", anonymousId: "device" };
  expect(await corral.track([link])).toBe(true);
  expect(await corral.count({ type: "event", event: "Browse" })).toBe(1);
  await corral.resultOf(await corral.post("/behaviour-tags/bought/refresh"));
  await expectSums();
}

/** Its origin is gone by the time it is checked, so what is there comes from Corral's own stores. */
async function addSource(corral: Instance, cron: string | null) {
  const warehouse = await startOriginWarehouse();
  await corral.post("/connections", warehouse.connection);
  const query = "SELECT concat('u', toString(number)) AS id, number % 4 AS tier FROM numbers(40)";
  await corral.post("/sources", {
    name: "Tiers",
    origin: { type: "query", connection: "dw", query },
    mapping: { type: "users", id: "id", tags: [{ type: "column", column: "tier" }] },
    cron,
  });
  await corral.resultOf(await corral.post("/sources/Tiers/loads"));
  const sizes =
    "SELECT number AS amount, if(number > 9, 'large', 'small') AS size FROM numbers(13)";
  await corral.post("/sources", {
    name: "Sizes",
    origin: { type: "query", connection: "dw", query: sizes },
    mapping: { type: "lookup", table: "sizes", key: "amount" },
  });
  await corral.resultOf(await corral.post("/sources/Sizes/loads"));
  await warehouse.stop();
}

/** Before the erasure, which has to reach the features. The ranking keeps counting the erased until its next run. */
async function addMetrics(corral: Instance) {
  const ranking = {
    name: "Sizes",
    query:
      "SELECT size, count() AS times FROM events JOIN sizes ON toString(amount) = properties['amount'] GROUP BY size",
    key: "size",
    rankBy: "times",
  };
  const features = {
    name: "Buyers",
    query: "SELECT user, count() AS times FROM events GROUP BY user",
    key: "user",
    perUser: true,
    events: ["Purchase"],
  };
  for (const metric of [ranking, features]) {
    await corral.resultOf(await corral.post("/served-metrics", { ...metric, cron: null }));
  }
}

async function checkMetrics(corral: Instance) {
  const large = purchases.filter(({ amount }) => amount > 9);
  expect((await corral.get("/served-metrics/Sizes/rows")).rows).toEqual([
    { key: "small", rank: 1, values: { times: purchases.length - large.length } },
    { key: "large", rank: 2, values: { times: large.length } },
  ]);
  const where = [{ property: "amount", lookup: { table: "sizes", column: "size" }, in: ["large"] }];
  expect(await corral.count({ type: "event", event: "Purchase", where })).toBe(
    people.filter((person) => large.some(({ id }) => id === person.id)).length,
  );
  async function expectFeatures(): Promise<void> {
    const { rows } = await corral.post("/served-metrics/Buyers/users", { ids: [ERASED, "u4"] });
    const times = purchases.filter(({ id }) => id === "u4").length;
    expect(rows).toEqual([null, { key: "u4", rank: null, values: { times } }]);
  }
  await expectFeatures();
  await corral.resultOf(await corral.post("/served-metrics/Buyers/refresh"));
  await expectFeatures();
}

async function checkSource(corral: Instance) {
  // User 3 is erased.
  expect(await corral.count({ type: "tag", tag: "tier", in: [3] })).toBe(9);
  expect(await corral.get("/sources/Tiers")).toMatchObject({ state: "loaded", changes: 40 });
}

export type Reference = Awaited<ReturnType<typeof buildReferenceWorkspace>>;

/** Returns what people would have kept: their cookies, keys and links. `cron` is for what is loaded or worked out again. */
export async function buildReferenceWorkspace(
  corral: Instance,
  cron: string | null = "0 0 29 2 *",
) {
  const admin = { name: "Admin", email: "admin@example.com", password: PASSWORD };
  const token = tokenOf(corral.setupLink);
  const cookie = cookieOf(await postOpen(corral, "/setup", { ...admin, token }));
  const invitation = await corral.post("/invitations", { email: "v@example.com", role: "viewer" });
  await postOpen(corral, "/join", { token: tokenOf(invitation.url), password: PASSWORD });
  const { key } = await corral.post("/keys", { name: "reader", scopes: ["workspace:read"] });

  await importPeople(corral, numbers(0, 600).map(personOf));
  await importPeople(corral, moved);
  await corral.post("/quality/rules", {
    tag: "spend",
    test: { type: "range", min: 0 },
    action: "block",
  });
  await addPurchases(corral, cron);
  await addSource(corral, cron);
  await addMetrics(corral);
  await addLookupAndPast(corral);
  await addFormulas(corral);
  await corral.post("/audiences", { name: "Lagos", rule: { version: 1, root: inLagos } });
  await addPriorities(corral);
  await addMerges(corral);
  const upload = await corral.post("/uploads?fileName=list.txt", "u1\nu2\nu3\nnobody\n");
  await corral.resultOf(await corral.post("/lists", { uploadId: upload.id, name: "Listed" }));
  // A release that has no locks answers 404, which is no failure when its fixture is written.
  await corral.send("PUT", "/audiences/Listed/lock");
  await corral.resultOf(await corral.post("/suppressions", { ids: [SUPPRESSED] }));
  const erasure = await corral.resultOf(await corral.post("/erasures", { ids: [ERASED] }));
  await corral.resultOf({ jobId: erasure.purgeJobId });

  const hashed = { audience: "Lagos", idType: "email", hash: "sha256" };
  const built = await corral.post("/packages", hashed);
  await corral.resultOf(built);
  const link = await corral.post(`/packages/${built.id}/links`, { expiresInHours: null });

  const arms = [
    { name: "sent", percent: 70 },
    { name: "held", percent: 30, holdout: true },
  ];
  const draft = { name: "Weekly", audience: "Lagos", arms, outputs: [{}] };
  const delivery = await corral.post("/deliveries", draft);
  await corral.resultOf(delivery);
  const { outputs } = await corral.get(`/deliveries/${delivery.id}`);
  const latest = await corral.post(`/outputs/${outputs[0].id}/links`);
  await addSync(corral);
  return {
    cookie,
    key,
    packageId: built.id,
    link: pathOf(link.url),
    deliveryId: delivery.id,
    latestLink: pathOf(latest.url),
    sent: linesOf(await (await fetch(latest.url)).text()).sort(),
  };
}

async function statusWith({ url }: Instance, headers: Record<string, string>): Promise<number> {
  return (await fetch(`${url}/api/v1/workspace`, { headers })).status;
}

/** For a workspace that was built just now. Other users may have been added, as long as they have no city. */
export async function checkReferenceWorkspace(corral: Instance, reference: Reference) {
  expect(await statusWith(corral, { cookie: reference.cookie })).toBe(200);
  // These are still known, so the sums that are checked below stay as they were.
  expect(await corral.track(trackedPurchases)).toBe(true);
  // It gets as far as calling the server, so the password could be decrypted.
  await expect(corral.post("/connections/dw/checks")).rejects.toMatchObject({
    code: "connection.failed",
  });
  await checkLookupAndPast(corral);
  await checkPriorities(corral, lagos.length);
  await checkSync(corral);
  await expect(corral.delete("/audiences/Listed")).rejects.toMatchObject({
    code: "audience.locked",
  });
  const amounts = people.map(({ id }) =>
    purchases.flatMap((own) => (own.id === id ? own.amount : [])),
  );
  await checkFormulas(
    corral,
    amounts.filter((own) => own.length > 0),
  );
  await checkLastingParts(corral, reference);
  await checkMerges(corral);
}

/** What holds however long ago the workspace was built. Sessions and the IDs of messages expire. */
export async function checkLastingParts(corral: Instance, reference: Reference) {
  const pull = async (path: string) =>
    linesOf(await (await fetch(corral.url + path)).text()).sort();

  expect(await corral.count({ type: "has", tag: "city" })).toBe(people.length);
  for (const city of CITIES) {
    const residents = people.filter((person) => person.city === city);
    expect(await corral.count({ type: "tag", tag: "city", in: [city] })).toBe(residents.length);
  }
  expect(await corral.count({ type: "range", tag: "spend", gte: 123, lt: 400 })).toBe(
    people.filter(({ spend }) => spend >= 123 && spend < 400).length,
  );
  expect(await corral.count({ type: "audience", audience: "Lagos" })).toBe(lagos.length);
  expect(await corral.count({ type: "audience", audience: "Listed" })).toBe(2);
  expect((await corral.get("/memberships/Lagos?type=email&id=u9@example.com")).member).toBe(true);
  await checkPurchases(corral);
  await checkSource(corral);
  await checkMetrics(corral);

  expect(await statusWith(corral, { authorization: `Bearer ${reference.key}` })).toBe(200);
  const viewer = { email: "v@example.com", password: PASSWORD };
  expect((await postOpen(corral, "/auth/sign-in/email", viewer)).status).toBe(200);

  const reachable = lagos.filter(({ id }) => id !== SUPPRESSED);
  expect(await pull(reference.link)).toEqual(reachable.map(({ email }) => sha256(email)).sort());
  // Showing a link again takes the secret.
  const { links } = await corral.get(`/packages/${reference.packageId}`);
  expect(pathOf(links[0].url)).toBe(reference.link);

  // It can still be written to: nobody changes arms, and the erased stay erased.
  await corral.resultOf(await corral.post(`/deliveries/${reference.deliveryId}/runs`));
  expect(reference.sent.length).toBeGreaterThan(lagos.length / 2);
  expect(await pull(reference.latestLink)).toEqual(reference.sent);
  await importPeople(corral, [3, 4].map(personOf));
  await expect(importPeople(corral, [{ ...personOf(4), spend: -1 }])).rejects.toThrow(
    "“spend” is out of range",
  );
  expect(await corral.count({ type: "has", tag: "city" })).toBe(people.length);
}
