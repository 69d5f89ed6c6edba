import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listProcedures } from "#main/http/procedures";
import { SCOPES } from "#shared/scopes";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { systemActor } from "../actor/actor";
import { storeUpload } from "../uploads/uploads";
import { storesFor } from "./view";

// Every name and value that must not get out has this in it.
const SECRET = /secret/i;
const DECOYS = {
  secret_income: "nosuch_income",
  secret_tier: "nosuch_tier",
  "Secret rich": "Nosuch rich",
  "Secret nested": "Nosuch nested",
};

let server;
let outsider;
let outsiderKey;
const made = {};

const rule = (root) => ({ version: 1, root });
const has = (tag) => ({ type: "has", tag });
const inAudience = (audience) => ({ type: "audience", audience });
const graphOf = (content) => ({
  nodes: [
    { id: "result", content: { type: "result" } },
    { id: "n1", content },
  ],
  edges: [{ source: "n1", target: "result" }],
});

/** The answer or the refusal, as text. */
function call(client, name, input) {
  const { type } = listProcedures().find((procedure) => procedure.name === name);
  const [feature, action] = name.split(".");
  return client[feature][action][type === "query" ? "query" : "mutate"](input).then(
    (answer) => JSON.stringify(answer),
    (error) => `refused ${JSON.stringify(error.data)}`,
  );
}

beforeAll(async () => {
  server = await startTestServer();
  const { stores, trpc: admin } = server;
  outsiderKey = await server.keyWith(SCOPES.filter((scope) => scope !== "tags:restricted"));
  outsider = server.trpcWith(outsiderKey);
  const save = (name, root) => admin.audiences.save.mutate({ name, rule: rule(root) });

  const lines = (cell) => Array.from({ length: 200 }, (_, id) => `${id},${cell(id)}`).join("\n");
  made.openImport = await importCsv(
    stores,
    `id,city\n${lines((id) => (id % 2 ? "Oslo" : "Lima"))}`,
  );
  made.import = await importCsv(
    stores,
    `id,secret_income\n${lines((id) => (id % 2 ? "secret high" : "secret low"))}\n,secret row`,
  );
  const rich = { type: "tag", tag: "secret_income", in: ["secret high"] };
  const oslo = { type: "tag", tag: "city", in: ["Oslo"] };
  await save("Open", oslo);
  await save("Secret rich", { type: "and", children: [rich, inAudience("Open")] });
  const values = [
    { value: "secret top", rule: rule(inAudience("Secret rich")) },
    { value: "secret rest", rule: rule(has("city")) },
  ];
  await admin.tags.create.mutate({ key: "secret_tier", definition: { values } });
  await save("Secret nested", has("secret_tier"));

  // Its first version used the tag, and its drawing still has a loose node on it.
  await save("Reformed", rich);
  const graph = graphOf(oslo);
  graph.nodes.push({ id: "n2", content: rich });
  const positions = Object.fromEntries(graph.nodes.map(({ id }) => [id, { x: 0, y: 0 }]));
  await admin.canvas.save.mutate({
    audience: "Reformed",
    expectedVersion: 1,
    name: "Reformed",
    description: "",
    drawing: { version: 1, ...graph, positions },
  });

  await save("Secret deleted", rich);
  made.package = await admin.packages.create.mutate({ audience: "Secret deleted" });
  await resultOf(stores, made.package);
  await admin.links.toPackage.mutate({ id: made.package.id });
  await admin.users.explain.query({ id: "1", audience: "Secret deleted" });
  await admin.audiences.delete.mutate({ audience: "Secret deleted" });

  const arms = [{ name: "A", percent: 100 }];
  for (const delivery of [
    { name: "Secret campaign", audience: "Secret rich", arms },
    {
      name: "Table",
      audience: "Reformed",
      outputs: [{ preset: "csv", columns: ["secret_income"] }],
    },
  ]) {
    made[delivery.name] = await resultOf(stores, await admin.deliveries.create.mutate(delivery));
  }
  await admin.presets.setConsent.mutate({ key: "meta", rule: rule(rich) });
  const { modelId } = await resultOf(
    stores,
    await admin.lookalikes.train.mutate({ seed: "Secret rich", useDefiningTags: true }),
  );
  made.modelId = modelId;

  const origin = { type: "warehouse", database: "dw", table: "people" };
  const mapping = {
    type: "users",
    id: "id",
    tags: [{ type: "column", column: "secret_income" }],
    replace: true,
  };
  made.source = await stores.db.source.create({
    data: { name: "Payroll", foldedName: "payroll", origin, mapping, createdBy: "test" },
  });
  await admin.tags.update.mutate({ key: "secret_income", restricted: true });
});
afterAll(() => server.close());

/** Calls that name nothing secret, and that show an admin something secret all the same. */
const LISTINGS = [
  ["tags.list"],
  ["tags.get", { key: "city" }],
  ["audiences.list", {}],
  ["audiences.summaries"],
  ["audiences.summary", { audience: "Open" }],
  ["audiences.get", { audience: "Open" }],
  ["audiences.version", { audience: "Reformed", version: 1 }],
  ["audiences.delete", { audience: "Open" }],
  ["tags.delete", { key: "city" }],
  ["canvas.open", { audience: "Reformed" }],
  ["reports.tgi", { audiences: ["Open"] }],
  ["users.get", { id: "1" }],
  ["packages.list", {}],
  ["deliveries.list", {}],
  ["deliveries.get", { id: "Table" }],
  ["snapshots.list", {}],
  ["presets.list"],
  ["lookalikes.list", {}],
  ["jobs.list", {}],
  ["sources.list"],
  ["audit.list", {}],
];

test("nothing that is listed names a restricted tag or what is built on it", async () => {
  for (const [name, input] of LISTINGS) {
    expect(await call(server.trpc, name, input), name).toMatch(SECRET);
    expect(await call(outsider, name, input), name).not.toMatch(SECRET);
  }
  const { entries } = await server.trpc.audit.list.query({ limit: 500 });
  for (const { id } of entries)
    expect(await call(outsider, "audit.get", { id })).not.toMatch(SECRET);
  expect((await outsider.audit.list.query({ search: "secret" })).entries).toEqual([]);
  expect((await outsider.jobs.list.query({})).jobs.map(({ id }) => id)).toEqual([
    made.Table.jobId,
    made.openImport.jobId,
  ]);

  const reformed = { audience: "Reformed" };
  expect(await outsider.audiences.versions.query(reformed)).toMatchObject({
    versions: [{ version: 2 }],
    total: 1,
  });
  expect(
    (await outsider.audiences.sizes.query(reformed)).points.map(({ version }) => version),
  ).toEqual([2]);
  for (const [name, input] of [
    ["audiences.movement", { version: 2, from: 1 }],
    ["audiences.restore", { version: 1 }],
  ]) {
    expect(await call(outsider, name, { ...reformed, ...input })).toContain("audience.noVersion");
  }
});

test("asking for one by name is answered exactly as for one that does not exist", async () => {
  const onRule = (root) => [
    ...["count", "explain", "reach", "sample"].map((name) => [
      `estimates.${name}`,
      { rule: rule(root) },
    ]),
    ...["count", "waterfall"].map((name) => [`canvas.${name}`, { graph: graphOf(root) }]),
    ["audiences.save", { name: "Attempt", rule: rule(root) }],
    ["tags.create", { key: "attempt", definition: { values: [{ value: "a", rule: rule(root) }] } }],
  ];
  const onTag = (key) => [
    ...onRule(has(key)),
    ...["get", "values", "histogram", "update", "editValues", "delete"].map((name) => [
      `tags.${name}`,
      { key },
    ]),
    ["tags.updateMany", { keys: [key], restricted: false }],
    ["packages.create", { audience: "Open", preset: "csv", columns: [key] }],
    ["tags.retype", { key, kind: "number" }],
    ["reports.tgi", { audiences: ["Open"], tags: [key] }],
    ["reports.tgi", { audiences: ["Open"], within: [{ tag: key, value: "a" }] }],
    ["reports.crossTab", { audiences: ["Open"], cross: ["city", key] }],
    ["reports.create", { audiences: ["Open"], cross: ["city", key] }],
  ];
  const onAudience = (audience) => [
    ...onRule(inAudience(audience)),
    ...["get", "summary", "versions", "sizes", "edit", "delete"].map((name) => [
      `audiences.${name}`,
      { audience },
    ]),
    ...["canvas.open", "packages.list", "packages.create"].map((name) => [name, { audience }]),
    ...["list", "take", "schedule"].map((name) => [`snapshots.${name}`, { audience }]),
    ["deliveries.create", { audience, name: "Attempt" }],
    ["memberships.check", { audience, id: "1" }],
    ["audiences.duplicate", { audience, name: "Copy" }],
    ["reports.tgi", { audiences: ["Open"], baseline: audience }],
    ["reports.create", { audiences: [audience] }],
    ["users.explain", { id: "1", audience }],
    ["overlap.measure", { audiences: ["Open", audience] }],
    ["lookalikes.train", { seed: "Open", pool: audience }],
    [
      "lift.measure",
      { treatment: "Open", control: audience, outcome: { type: "tag", tag: "city" } },
    ],
  ];
  for (const [secret, decoy] of Object.entries(DECOYS)) {
    const calls = secret.includes("_") ? onTag : onAudience;
    for (const [index, [name, input]] of calls(secret).entries()) {
      const unknown = await call(outsider, name, calls(decoy)[index][1]);
      expect(unknown, name).toMatch(/unknownTag|unknownAudience|notFound|badRule/);
      expect((await call(outsider, name, input)).replaceAll(secret, decoy), name).toBe(unknown);
    }
  }
});

test("its jobs, files, packages and sources are not found", async () => {
  for (const path of [
    `/jobs/${made.import.jobId}`,
    `/jobs/${made.package.jobId}`,
    `/imports/${made.import.jobId}/rejected`,
    `/packages/${made.package.id}`,
    `/packages/${made.package.id}/file`,
    `/sources/${made.source.id}`,
    `/lookalikes/${made.modelId}`,
  ]) {
    expect((await server.rest("GET", path)).status, path).toBe(200);
    expect((await server.rest("GET", path, undefined, { key: outsiderKey })).status, path).toBe(
      404,
    );
  }
});

test("it cannot be previewed, overwritten or replaced by a namesake", async () => {
  const file = Readable.from([Buffer.from("id,secret_income\n1,x\n")]);
  const { id: uploadId } = await storeUpload(server.stores, "users.csv", file);
  expect((await outsider.imports.preview.query({ uploadId })).columns[1].existing).toBeNull();
  expect(await call(outsider, "imports.users", { uploadId, id: "id" })).toContain("tag.keyTaken");
  const namesake = { name: "Secret rich", rule: rule(has("city")) };
  expect(await call(outsider, "audiences.save", namesake)).toContain("audience.nameTaken");
  expect(await call(outsider, "tags.update", { key: "city", restricted: true })).toContain(
    "auth.missingScope",
  );
});

test("deleting it does not bring its history to light", async () => {
  const admin = server.trpc;
  await admin.presets.setConsent.mutate({ key: "meta", rule: null });
  await admin.deliveries.delete.mutate({ id: "Secret campaign" });
  await admin.audiences.delete.mutate({ audience: "Secret campaign · A" });
  await admin.audiences.delete.mutate({ audience: "Secret nested" });
  await admin.tags.delete.mutate({ key: "secret_tier" });
  await admin.audiences.delete.mutate({ audience: "Secret rich" });
  const { outputs } = await admin.deliveries.get.query({ id: "Table" });
  await admin.deliveries.removeOutput.mutate({ id: outputs[0].id });
  await admin.tags.delete.mutate({ key: "secret_income" });
  for (const [name, input] of LISTINGS.filter(([name]) => !name.endsWith(".delete"))) {
    expect(await call(outsider, name, input), name).not.toMatch(SECRET);
  }
});

test("its column is restricted when it is loaded again, and others cannot load it", async () => {
  const { stores, trpc: admin } = server;
  await importCsv(stores, "id,ailment\nu1,flu");
  await admin.tags.update.mutate({ key: "ailment", restricted: true });
  await admin.tags.delete.mutate({ key: "ailment" });
  const importer = { ...systemActor, scopes: ["imports:write"] };
  await expect(importCsv(storesFor(importer, stores), "id,Ailment\nu1,flu")).rejects.toMatchObject({
    code: "tag.keyTaken",
  });
  await importCsv(stores, "id,tag,value\nu1,Ailment,flu");
  expect(await admin.tags.get.query({ key: "ailment" })).toMatchObject({ restricted: true });
});

test("a key that is also one of Corral's own words hides only what names the tag", async () => {
  const { stores, trpc: admin } = server;
  const keys = ["file", "choice", "read"];
  const naming = await importCsv(stores, `id,${keys}\n1,a,b,c`);
  const other = await importCsv(stores, "id,colour\n1,red", {
    kinds: [{ column: "colour", kind: "choice" }],
  });
  await admin.tags.updateMany.mutate({ keys, restricted: true });
  await server.keyWith(["tags:read"]);

  const jobs = (await outsider.jobs.list.query({})).jobs.map(({ id }) => id);
  const { entries } = await outsider.audit.list.query({});
  for (const shown of [jobs, entries.map(({ subjectId }) => subjectId)]) {
    expect(shown).toContain(other.jobId);
    expect(shown).not.toContain(naming.jobId);
  }
  expect(entries[0].action).toBe("key.create");
  expect(entries.filter(({ subjectId }) => keys.includes(subjectId))).toEqual([]);
});

test("a save by someone who cannot see a loose node keeps it, and all the others", async () => {
  const graph = graphOf(has("city"));
  graph.nodes.push(
    { id: "n2", content: has("secret_income") },
    { id: "n3", content: { type: "not" }, off: true },
    { id: "n4", content: { type: "all" } },
  );
  graph.edges.push({ source: "n2", target: "n3" });
  const drawn = { name: "Sketch", description: "" };
  const drawing = { version: 1, ...graph, positions: { n2: { x: 5, y: 7 } } };
  await server.trpc.canvas.save.mutate({ ...drawn, expectedVersion: 0, drawing });

  const seen = (await outsider.canvas.open.query({ audience: "Sketch" })).drawing;
  expect(seen.nodes.map(({ id }) => id)).toEqual(["result", "n1", "n3", "n4"]);
  seen.nodes.push({ id: "n2", content: has("city") });
  await outsider.canvas.save.mutate({
    ...drawn,
    audience: "Sketch",
    expectedVersion: 1,
    drawing: seen,
  });

  const kept = (await server.trpc.canvas.open.query({ audience: "Sketch" })).drawing;
  expect(kept.nodes).toEqual([...seen.nodes, { id: "n5", content: has("secret_income") }]);
  expect([kept.edges.at(-1), kept.positions.n5]).toEqual([
    { source: "n5", target: "n3" },
    { x: 5, y: 7 },
  ]);
});
