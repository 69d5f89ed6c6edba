import { range } from "es-toolkit";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { drive, failureFrom, misfitOf } from "#testing/receivers/driver";
import { klaviyoError, startKlaviyoReceiver } from "#testing/receivers/klaviyo";
import { BadRows, Denied, Stopped, Throttled, Unavailable } from "../kit/failures";
import { klaviyo } from "./platform";

const [ANN, BOB, CY] = ["ann", "bob", "cy"].map((name) => `${name}@example.com`);
const PHONE = "+16505551212";
const FULL_BATCH = range(klaviyo.sending.batchSize).map((n) => [
  `user${n}@example.com`,
  `+1650555${1000 + n}`,
]);

let receiver;
/** Both fill the same list, but only one creates profiles. */
let sync;
let creating;

const callsTo = (method, ending) =>
  receiver.calls.filter((call) => call.method === method && call.url.pathname.endsWith(ending));
const haveProfiles = (...emails) => {
  for (const email of emails) receiver.addProfile({ email });
};

beforeEach(async () => {
  receiver = await startKlaviyoReceiver();
  sync = drive(klaviyo, { ...receiver.settings, createsProfiles: undefined }, "email", "phone");
  creating = drive(klaviyo, receiver.settings, "email", "phone");
  creating.target.remote = await sync.create("VIP");
});
afterEach(async () => {
  vi.useRealTimers();
  await receiver.close();
  expect(receiver.violations).toEqual([]);
});

test("by default only those with a profile are added, and the others may pass later", async () => {
  haveProfiles("Ann@Example.com");
  const { rejected } = await sync.send("add", [BOB, ANN], "same");
  expect(rejected).toEqual([{ index: 0, reason: "No profile at Klaviyo", mayPass: true }]);
  expect(receiver.jobs).toEqual([]);
  haveProfiles(BOB);
  expect(await sync.send("add", [BOB, ANN], "same")).toEqual({ rejected: [] });
  expect(receiver.members("VIP")).toEqual(["Ann@Example.com", BOB]);
});

test("removing someone without a profile is no error, and makes none", async () => {
  await creating.send("add", [ANN, BOB]);
  expect(await creating.send("remove", [ANN, CY])).toEqual({});
  expect(await creating.send("remove", [CY])).toEqual({});
  expect(receiver.members("VIP")).toEqual([BOB]);
  expect(receiver.profiles.size).toBe(2);
});

test("addresses with signs of the filter's or a URL's own are found", async () => {
  const odd = ["a+b", '"q"', "o'neil", "back\\", "x,y]", "a&b=%41#", "用户"].map(
    (name) => `${name}@example.com`,
  );
  haveProfiles(...odd);
  expect(await sync.send("add", odd)).toEqual({ rejected: [] });
  expect(receiver.members("VIP")).toEqual(odd);
});

test("addresses are looked up 100 at a time, or fewer if they are long", async () => {
  await sync.send(
    "add",
    range(250).map((n) => `u${n}@example.com`),
  );
  expect(callsTo("GET", "/profiles")).toHaveLength(3);
  const long = range(100).map((n) => `${"+".repeat(60)}${n}@example.com`);
  haveProfiles(...long);
  await sync.send("add", long);
  expect(receiver.members("VIP")).toEqual(long);
});

test("a row with an address never reaches a profile by its phone, which may be another's", async () => {
  receiver.addProfile({ email: CY, phone_number: PHONE });
  expect(await sync.send("add", [[ANN, PHONE]])).toMatchObject({ rejected: [{ index: 0 }] });
  await creating.send("add", [[ANN, PHONE]]);
  expect(receiver.jobs[0].given).toEqual([{ email: ANN }]);
  expect(receiver.members("VIP")).toEqual([ANN]);
  await sync.send("add", [CY]);
  await creating.send("remove", [[ANN, PHONE]]);
  expect(receiver.members("VIP")).toEqual([CY, PHONE]);
});

test("a full batch is removed even if each address has passed to another profile", async () => {
  for (const [email] of FULL_BATCH) receiver.addProfile({ email });
  await sync.send("add", FULL_BATCH);
  for (const profile of [...receiver.profiles.values()]) {
    receiver.addProfile({ ...profile });
    profile.email = `new.${profile.email}`;
  }
  expect(receiver.members("VIP")).toHaveLength(FULL_BATCH.length);
  await sync.send("remove", FULL_BATCH);
  expect(receiver.members("VIP")).toEqual([]);
});

test("a profile that was deleted since it was added holds up no removal", async () => {
  haveProfiles(ANN, BOB);
  await sync.send("add", [ANN, BOB]);
  receiver.profiles.delete("P0");
  expect(await sync.send("remove", [ANN, BOB])).toEqual({});
  expect(receiver.members("VIP")).toEqual([]);
});

test("only the missing profiles are imported, and all are on the list when the batch ends", async () => {
  haveProfiles(ANN);
  receiver.looksPerImport = 2;
  expect(await creating.send("add", [ANN, BOB, ["", PHONE]])).toEqual({ rejected: [] });
  expect(receiver.jobs).toMatchObject([{ given: [{ email: BOB }, { phone_number: PHONE }] }]);
  expect(receiver.members("VIP")).toEqual([ANN, BOB, PHONE]);
});

test("profiles that an import refuses, at once or later, are rejected with its reason", async () => {
  haveProfiles(ANN);
  receiver.refused.add(BOB);
  const failing = range(120).map((n) => `failing${n}@example.com`);
  receiver.failsInImport = new Set(failing);
  const { rejected } = await creating.send("add", [ANN, BOB, CY, "no address", ...failing]);
  expect(rejected).toEqual([
    ...[1, 3].map((index) => ({ index, reason: "Refused." })),
    ...failing.map((_, n) => ({ index: 4 + n, reason: "Not imported." })),
  ]);
  expect(receiver.members("VIP")).toEqual([ANN, CY]);
});

test("a profile that the list refuses is named by its row", async () => {
  haveProfiles(BOB, CY);
  receiver.refused.add(CY);
  const failure = await failureFrom(sync.send("add", [ANN, BOB, CY]));
  expect(failure).toBeInstanceOf(BadRows);
  expect(failure.named).toEqual([{ index: 2, reason: "Refused.", mayPass: true }]);
});

test("a slow import is come back to, and a cancelled one is started again", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  receiver.looksPerImport = Number.POSITIVE_INFINITY;
  receiver.answer = () => void vi.setSystemTime(Date.now() + 5 * 60_000);
  const send = () => creating.send("add", [ANN], "same");
  await expect(send()).rejects.toBeInstanceOf(Throttled);
  await expect(send()).rejects.toBeInstanceOf(Throttled);
  expect(receiver.jobs).toHaveLength(1);
  receiver.jobs[0].status = "cancelled";
  await expect(send()).rejects.toBeInstanceOf(Unavailable);
  await expect(send()).rejects.toBeInstanceOf(Throttled);
  receiver.process();
  await send();
  expect(receiver.jobs).toHaveLength(2);
  expect(receiver.members("VIP")).toEqual([ANN]);
});

test("the wait for an import ends when the run is stopped", async () => {
  receiver.looksPerImport = Number.POSITIVE_INFINITY;
  const failure = failureFrom(creating.send("add", [ANN]));
  await expect.poll(() => receiver.jobs[0]?.looks).toBeGreaterThan(0);
  creating.stop();
  expect((await failure).name).toBe("AbortError");
});

/** Tries as a sync does, and tells `onWait` of each wait in place of sleeping. */
async function sendPatiently(rows, onWait) {
  for (const _ of range(100)) {
    const outcome = await creating.send("add", rows, "same").catch((error) => error);
    if (!(outcome instanceof Throttled)) return outcome;
    onWait(outcome.waitMs);
  }
  throw new Error("The batch does not advance");
}

test("a batch advances even if each try gets only one call through", async () => {
  receiver.failsInImport.add(FULL_BATCH[7][0]);
  receiver.answer = () => (receiver.calls.length % 2 ? klaviyoError(429, [{}], 1) : undefined);
  const { rejected } = await sendPatiently(FULL_BATCH, (waitMs) => expect(waitMs).toBe(1000));
  expect(rejected).toMatchObject([{ index: 7 }]);
  expect(receiver.jobs).toHaveLength(1);
  expect(receiver.members("VIP")).toEqual(FULL_BATCH.toSpliced(7, 1).flat());
});

test("a batch advances through the burst and the steady limit", async () => {
  let now = 0;
  const waits = new Set();
  Object.assign(receiver, { limitsRates: true, now: () => now });
  // Each bad address costs one call to start the import.
  const rows = [...range(160).map((n) => `bad${n}`), ANN];
  const { rejected } = await sendPatiently(rows, (waitMs) => {
    now += waitMs;
    waits.add(waitMs);
  });
  expect(waits).toEqual(new Set([1000, 45_000]));
  expect(rejected).toHaveLength(160);
  expect(receiver.members("VIP")).toEqual([ANN]);
});

test("the connection test reads lists and profiles, and the key is in no address", async () => {
  await sync.check();
  expect(receiver.calls.slice(1).map(({ method }) => method)).toEqual(["GET", "GET"]);
  expect(receiver.calls.map(({ url }) => url).join()).not.toContain(receiver.settings.apiKey);
  const dead = drive(klaviyo, { ...receiver.settings, apiKey: "pk_old" }, "email");
  await expect(dead.check()).rejects.toBeInstanceOf(Denied);
  receiver.answer = ({ url }) => (url.pathname === "/api/profiles" ? klaviyoError(403) : undefined);
  await expect(sync.check()).rejects.toBeInstanceOf(Denied);
});

test("the list has every page, and a link to another origin gives only its cursor", async () => {
  const made = range(25).map((n) => receiver.addList(`List ${n}`));
  const remotes = [sync.target.remote, ...made.map(({ id, name }) => ({ id, name }))];
  expect(await sync.list()).toEqual(remotes);

  const other = await startKlaviyoReceiver();
  const links = { next: `${other.settings.endpoint}/api/lists?page%5Bcursor%5D=20` };
  receiver.answer = ({ url }) => (url.search ? undefined : Response.json({ data: [], links }));
  const listed = await sync.list();
  await other.close();
  expect([listed, other.calls]).toEqual([remotes.slice(20), []]);
});

test.each([
  [400, { parameter: "filter" }, BadRows],
  [400, {}, Stopped],
  [403, {}, Denied],
  [429, {}, Throttled],
  [500, {}, Unavailable],
  [503, {}, Unavailable],
])("HTTP %i about %j", async (status, source, kind) => {
  receiver.answer = () => klaviyoError(status, [source]);
  const failure = await failureFrom(sync.send("add", [ANN]));
  expect(failure).toBeInstanceOf(kind);
  expect(failure.message).toBe(`HTTP ${status} Refused.`);
});

test("a deleted list stops the sync", async () => {
  receiver.lists.length = 0;
  await expect(creating.send("add", [ANN])).rejects.toBeInstanceOf(Stopped);
});

test.each(["GET", "POST"])("a page of HTML in answer to a %s is no acceptance", async (method) => {
  haveProfiles(ANN);
  receiver.answer = (call) => (call.method === method ? new Response("<html>") : undefined);
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Unavailable);
});

test.each([
  [["phone", "email"], undefined],
  [["email:sha256"], "fit.noSuchHash"],
  [["email", "user"], "fit.noSuchType"],
])("the fit of %j", (types, code) => {
  expect(misfitOf(klaviyo, receiver.settings, types, sync.target.remote)).toBe(code);
});
