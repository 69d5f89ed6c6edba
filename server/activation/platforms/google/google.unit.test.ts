import { generateKeyPairSync } from "node:crypto";
import { range } from "es-toolkit";
import { afterEach, beforeEach, expect, test } from "vitest";
import { drive, failureFrom, misfitOf, settingsSchemaOf, sha256 } from "#testing/receivers/driver";
import { googleError, invalidFields, startGoogleReceiver } from "#testing/receivers/google";
import { conforming } from "#testing/receivers/google-protos";
import { BadRows, Denied, Stopped, Throttled, Unavailable } from "../kit/failures";
import { google } from "./platform";

const [ANN, BOB, CY, PHONE] = ["ann", "bob", "cy", "phone"].map(sha256);
const DEVICE = "5f3a2b18-9c4d-4e7f-b8e2-17d3a1e69b25";

let receiver;
let sync;

const driveWith = (settings, ...types) =>
  drive(google, { ...receiver.settings, ...settings }, ...types);
const grants = () => receiver.calls.filter(({ url }) => url.pathname === "/token").length;
const lastBody = () => JSON.parse(receiver.calls.at(-1).text);
const keyFileWith = (changes) =>
  JSON.stringify({ ...JSON.parse(receiver.settings.keyFile), ...changes });

beforeEach(async () => {
  receiver = await startGoogleReceiver();
  sync = driveWith({}, "email:sha256", "phone:sha256");
  await sync.create("VIP");
});
afterEach(async () => {
  await receiver.close();
  expect(receiver.violations).toEqual([]);
});

test("members are added and removed once Google has done the work", async () => {
  const { receipt } = await sync.send("add", [[ANN, PHONE], BOB, ["", CY]]);
  expect(await sync.readReceipt(receipt)).toEqual({ state: "pending" });
  receiver.process();
  expect(await sync.readReceipt(receipt)).toEqual({
    state: "done",
    dropped: [],
    matchRate: { low: 0.61, high: 0.7 },
  });
  const removal = await sync.send("remove", [[ANN, PHONE]]);
  expect(lastBody().audienceMembers).toEqual([
    { userData: { userIdentifiers: [{ emailAddress: ANN }, { phoneNumber: PHONE }] } },
  ]);
  receiver.process();
  expect(await sync.readReceipt(removal.receipt)).toEqual({ state: "done", dropped: [] });
  expect(receiver.members("VIP")).toEqual([BOB, CY]);
});

test("the stand-in lets a removal overtake an addition that is still pending", async () => {
  await sync.send("add", [ANN]);
  await sync.send("remove", [ANN]);
  receiver.process();
  expect(receiver.members("VIP")).toEqual([ANN]);
});

test.each([
  [{ displayName: "VIP", colour: "red" }, /colour/],
  [{ displayName: "VIP", membershipStatus: "AJAR" }, /AJAR/],
  [{ description: "No name" }, /displayName/],
])("the stand-in holds %j against Google's protos", (list, complaint) => {
  expect(() => conforming("UserList", list)).toThrow(complaint);
});

test("a full batch is taken", async () => {
  await sync.send("add", range(google.sending.batchSize).map(String).map(sha256));
  receiver.process();
  expect(receiver.members("VIP")).toHaveLength(10_000);
});

test.each([
  ["idfa", "MOBILE_ID/IOS", { keySpace: "IOS", appId: "1234" }],
  ["gaid", "MOBILE_ID/ANDROID", { keySpace: "ANDROID", appId: "com.example" }],
  ["user", "USER_ID", undefined],
])("a list of %s IDs", async (type, kind, mobileIdInfo) => {
  const other = driveWith({ iosAppId: "1234", androidAppId: "com.example" }, type);
  expect(await other.create("Other")).toMatchObject({ kind, lifetimeDays: 540 });
  expect(lastBody().ingestedUserListInfo.mobileIdInfo).toEqual(mobileIdInfo);
  await other.send("add", [DEVICE]);
  receiver.process();
  expect(receiver.members("Other")).toEqual([DEVICE]);
});

test("consent is stated only when it is chosen, and those dropped without it are counted", async () => {
  receiver.inEurope.add(BOB);
  const some = await sync.send("add", [ANN, BOB]);
  expect(lastBody()).not.toHaveProperty("consent");
  const none = await sync.send("add", [BOB]);
  const granted = driveWith({ consent: "granted" }, "email:sha256");
  await granted.create("Other");
  await granted.send("add", [ANN, BOB]);
  await granted.send("remove", [CY]);
  receiver.process();
  expect(await sync.readReceipt(some.receipt)).toMatchObject({
    state: "done",
    dropped: [{ reason: "NO_CONSENT", count: 1 }],
  });
  expect(await sync.readReceipt(none.receipt)).toEqual({ state: "failed", reason: "NO_CONSENT" });
  expect(["VIP", "Other"].map(receiver.members)).toEqual([[ANN], [ANN, BOB]]);
});

const rated = (uploadMatchRateRange) => ({
  requestStatus: "SUCCESS",
  audienceMembersIngestionStatus: { userDataIngestionStatus: { uploadMatchRateRange } },
});
const lost = { recordCount: "1", reason: "PROCESSING_ERROR_REASON_INTERNAL_ERROR" };

test.each([
  [{}, { state: "pending" }],
  [rated("MATCH_RATE_RANGE_NOT_ELIGIBLE"), { state: "done", dropped: [] }],
  [
    rated("MATCH_RATE_RANGE_LESS_THAN_20"),
    { state: "done", dropped: [], matchRate: { low: 0, high: 0.2 } },
  ],
  [
    { requestStatus: "PARTIAL_SUCCESS", errorInfo: { errorCounts: [lost] } },
    { state: "failed", reason: "INTERNAL_ERROR" },
  ],
])("the receipt %j", async (status, expected) => {
  const reply = { requestStatusPerDestination: [status] };
  receiver.answer = () => Response.json(conforming("RetrieveRequestStatusResponse", reply));
  expect(await sync.readReceipt("any")).toEqual(expected);
});

test("a request that Google does not know has failed", async () => {
  expect((await sync.readReceipt("unknown")).state).toBe("failed");
});

test("settings are refused without the terms, a sound key file or ten digits", () => {
  const { privateKey } = generateKeyPairSync("ed25519");
  const wrong = [
    { acceptsTerms: false },
    { acceptsTerms: undefined },
    { accountId: "123-456" },
    { keyFile: "{" },
    { keyFile: keyFileWith({ type: "authorized_user" }) },
    { keyFile: keyFileWith({ private_key: "no key" }) },
    { keyFile: keyFileWith({ private_key: privateKey.export({ type: "pkcs8", format: "pem" }) }) },
  ];
  for (const changes of wrong) {
    const { error } = settingsSchemaOf(google).safeParse({ ...receiver.settings, ...changes });
    expect(error?.issues.map(({ path }) => path)).toEqual([Object.keys(changes)]);
  }
});

test("an account behind a manager is reached through it", async () => {
  receiver.manager = "9876543210";
  await expect(sync.check()).rejects.toBeInstanceOf(Denied);
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Denied);
  const managed = driveWith({ accountId: "1234567890", managerId: "987 654 3210" }, "user");
  await managed.create("Other");
  await managed.send("add", ["u1"]);
  expect(await managed.readStatus()).toEqual({ state: "OPEN", isTrouble: false });
});

test("the token is kept, and renewed when it dies or is about to", async () => {
  await sync.check();
  expect(receiver.calls.at(-1).method).toBe("GET");
  expect(grants()).toBe(1);
  receiver.liveTokens.clear();
  await sync.send("add", [ANN]);
  expect(grants()).toBe(2);
  expect([sync.target.tokens.accessToken]).toEqual([...receiver.liveTokens]);
  sync.target.tokens.expiresAt = new Date(Date.now() + 60_000).toISOString();
  await sync.check();
  expect(grants()).toBe(3);
});

test("a new token that is refused too is not renewed again", async () => {
  receiver.answer = ({ url }) =>
    url.pathname === "/token" ? undefined : googleError(401, "UNAUTHENTICATED");
  await expect(sync.check()).rejects.toBeInstanceOf(Denied);
  expect(grants()).toBe(2);
});

test("a key that Google does not know is denied, but its outage is not", async () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const private_key = privateKey.export({ type: "pkcs8", format: "pem" });
  const stranger = driveWith({ keyFile: keyFileWith({ private_key }) }, "user");
  await expect(stranger.check()).rejects.toBeInstanceOf(Denied);
  receiver.answer = () => new Response("Down", { status: 503 });
  await expect(stranger.check()).rejects.toBeInstanceOf(Unavailable);
});

test("the list has what can be filled, from every page, with kinds and lifetimes", async () => {
  const ingestedUserListInfo = { uploadKeyTypes: ["USER_ID"] };
  for (const n of range(110)) receiver.addList({ displayName: `Visitors ${n}` });
  for (const list of [
    { displayName: "Locked", readOnly: true },
    { displayName: "Lent", accessReason: "SHARED" },
    { displayName: "Month", membershipDuration: "2592000s" },
    { displayName: "Old", membershipDuration: "864000000s" },
    { displayName: "Unset" },
  ])
    receiver.addList({ ...list, ingestedUserListInfo });
  expect(await sync.list()).toMatchObject([
    { id: "9007199254740993", name: "VIP", kind: "CONTACT_ID", lifetimeDays: 540 },
    { name: "Month", kind: "USER_ID", lifetimeDays: 30 },
    { name: "Old", lifetimeDays: 540 },
    { name: "Unset", lifetimeDays: 540 },
  ]);
});

test("the status has the sizes, the match rate and whether the list was closed", async () => {
  Object.assign(receiver.lists.get(sync.target.remote.id).list, {
    membershipStatus: "CLOSED",
    closingReason: "UNUSED",
    sizeInfo: { searchNetworkMembersCount: "5200", youtubeMembersCount: "4100" },
    ingestedUserListInfo: {
      uploadKeyTypes: ["CONTACT_ID"],
      contactIdInfo: { matchRatePercentage: 64 },
    },
  });
  expect(await sync.readStatus()).toEqual({
    state: "CLOSED (UNUSED)",
    isTrouble: true,
    size: { low: 4100, high: 5200 },
    matchRate: { low: 0.64, high: 0.64 },
  });
});

test("invalid members fail the request, and each is named once", async () => {
  receiver.refused.add(CY);
  const failure = await failureFrom(sync.send("add", [["no", "digests"], ANN, CY]));
  expect(failure).toBeInstanceOf(BadRows);
  expect(failure.named).toEqual([0, 2].map((index) => ({ index, reason: "INVALID_HEX_ENCODING" })));
});

test.each([
  [["audienceMembers[1].userData.userIdentifiers[0]"], BadRows, [1]],
  [["audience_members"], BadRows, []],
  [["audience_members[1]", "destinations[0]"], Stopped, undefined],
])("violations at %j", async (paths, kind, indexes) => {
  receiver.answer = () => invalidFields(...paths.map((field) => ({ field, reason: "INVALID" })));
  const failure = await failureFrom(sync.send("add", [ANN, BOB]));
  expect(failure).toBeInstanceOf(kind);
  expect(failure.named?.map(({ index }) => index)).toEqual(indexes);
});

test("a deleted list, or a name in use, stops the sync", async () => {
  await expect(sync.create("VIP")).rejects.toThrow(/DISPLAY_NAME_ALREADY_USED/);
  receiver.lists.clear();
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Stopped);
  await expect(sync.readStatus()).rejects.toBeInstanceOf(Stopped);
});

test.each([
  [503, "UNAVAILABLE", Unavailable],
  [504, "DEADLINE_EXCEEDED", Unavailable],
  [500, "INTERNAL", Unavailable],
  [500, "UNKNOWN", Unavailable],
  [409, "ABORTED", Unavailable],
  [429, "RESOURCE_EXHAUSTED", Throttled],
  [403, "PERMISSION_DENIED", Denied],
  [400, "INVALID_ARGUMENT", Stopped],
  [400, "FAILED_PRECONDITION", Stopped],
  [501, "UNIMPLEMENTED", Stopped],
])("HTTP %i %s", async (code, status, kind) => {
  receiver.answer = () => googleError(code, status);
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(kind);
});

test("a throttle has the wait that Google gives, if any", async () => {
  receiver.throttle(1);
  expect((await failureFrom(sync.check())).waitMs).toBe(0);
  receiver.answer = () => googleError(429, "RESOURCE_EXHAUSTED", { retryDelay: "1.5s" });
  expect((await failureFrom(sync.check())).waitMs).toBe(1500);
  Object.assign(receiver, { answer: undefined, limitsRates: true, now: () => 0 });
  for (const _ of range(300)) await sync.readReceipt("unknown");
  const failure = await failureFrom(sync.check());
  expect(failure).toBeInstanceOf(Throttled);
  expect(failure.waitMs).toBeUndefined();
});

test.each([200, 502])("a page of HTML with HTTP %i is no acceptance", async (status) => {
  receiver.answer = () => new Response("<html></html>", { status });
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Unavailable);
  await expect(sync.check()).rejects.toBeInstanceOf(Unavailable);
});

test.each([
  [["phone:sha256", "email:sha256"], "CONTACT_ID", undefined],
  [["idfa"], "MOBILE_ID/IOS", undefined],
  [["gaid"], undefined, undefined],
  [["idfa"], undefined, "fit.needsSetting"],
  [["email"], undefined, "fit.noSuchHash"],
  [["oaid"], undefined, "fit.noSuchType"],
  [["email:sha256", "gaid"], undefined, "fit.typesApart"],
  [["gaid", "idfa"], undefined, "fit.typesApart"],
  [["gaid"], "MOBILE_ID/IOS", "fit.otherKind"],
  [["user"], "CONTACT_ID", "fit.otherKind"],
])("the fit of %j in a list of %s", (types, kind, code) => {
  const remote = { id: kind ? "1" : "", name: "VIP", kind };
  const settings = { ...receiver.settings, androidAppId: "com.example" };
  expect(misfitOf(google, settings, types, remote)).toBe(code);
});
