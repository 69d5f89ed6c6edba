import { hash } from "node:crypto";
import { range } from "es-toolkit";
import { afterEach, beforeEach, expect, test } from "vitest";
import { drive, failureFrom, misfitOf } from "#testing/receivers/driver";
import { startTencentReceiver, tencentError } from "#testing/receivers/tencent";
import { Denied, Stopped, Throttled, Unavailable } from "../kit/failures";
import { tencent } from "./platform";

const md5 = (text) => hash("md5", String(text));
const [ANN, BOB, CY] = ["ann", "bob", "cy"].map(md5);

let receiver;
let sync;

const driveWith = (settings, type) => drive(tencent, { ...receiver.settings, ...settings }, type);
const grants = () => receiver.calls.filter(({ url }) => url.pathname === "/oauth/token").length;

beforeEach(async () => {
  receiver = await startTencentReceiver();
  sync = driveWith({}, "phone:md5");
  await sync.create("会员");
});
afterEach(async () => {
  await receiver.close();
  expect(receiver.violations).toEqual([]);
});

test("members are added and removed once Tencent has read the files", async () => {
  const { receipt } = await sync.send("add", [ANN, BOB]);
  expect(await sync.readReceipt(receipt)).toEqual({ state: "pending" });
  receiver.process();
  expect(await sync.readReceipt(receipt)).toEqual({ state: "done", dropped: [] });
  await sync.send("remove", [ANN, CY]);
  receiver.process();
  expect(receiver.members("会员")).toEqual([BOB]);
});

test("IDs beyond 2^53 keep every digit", async () => {
  expect(receiver.calls.at(-1).text).toContain('"account_id":9007199254740993,');
  expect(sync.target.remote.id).toBe("1152921504606846977");
  expect((await sync.send("add", [ANN])).receipt).toBe("4611686018427387905");
});

test("a full batch is one file, and the status has its size", async () => {
  await sync.send("add", range(tencent.sending.batchSize).map(md5));
  receiver.process();
  expect(receiver.files).toHaveLength(1);
  expect(await sync.readStatus()).toEqual({
    state: "SUCCESS",
    isTrouble: false,
    size: { low: 100_000, high: 100_000 },
  });
});

test.each([
  ["phone:sha256", "SHA256_MOBILE_PHONE", undefined],
  ["idfa:md5", "HASH_IDFA", undefined],
  ["imei:md5_sha256", "MD5_SHA256_IMEI", undefined],
  ["caid", "CAID", undefined],
  ["wechat_openid", "WX_OPENID", "wx123"],
])("%s is sent as %s", async (type, user_id_type, open_app_id) => {
  const other = driveWith({ openAppId: "wx123" }, type);
  await other.create("Other");
  await other.send("add", [ANN]);
  expect(receiver.files).toMatchObject([{ user_id_type, open_app_id }]);
});

test("an ID with a line break is not sent", async () => {
  const raw = driveWith({}, "oaid");
  await raw.create("Raw");
  expect((await raw.send("add", ["one", "two\nthree"])).rejected).toMatchObject([{ index: 1 }]);
  expect(await raw.send("remove", ["two\none"])).toEqual({ rejected: [] });
  receiver.process();
  expect(receiver.members("Raw")).toEqual(["one"]);
});

test("invalid lines are counted as dropped", async () => {
  receiver.refused.add(BOB);
  const { receipt } = await sync.send("add", [ANN, BOB, "no digest"]);
  receiver.process();
  expect(await sync.readReceipt(receipt)).toMatchObject({ state: "done", dropped: [{ count: 2 }] });
  expect(receiver.members("会员")).toEqual([ANN]);
});

test("a file that could not be read, or is gone, has failed", async () => {
  const { receipt } = await sync.send("add", [ANN]);
  receiver.files[0].process_status = "PROCESSING";
  expect(await sync.readReceipt(receipt)).toEqual({ state: "pending" });
  Object.assign(receiver.files[0], { process_status: "ERROR", error_message: "解压失败" });
  expect(await sync.readReceipt(receipt)).toEqual({ state: "failed", reason: "解压失败" });
  expect((await sync.readReceipt("7")).state).toBe("failed");
});

test("a frozen audience is in trouble, and a deleted one stops the sync", async () => {
  receiver.audiences[0].status = "FROZEN";
  expect(await sync.readStatus()).toMatchObject({ state: "FROZEN", isTrouble: true });
  receiver.audiences.length = 0;
  await expect(sync.readStatus()).rejects.toBeInstanceOf(Stopped);
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Stopped);
});

test("the list has the account's own customer files, from every page", async () => {
  for (const n of range(210)) receiver.addAudience(`Alike ${n}`, "LOOKALIKE");
  receiver.addAudience("Lent").is_own = false;
  const { audience_id } = receiver.addAudience("Last");
  expect(await sync.list()).toEqual([sync.target.remote, { id: `${audience_id}`, name: "Last" }]);
});

test("the token is kept, and a file is sent again with a new one when it has expired", async () => {
  await sync.check();
  expect(receiver.calls.at(-1).method).toBe("GET");
  expect(grants()).toBe(1);
  receiver.liveTokens.clear();
  await sync.send("add", [ANN]);
  receiver.process();
  expect(grants()).toBe(2);
  expect([sync.target.tokens.accessToken]).toEqual([...receiver.liveTokens]);
  expect(receiver.members("会员")).toEqual([ANN]);
});

test("a new refresh token is kept through later renewals, and the old one is denied", async () => {
  for (const replaces of [true, false, true]) {
    receiver.replacesRefreshToken = replaces;
    receiver.liveTokens.clear();
    await sync.check();
  }
  await expect(driveWith({}, "oaid").check()).rejects.toBeInstanceOf(Denied);
});

test.each([{ clientSecret: "wrong" }, { accountId: "5" }])("%j is denied", async (settings) => {
  await expect(driveWith(settings, "oaid").check()).rejects.toBeInstanceOf(Denied);
});

test.each([
  [10000, Unavailable],
  [12345, Denied],
])("code %i at a renewal", async (code, kind) => {
  receiver.answer = () => tencentError(code);
  await expect(driveWith({}, "oaid").check()).rejects.toBeInstanceOf(kind);
});

test.each([
  [10000, Unavailable, undefined],
  [10001, Unavailable, undefined],
  [11008, Throttled, undefined],
  [11016, Throttled, 1000],
  [11017, Throttled, 60_000],
  [11018, Throttled, 86_400_000],
  [11019, Throttled, undefined],
  [11000, Denied, undefined],
  [11002, Denied, undefined],
  [11014, Denied, undefined],
  [12000, Stopped, undefined],
])("code %i with HTTP 200", async (code, kind, waitMs) => {
  receiver.answer = ({ method }) => (method === "POST" ? tencentError(code) : undefined);
  const failure = await failureFrom(sync.send("add", [ANN]));
  expect(failure).toBeInstanceOf(kind);
  expect([failure.message, failure.waitMs]).toEqual([`Refused. 已拒绝 (code ${code})`, waitMs]);
});

test("the wait outlasts the limit of a minute, which is for each endpoint", async () => {
  receiver.throttle(1);
  await expect(sync.check()).rejects.toBeInstanceOf(Throttled);
  let now = 0;
  Object.assign(receiver, { limitsRates: true, now: () => now });
  for (const _ of range(1000)) await sync.check();
  const { waitMs } = await failureFrom(sync.check());
  await sync.send("add", [ANN]);
  now += waitMs;
  await sync.check();
});

test.each([
  [200, "<html>Sign in</html>"],
  [502, "<html>Bad gateway</html>"],
  [200, '{"code":0,"data":{}}'],
  [200, '{"data":{"custom_audience_file_id":1}}'],
])("HTTP %i %s is no acceptance", async (status, text) => {
  receiver.answer = () => new Response(text, { status });
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Unavailable);
});

test("a page that repeats the address of a renewal is not quoted", async () => {
  receiver.answer = ({ url }) => new Response(`Cannot reach ${url}`, { status: 502 });
  expect((await failureFrom(driveWith({}, "oaid").check())).message).toBe("HTTP 502");
});

test.each([
  [["phone:md5"], "", "会".repeat(10), undefined],
  [["phone:md5"], "", "会".repeat(11), "fit.longName"],
  [["phone:md5"], "1", "会".repeat(11), undefined],
  [["phone:md5", "oaid:md5"], "1", "VIP", "fit.typesApart"],
  [["wechat_openid"], "1", "VIP", "fit.needsSetting"],
])("the fit of %j in %j, %s", (types, id, name, code) => {
  expect(misfitOf(tencent, receiver.settings, types, { id, name })).toBe(code);
});
