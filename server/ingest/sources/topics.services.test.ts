import { gzipSync } from "node:zlib";
import protobuf from "protobufjs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { byEmail, membersOf, setAddresses } from "#testing/matching";
import { startTestServer } from "#testing/server";
import { startKafka } from "#testing/services/kafka";
import { startS3 } from "#testing/services/s3";
import { resultOf } from "#testing/stores";
import { eventually, streamsOf } from "#testing/streams";
import { startFollowing } from "./streams/supervisor";

let server;
let stores;
let api;
let kafka;
let s3;
let following;

const count = async (root) =>
  (await api.estimates.count.query({ rule: { version: 1, root } })).count;
const is = (tag, ...values) => ({ type: "tag", tag, in: values });
const read = (source) => streamsOf(server).read(source);
const caughtUp = (source) => streamsOf(server).caughtUp(source);
const load = async (source, reload) =>
  resultOf(stores, await api.sources.load.mutate({ source, reload }));
const send = (topic, messages, { partition = 0, key } = {}) =>
  kafka.send(
    topic,
    partition,
    messages.map((each) => (each.constructor === Object ? JSON.stringify(each) : each)),
    key,
  );
const usersWith = (prefix, ...columns) => ({
  type: "users",
  id: "id",
  tags: columns.map((column) => ({ type: "column", column, tag: prefix + column })),
});

async function follow(topic, format, mapping, origin = {}) {
  await api.sources.create.mutate({
    name: topic,
    origin: { type: "kafka", connection: "kafka", topic, format, ...origin },
    mapping,
  });
  return load(topic);
}

beforeAll(async () => {
  [server, kafka, s3] = await Promise.all([startTestServer(), startKafka(), startS3()]);
  ({ stores, trpc: api } = server);
  await api.workspace.update.mutate({ timeZone: "UTC" });
  await api.connections.create.mutate({
    name: "kafka",
    settings: { type: "kafka", brokers: kafka.brokers },
  });
  const { origin: endpoint, username: user, password } = new URL(s3.url);
  await api.connections.create.mutate({
    name: "s3",
    settings: { type: "s3", endpoint, bucket: s3.bucket, user },
    password,
  });
  following = startFollowing(stores);
}, 180_000);
afterAll(async () => {
  await following?.stop();
  await Promise.all([server?.close(), kafka?.stop(), s3?.stop()]);
});

// They run side by side because most of their time goes on joining a consumer group.
test.concurrent("JSON messages are events, once each, and what cannot be read is listed", async () => {
  const play = (id) => `{"id": ${id}, "at": 1709647628123, "item": {"name": "a"}}`;
  send("plays", [play("12345678901234567891"), play(2), "not json", '{"at": 1709647628123}']);
  send("plays", [play(2)], { partition: 3 });
  const mapping = { type: "events", id: "id", time: "at", eventName: "play" };
  expect(await follow("plays", "json", mapping)).toMatchObject({ events: 3, users: 2 });
  expect((await api.events.ofUser.query({ id: "12345678901234567891" })).events).toMatchObject([
    { time: "2024-03-05T14:07:08.123Z", properties: { "item.name": "a" } },
  ]);
  const { rejections } = await api.sources.rejections.query({ source: "plays" });
  expect(rejections.map(({ place, reason }) => `${place} ${reason.code}`)).toEqual([
    "0:2 source.badMessage",
    " import.rejectedRows",
  ]);

  send("plays", [play(2), "", play(3)], { partition: 1 });
  await caughtUp("plays");
  const played = async () =>
    Promise.all([1, 3, 4].map((gte) => count({ type: "event", event: "play", gte })));
  expect(await played()).toEqual([3, 1, 0]);
  await load("plays");
  expect(await played()).toEqual([3, 1, 0]);
});

test.concurrent("Protobuf messages are read with or without a registry's framing", async () => {
  const proto = `syntax = "proto3"; package shop; import "google/protobuf/timestamp.proto";
    message Person { uint64 id = 1; Plan plan = 2; repeated string likes = 3; google.protobuf.Timestamp seen = 4; }
    enum Plan { FREE = 0; PRO = 1; }`;
  // Written field by field, so that the reader is not checked against itself.
  const person = (id, plan) =>
    protobuf.Writer.create()
      .uint32(8)
      .uint64(id)
      .uint32(16)
      .uint32(plan)
      .uint32(26)
      .string("tea")
      .uint32(34)
      .fork()
      .uint32(8)
      .int64(1709647628)
      .ldelim()
      .finish();
  const framed = Buffer.concat([Buffer.from([0, 0, 0, 0, 7, 0]), person(101, 1)]);
  send("persons", [person(101, 0), person(102, 0), framed, Buffer.from([0x0f])]);
  const result = await follow("persons", "protobuf", usersWith("p_", "plan", "likes", "seen"), {
    proto,
    message: "shop.Person",
  });
  expect(result).toMatchObject({ users: 2 });
  expect(
    await Promise.all(
      [
        is("p_plan", "PRO"),
        is("p_plan", "FREE"),
        is("p_likes", "tea"),
        is("p_seen", "2024-03-05"),
      ].map(count),
    ),
  ).toEqual([1, 1, 2, 2]);
  expect((await read("persons")).rejected).toBe(1);
});

test.concurrent("Debezium's changes are applied, with its dates, decimals and unchanged values", async () => {
  const fields = [
    { field: "born", type: "int32", name: "io.debezium.time.Date" },
    {
      field: "spend",
      type: "bytes",
      name: "org.apache.kafka.connect.data.Decimal",
      parameters: { scale: "2" },
    },
  ];
  const change = (op, before, after, table = "people") => ({
    schema: { fields: [{ field: "after", fields }] },
    payload: { op, before, after, source: { db: "shop", table } },
  });
  // 19787 days is 2024-03-05, and FB 2E is -1234.
  const row = (id, bio) => ({ id, bio, born: 19787, spend: "+y4=" });
  const key = '{"id": "d1"}';
  send(
    "debezium",
    [
      change("r", null, row("d1", "long")),
      change("c", null, row("d2", "short")),
      change("c", null, row("d9", "long"), "other"),
    ],
    { key },
  );
  const mapping = {
    ...usersWith("d_", "bio", "born", "spend"),
    kinds: [{ tag: "d_spend", kind: "number" }],
  };
  await follow("debezium", "debezium", mapping, { table: "shop.people" });
  send(
    "debezium",
    [
      change("u", null, row("d1", "__debezium_unavailable_value")),
      change("d", { id: "d2" }, null),
      "",
    ],
    { key },
  );
  await caughtUp("debezium");
  expect(
    await Promise.all(
      [
        is("d_bio", "long"),
        { type: "has", tag: "d_bio" },
        is("d_born", "2024-03-05"),
        is("d_spend", -12.34),
      ].map(count),
    ),
  ).toEqual([1, 1, 1, 1]);

  send("debezium", [change("c", null, { id: "d3", born: 0, spend: "AA==" })], { key });
  await eventually(async () =>
    expect(await read("debezium")).toMatchObject({
      state: "paused",
      problem: { params: { column: "bio" } },
    }),
  );
});

test.concurrent("Canal's and TiCDC's changes are applied, and a repeat is not", async () => {
  const change = (type, data, old = null, commitTs = undefined) =>
    JSON.stringify({
      database: "shop",
      table: "people",
      pkNames: ["id"],
      isDdl: false,
      type,
      data,
      old,
    }).replace(/}$/, commitTs ? `,"_tidb":{"commitTs":${commitTs}}}` : "}");
  const row = (id, plan) => ({ id, plan });
  send("canal", [change("INSERT", [row("c1", "free"), row("c2", "free"), row("c3", "free")])]);
  await follow("canal", "canal", usersWith("c_", "plan"));
  send("canal", [
    change(
      "UPDATE",
      [row("c1", "pro"), row("c4", "free")],
      [{ plan: "free" }, { id: "c2", plan: "free" }],
    ),
    change("DELETE", [row("c3", "free")]),
    // A double cannot tell these three apart.
    '{"type":"TIDB_WATERMARK","isDdl":false,"data":null,"_tidb":{"watermarkTs":429918007904436226}}',
    change("INSERT", [row("c3", "free")], null, "429918007904436225"),
    change("INSERT", [row("c5", "pro")], null, "429918007904436227"),
    {
      database: "shop",
      table: "people",
      isDdl: true,
      type: "ALTER",
      sql: "ALTER TABLE people ADD x int",
    },
    change("INSERT", [row("c6", "pro")]),
  ]);
  const plans = () => Promise.all([is("c_plan", "pro"), is("c_plan", "free")].map(count));
  await eventually(async () =>
    expect(await read("canal")).toMatchObject({
      state: "paused",
      problem: { code: "source.tableAltered" },
    }),
  );
  expect(await plans()).toEqual([2, 1]);
  await api.sources.resume.mutate({ source: "canal" });
  await eventually(async () => expect(await plans()).toEqual([3, 1]));
});

test.concurrent("files are taken once their folder has its marker, and a rewritten one replaces its rows", async () => {
  const put = (Key, Body) =>
    s3.client.putObject({ Bucket: s3.bucket, Key, Body: Buffer.from(Body) });
  const sales = (...rows) => ["Buyer;Day;Total", ...rows].join("\r\n");
  await put("sales/day=1/a.csv", sales("s1;25.03.2024;1.200,50", "s2;25.03.2024;3,00", "short"));
  await put("sales/day=1/_SUCCESS", "");
  await put("sales/day=2/a.csv.gz", gzipSync(sales("s1;26.03.2024;0,50")));
  const origin = { type: "s3", connection: "s3", prefix: "sales/", marker: "_SUCCESS" };
  const mapping = { type: "events", id: "Buyer", time: "Day", eventName: "sale" };
  await api.sources.create.mutate({
    name: "sales",
    origin: { ...origin, reading: { decimalMark: "," } },
    mapping,
  });
  const spent = (gte) => count({ type: "event", event: "sale", measure: { sum: "Total" }, gte });
  expect(await load("sales")).toMatchObject({ events: 2 });
  expect([await spent(1200.5), await spent(1201), (await read("sales")).rejected]).toEqual([
    1, 0, 1,
  ]);
  await put("sales/day=2/_SUCCESS", "");
  expect(await load("sales")).toMatchObject({ events: 1 });
  expect(await load("sales")).toMatchObject({ rows: 0 });
  expect(await spent(1201)).toBe(1);
  await put("sales/day=1/a.csv", sales("s1;25.03.2024;7,00"));
  await load("sales");
  await s3.client.deleteObject({ Bucket: s3.bucket, Key: "sales/day=2/a.csv.gz" });
  await load("sales", true);
  expect([await spent(1), await spent(7.5), await spent(8)]).toEqual([1, 1, 0]);

  await put("users/1/a.csv", "id,tier\nf1,gold\nf2,gold");
  await put("users/2/a.csv", "id,tier\nf1,gold\nTotal,1");
  const ready = { type: "marker", connection: "s3", path: "users/done" };
  await api.sources.create.mutate({
    name: "tiers",
    origin: {
      type: "s3",
      connection: "s3",
      prefix: "users/",
      suffix: ".csv",
      newestOnly: true,
      ready,
    },
    mapping: usersWith("f_", "tier"),
  });
  await expect(load("tiers")).rejects.toMatchObject({ code: "source.notReady" });
  await put("users/done", "");
  expect(await load("tiers")).toMatchObject({ users: 1 });
  expect((await read("tiers")).rejected).toBe(1);
  expect(await stores.db.upload.count()).toBe(0);

  // A row with a stray cell neither clears its user nor holds up their withdrawal.
  const rule = { version: 1, root: is("f_tier", "gold") };
  await api.presets.setConsent.mutate({ key: "meta", rule });
  await put("users/3/a.csv", "id,tier\nf1,gold\nf2,gold\nf3,gold");
  await load("tiers");
  await put(
    "users/4/a.csv",
    "id,tier\nf1,gold,stray\nf2,no,stray\nf3,no,stray\nf3,gold\nf4,gold\nf5,gold",
  );
  await load("tiers");
  expect([await count(rule.root), await count(is("f_tier", "no"))]).toEqual([4, 1]);
  // Rejections add up over loads: the footer, then these three rows.
  expect((await read("tiers")).rejected).toBe(1 + 3);
});

test("a topic and a bucket can name their users by address", async () => {
  await setAddresses(stores, { m1: "one@x.example", m2: "two@x.example" });
  const named = (prefix) => ({ ...usersWith(prefix, "plan"), ...byEmail() });
  const having = (tag, plan) => membersOf(stores, is(tag, plan));
  const columns = ["mail", "plan"].map((name) => ({ name, type: "text" }));
  send("mailed", [
    { mail: "One@x.example", plan: "pro" },
    { mail: "who@x.example", plan: "pro" },
  ]);
  await follow("mailed", "json", named("t_"), { columns });
  send("mailed", [{ mail: "two@x.example", plan: "free" }]);
  await eventually(async () => expect(await having("t_plan", "free")).toEqual(["m2"]));
  expect(await having("t_plan", "pro")).toEqual(["m1"]);

  const Body = Buffer.from("mail,plan\n TWO@x.example,pro\nwho@x.example,pro");
  await s3.client.putObject({ Bucket: s3.bucket, Key: "mailed/a.csv", Body });
  const origin = { type: "s3", connection: "s3", prefix: "mailed/" };
  await api.sources.create.mutate({ name: "mailed files", origin, mapping: named("b_") });
  expect(await load("mailed files")).toMatchObject({ matched: 1, unmatched: 1 });
  expect(await having("b_plan", "pro")).toEqual(["m2"]);
});
