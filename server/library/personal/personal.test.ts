import { afterAll, beforeAll, expect, test } from "vitest";
import { ROLE_SCOPES, SCOPES } from "#shared/scopes";
import { define, track } from "#testing/reading";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

// Every value that must not get out has one of these in it.
const PERSONAL = /private|138001/i;
const REFUSED = /are personal/;
const ids = Array.from({ length: 400 }, (_, id) => id);
const rule = (root) => ({ version: 1, root });
const audiences = ["Even"];
const event = "Joined";

let server;
let admin;
let viewer;
/** Has every scope but those for identifiers. */
let staff;
const made = {};

beforeAll(async () => {
  server = await startTestServer();
  admin = server.trpc;
  viewer = server.trpcWith(await server.keyWith([...ROLE_SCOPES.viewer]));
  const scopes = SCOPES.filter((scope) => !scope.startsWith("identifiers:"));
  made.staffKey = await server.keyWith(scopes);
  staff = server.trpcWith(made.staffKey);

  const rows = ids.map((id) => [
    `u${id}`,
    id % 2 === 0,
    `private${id % 40}@example.com`,
    13_800_100_000 + id,
    `Private ${id % 2 === 0 && id % 10 > 0 ? "one" : "two"}`,
    id % 8 === 0 ? "private.slip@example.com" : ["Oslo", "Lima", "Pune"][id % 3],
  ]);
  await importCsv(server.stores, ["id,even,extra,number,faith,town", ...rows].join("\n"));
  await track(
    server,
    ids.slice(0, 30).map((id) => ({
      userId: `u${id}`,
      event,
      properties: {
        to: `private${id}@example.com`,
        Nick: `private ${id % 3}`,
        plan: "free",
        tel: 13_800_100 + id,
      },
    })),
  );
  await admin.audiences.save.mutate({
    name: "Even",
    rule: rule({ type: "tag", tag: "even", in: [true] }),
  });
  const save = async (draft) => {
    const report = await admin.reports.create.mutate({ audiences, ...draft });
    await resultOf(server.stores, report);
    return report.id;
  };
  // These are made while `faith` and `Nick` are still ordinary.
  made.report = await save({});
  made.narrowed = await save({ within: [{ tag: "FAITH", value: "Private one" }] });
  made.model = await resultOf(server.stores, await admin.lookalikes.train.mutate({ seed: "Even" }));
  made.package = await admin.packages.create.mutate({
    audience: "Even",
    preset: "csv",
    columns: ["faith"],
  });
  await resultOf(server.stores, made.package);
  await admin.links.toPackage.mutate({ id: made.package.id });
  const definition = { event, aggregate: "latest", property: "nick" };
  await resultOf(
    server.stores,
    await admin.behaviours.create.mutate({ key: "latest", definition }),
  );
  await resultOf(
    server.stores,
    await admin.behaviours.create.mutate({
      key: "highest",
      definition: { event, aggregate: "max", property: "tel" },
    }),
  );
  for (const [name, columns] of [
    ["whole", "any(mapFilter((name, text) -> name LIKE 'N%', properties)) AS own"],
    ["both", "any(properties['plan']) AS plan, any(properties['to']) AS other"],
  ]) {
    await define(server, {
      name,
      query: `SELECT event, ${columns} FROM events GROUP BY event`,
      key: "event",
    });
  }
  for (const name of ["to", "Nick", "plan", "tel"]) {
    const query = `SELECT properties['${name}'] AS item, count() AS times FROM events GROUP BY item`;
    await define(server, { name, query, key: "item" });
  }
  const labels = [{ value: "Private one", label: "First" }];
  await admin.tags.editValues.mutate({ key: "faith", labels });
  await admin.tags.update.mutate({ key: "faith", personal: true });
  await admin.events.markProperty.mutate({ event: "joined", property: "NICK", personal: true });
  await admin.events.markProperty.mutate({ event, property: "plan", personal: false });
});
afterAll(() => server?.close());

test("tags and properties are personal by their look, by a mark, or by the property that they repeat", async () => {
  const { tags } = await viewer.tags.list.query();
  expect(tags.flatMap(({ key, personal }) => (personal ? key : [])).sort()).toEqual([
    "extra",
    "faith",
    "highest",
    "latest",
    "number",
  ]);
  expect((await viewer.events.properties.query({ event })).properties).toMatchObject([
    { name: "Nick", personal: true, personalMark: true },
    { name: "plan", personal: false, personalMark: false },
    { name: "tel", personal: true, personalMark: null },
    { name: "to", personal: true, personalMark: null },
  ]);
});

const ofTag = (key) => [
  ["tags.values", { key }],
  ["reports.tgi", { audiences, tags: [key] }],
  ["reports.crossTab", { audiences, cross: ["even", key] }],
  ["analyses.trend", { event, breakdown: { tag: key } }],
];
const ofProperty = (property) => [
  ["events.values", { event, property }],
  ["events.values", { event, property, search: "1", limit: 1 }],
  ["analyses.topValues", { event, property }],
  ["analyses.trend", { event, breakdown: { property } }],
  ["metrics.top", { metric: property }],
];

function query(client, name, input) {
  const [feature, action] = name.split(".");
  return client[feature][action].query(input);
}

test.each([
  ...["extra", "faith", "latest"].flatMap(ofTag),
  ...["to", "Nick", "tel"].flatMap(ofProperty),
  ["metrics.top", { metric: "whole" }],
  ["metrics.top", { metric: "both" }],
  ["tags.histogram", { key: "number" }],
  ["reports.tgi", { audiences, within: [{ tag: "faith", value: "private one" }] }],
])("%s of %j is answered to an admin and refused to a viewer", async (name, input) => {
  expect(JSON.stringify(await query(admin, name, input))).toMatch(PERSONAL);
  await expect(query(viewer, name, input)).rejects.toThrow(REFUSED);
});

test("what may be read has no personal value in it, and no stray address", async () => {
  for (const [name, input] of [
    ["tags.list"],
    ["tags.get", { key: "faith" }],
    ["reports.list", {}],
    ["reports.savedTgi", { id: made.report }],
    ["reports.savedTgi", { id: made.report, tags: ["town"] }],
    ["reports.tgi", { audiences }],
    ["lookalikes.get", { id: made.model.modelId }],
    ["users.get", { id: "u0" }],
    ["events.ofUser", { id: "u0" }],
    ...ofTag("town"),
  ]) {
    expect(JSON.stringify(await query(admin, name, input)), name).toMatch(PERSONAL);
    expect(JSON.stringify(await query(staff, name, input)), name).not.toMatch(PERSONAL);
  }
  await expect(viewer.reports.savedTgi.query({ id: made.narrowed })).rejects.toThrow(
    "no such report",
  );
  expect((await viewer.metrics.top.query({ metric: "plan" })).rows).toMatchObject([
    { key: "free" },
  ]);
});

test("a property that looks personal is not summed for a viewer", async () => {
  await expect(viewer.analyses.trend.query({ event, sum: "tel" })).rejects.toThrow(REFUSED);
  await expect(
    viewer.analyses.topValues.query({ event, property: "plan", sum: "tel" }),
  ).rejects.toThrow(REFUSED);
});

test("a job's warnings quote no cell to a viewer", async () => {
  const identifiers = [{ type: "phone", column: "phone" }];
  await importCsv(server.stores, "id,phone\nu1,private line", { identifiers });
  const latest = async (client) =>
    JSON.stringify(await client.jobs.list.query({ kind: "import-users", limit: 1 }));
  expect(await latest(admin)).toMatch(PERSONAL);
  expect(await latest(viewer)).not.toMatch(PERSONAL);
  expect(await latest(viewer)).toContain("could not be put in international form");
});

test("a report or a lookalike that names no tags leaves the personal ones out", async () => {
  const { tags } = await admin.reports.tgi.query({ audiences });
  expect(tags.map(({ key }) => key).sort()).toEqual(["even", "town"]);
  const { modelId } = await resultOf(
    server.stores,
    await admin.lookalikes.train.mutate({ seed: "Even" }),
  );
  expect((await admin.lookalikes.get.query({ id: modelId })).tags).toEqual(["town"]);
});

test("a personal column takes the scope for exporting identifiers, in an earlier package too", async () => {
  const { id } = made.package;
  const withColumn = (key) => ({ preset: "csv", columns: [key] });
  for (const attempt of [
    () => staff.packages.create.mutate({ audience: "Even", ...withColumn("EXTRA") }),
    () =>
      staff.deliveries.create.mutate({
        audience: "Even",
        name: "Out",
        outputs: [withColumn("extra")],
      }),
    () => staff.links.toPackage.mutate({ id }),
  ]) {
    await expect(attempt()).rejects.toThrow("identifiers:export");
  }
  const headers = { authorization: `Bearer ${made.staffKey}` };
  expect((await fetch(`${server.url}/api/v1/packages/${id}/file`, { headers })).status).toBe(403);
  expect((await staff.packages.get.query({ id })).links).toMatchObject([{ url: null }]);
  await resultOf(
    server.stores,
    await staff.packages.create.mutate({ audience: "Even", ...withColumn("even") }),
  );
});

test("only someone who sees identifiers can say that values are not personal", async () => {
  const marking = { event, property: "to", personal: false };
  await expect(staff.tags.update.mutate({ key: "extra", personal: false })).rejects.toThrow(
    "identifiers:read",
  );
  await expect(staff.events.markProperty.mutate(marking)).rejects.toThrow("identifiers:read");
  await admin.tags.updateMany.mutate({ keys: ["extra"], personal: false });
  await admin.events.markProperty.mutate(marking);
  for (const [name, input] of [...ofTag("extra"), ...ofProperty("to")]) {
    expect(await query(viewer, name, input)).toMatchObject({
      ...(await query(admin, name, input)),
      ...(name.startsWith("reports") && { dataVersion: {} }),
    });
  }
});

test("a tag that was marked stays personal when it is deleted and loaded again", async () => {
  await admin.tags.delete.mutate({ key: "faith" });
  expect(JSON.stringify(await viewer.reports.savedTgi.query({ id: made.report }))).not.toMatch(
    PERSONAL,
  );
  await importCsv(server.stores, "id,Faith\nu1,Private one");
  await expect(viewer.tags.values.query({ key: "faith" })).rejects.toThrow(REFUSED);
});
