import { range } from "es-toolkit";
import { AdAccount, CustomAudience, FacebookAdsApi } from "facebook-nodejs-business-sdk";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { drive, failureFrom, misfitOf, sha256 } from "#testing/receivers/driver";
import { graphError, startMetaReceiver } from "#testing/receivers/meta";
import { BadRows, Denied, Stopped, Throttled, Unavailable } from "../kit/failures";
import { meta } from "./platform";

const [ANN, BOB, CY, PHONE] = ["ann", "bob", "cy", "phone"].map(sha256);
const DEVICE = "5f3a2b18-9c4d-4e7f-b8e2-17d3a1e69b25";

let receiver;
let sync;

async function open(settings, ...types) {
  const driver = drive(meta, { ...receiver.settings, ...settings }, ...types);
  await driver.create("Other");
  return driver;
}

beforeEach(async () => {
  receiver = await startMetaReceiver();
  sync = drive(meta, receiver.settings, "email:sha256");
  await sync.create("VIP");
});
afterEach(async () => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  await receiver.close();
  expect(receiver.violations).toEqual([]);
});

test("members are added and removed, and a batch can be sent twice", async () => {
  await sync.send("add", [ANN, BOB], "same");
  await sync.send("add", [ANN, BOB], "same");
  expect(await sync.send("remove", [ANN, CY])).toEqual({ rejected: [] });
  expect(receiver.members("VIP")).toEqual([BOB]);
});

test("a full batch is taken, and its size is read", async () => {
  expect(await sync.readStatus()).toEqual({ state: "Normal", isTrouble: false });
  await sync.send("add", range(meta.sending.batchSize).map(String).map(sha256));
  await sync.send("add", [ANN]);
  expect((await sync.readStatus()).size).toEqual({ low: 10_000, high: 11_000 });
});

test("a row may lack some of its types", async () => {
  const several = await open({}, "email:sha256", "phone:sha256", "gaid", "user");
  await several.send("add", [
    [ANN, "", "", "u1"],
    ["", PHONE, DEVICE, ""],
  ]);
  expect(receiver.members("Other")).toEqual([ANN, "u1", PHONE, DEVICE]);
});

test("Limited Data Use marks each row, and only when it is set", async () => {
  await sync.send("add", [ANN]);
  const limited = await open({ limitedDataUse: true }, "email:sha256");
  receiver.refused.add(BOB);
  expect((await limited.send("add", [ANN, BOB])).rejected).toMatchObject([{ index: 1 }]);
  expect(receiver.audiences.map(({ members }) => members.get(ANN))).toEqual([false, true]);
});

test("the connection test only reads, and the token is in no address", async () => {
  const { accountId, accessToken } = receiver.settings;
  await drive(meta, { ...receiver.settings, accountId: ` act_${accountId}` }, "user").check();
  expect(receiver.calls.slice(1).map(({ method }) => method)).toEqual(["GET"]);
  expect(receiver.calls.map(({ url }) => url).join()).not.toContain(accessToken);
  const dead = drive(meta, { ...receiver.settings, accessToken: "old" }, "user");
  await expect(dead.check()).rejects.toBeInstanceOf(Denied);
});

test("an app secret is proved on each kind of call, and never sent", async () => {
  receiver.appSecret = "an-app-secret";
  await expect(sync.check()).rejects.toBeInstanceOf(Stopped);
  const proving = await open({ appSecret: "an-app-secret" }, "email:sha256");
  await proving.check();
  await proving.send("remove", [ANN]);
  expect(JSON.stringify(receiver.calls)).not.toContain("an-app-secret");
});

test("the list has the customer-file audiences of every page", async () => {
  const made = range(60).map((n) => receiver.addAudience(`A${n}`, n % 2 ? "CUSTOM" : "LOOKALIKE"));
  const files = made.filter((_, n) => n % 2).map(({ id, name }) => ({ id, name }));
  expect(await sync.list()).toEqual([sync.target.remote, ...files]);
});

test("a paging link to another origin is not followed, and pages in a circle end", async () => {
  const other = await startMetaReceiver();
  const paging = { next: `${other.settings.endpoint}/v25.0/more`, cursors: { after: "again" } };
  receiver.answer = () => Response.json({ data: [], paging });
  const failure = await failureFrom(sync.list());
  await other.close();
  expect(failure).toBeInstanceOf(Unavailable);
  expect(other.calls).toEqual([]);
});

test("invalid entries are named from the samples, and the rest goes in", async () => {
  receiver.refused.add(BOB);
  expect((await sync.send("add", [ANN, BOB, "no digest", CY])).rejected).toEqual([
    { index: 1, reason: "Invalid format" },
    { index: 2, reason: "Invalid format" },
  ]);
  expect(receiver.members("VIP")).toEqual([ANN, CY]);
});

test("more invalid entries than samples fail the batch, naming those that are known", async () => {
  const failure = await failureFrom(sync.send("add", [ANN, ...range(101).map(String)]));
  expect(failure).toBeInstanceOf(BadRows);
  expect(failure.named.map(({ index }) => index)).toEqual(range(1, 101));
});

test.each([
  ["a list of IDs", [BOB], { rejected: [{ index: 1 }] }],
  ["a list of rows", [[BOB]], { rejected: [{ index: 1 }] }],
  ["a map by ID", { [BOB]: "Bad" }, { rejected: [{ index: 1, reason: "Bad" }] }],
  ["of no known shape", [{ entry: 1 }], { named: [] }],
  ["too many", [ANN, BOB], { named: [] }],
])("samples that are %s", async (_, invalid_entry_samples, outcome) => {
  receiver.answer = () =>
    Response.json({ num_received: 2, num_invalid_entries: 1, invalid_entry_samples });
  expect({ ...(await sync.send("add", [ANN, BOB]).catch((error) => error)) }).toMatchObject(
    outcome,
  );
});

test.each([
  [1, undefined, Unavailable],
  [2, undefined, Unavailable],
  [4, undefined, Throttled],
  [17, 2446079, Throttled],
  [613, undefined, Throttled],
  [80003, undefined, Throttled],
  [2650, 1870145, Throttled],
  [190, 463, Denied],
  [200, undefined, Denied],
  [200, 1870090, Stopped],
  [100, 33, Stopped],
  [2650, undefined, Stopped],
])("error %i/%s", async (code, subcode, kind) => {
  receiver.answer = () => graphError(code, subcode);
  const failure = await failureFrom(sync.send("add", [ANN]));
  expect(failure).toBeInstanceOf(kind);
  expect(failure.message).toContain(`code ${code}`);
});

test.each([
  ["x-business-use-case-usage", '{"1":[{"estimated_time_to_regain_access":19}]}', 19 * 60_000],
  ["x-business-use-case-usage", '{"1":[{"estimated_time_to_regain_access":0}]}', 300_000],
  ["x-ad-account-usage", '{"reset_time_duration":42}', 42_000],
  ["x-ad-account-usage", '{"ads_api_access_tier":"standard_access"}', 60_000],
  ["x-ad-account-usage", "no JSON", 300_000],
])("the wait after %s: %s", async (header, usage, waitMs) => {
  receiver.answer = () => graphError(17, undefined, { [header]: usage });
  expect((await failureFrom(sync.check())).waitMs).toBe(waitMs);
});

test("a new app's points run out after 20 writes, and the wait outlasts the block", async () => {
  let now = 0;
  Object.assign(receiver, { limitsRates: true, now: () => now });
  for (const _ of range(20)) await sync.send("add", [ANN]);
  now += (await failureFrom(sync.send("add", [BOB]))).waitMs;
  await sync.send("add", [CY]);
  receiver.throttle(1);
  await expect(sync.send("add", [BOB])).rejects.toBeInstanceOf(Throttled);
  expect(receiver.members("VIP")).toEqual([ANN, CY]);
});

test("a flagged audience is in trouble, and takes nothing", async () => {
  receiver.audiences[0].operation_status = { code: 471, description: "Flagged" };
  expect(await sync.readStatus()).toEqual({ state: "Flagged", isTrouble: true });
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Stopped);
});

test.each([
  [200, "<html>Sign in</html>"],
  [502, "<html>Bad gateway</html>"],
  [200, '{"num_received":0,"num_invalid_entries":0}'],
])("HTTP %i %s is no acceptance", async (status, text) => {
  receiver.answer = () => new Response(text, { status });
  await expect(sync.send("add", [ANN])).rejects.toBeInstanceOf(Unavailable);
});

test.each([
  [["email:sha256", "phone:sha256", "idfa", "user"], undefined],
  [["email:sha256", "phone"], "fit.noSuchHash"],
  [["imei"], "fit.noSuchType"],
  [["email:sha256", "idfa", "gaid"], "fit.typesApart"],
])("the fit of %j", (types, code) => {
  expect(misfitOf(meta, receiver.settings, types, sync.target.remote)).toBe(code);
});

test("Meta's own SDK makes the same requests", async () => {
  await sync.send("add", [ANN, BOB]);
  await sync.send("remove", [ANN]);
  await sync.readStatus();
  await sync.list();

  const { endpoint, accessToken, accountId } = receiver.settings;
  vi.spyOn(FacebookAdsApi, "GRAPH", "get").mockReturnValue(endpoint);
  // The SDK's HTTP client would otherwise go through a proxy that the environment names.
  vi.stubEnv("no_proxy", "127.0.0.1");
  const reportsCrashes = false;
  FacebookAdsApi.init(accessToken, "en_US", reportsCrashes);
  const ours = receiver.understood.splice(0);
  receiver.audiences.length = 0;
  const { Fields, Subtype, CustomerFileSource } = CustomAudience;
  const account = new AdAccount(`act_${accountId}`);
  const { id } = await account.createCustomAudience([], {
    [Fields.name]: "VIP",
    [Fields.subtype]: Subtype.custom,
    [Fields.customer_file_source]: CustomerFileSource.user_provided_only,
  });
  const change = (session_id, data) => ({
    session: { session_id, batch_seq: 1, last_batch_flag: true },
    payload: { schema: ["EMAIL"], data },
  });
  await new CustomAudience(id).createUser([], change(1, [[ANN], [BOB]]));
  await new CustomAudience(id).deleteUsers(change(2, [[ANN]]));
  await new CustomAudience(id).read([
    Fields.id,
    Fields.operation_status,
    Fields.approximate_count_lower_bound,
    Fields.approximate_count_upper_bound,
  ]);
  await account.getCustomAudiences([Fields.id, Fields.name, Fields.subtype], { limit: 100 });

  for (const { parameters } of ours)
    if (parameters.session) parameters.session.session_id = expect.any(Number);
  expect(receiver.understood).toEqual(ours);
  expect(receiver.members("VIP")).toEqual([BOB]);
});
