// Where formulas meet lookup tables, RFM, histories, rollbacks and erasure.
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { backdateHistory } from "#engine/layers/history/backdate";
import { unattended } from "#kernel/jobs/context";
import { ROLE_SCOPES } from "#shared/scopes";
import { importsOf } from "#testing/imports";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";
import { catchUpFormulas } from "./catch-up";
import { formulaTags } from "./refresh";

let server;
const { call, run, count, upload } = importsOf(() => server);
const KEPT = ["share", "rfm_recency", "rfm_frequency"];

const buy = (...lines) =>
  importEventsCsv(server.stores, ["id,time,event,sku,amount", ...lines].join("\n"));
const loadProducts = async (rows) =>
  run("/imports/lookups", {
    uploadId: await upload(`sku,category\n${rows}`),
    name: "products",
    key: "sku",
  });
const valuesOf = async (key) =>
  Object.fromEntries(
    (await call("GET", `/tags/${key}/values`)).values.map(({ value, count }) => [value, count]),
  );
async function flowsOf(tag) {
  const { values, flows } = await call("POST", "/movement", { tag, from: { daysAgo: 1 } });
  for (const { rule, users } of flows) expect(await count(rule.root)).toBe(users);
  return flows
    .map(({ from, to, users }) => `${values[from].value} > ${values[to].value}: ${users}`)
    .sort();
}

beforeAll(async () => {
  server = await startTestServer();
  await importCsv(server.stores, "id,budget\na,100\nb,100\nc,100");
  await loadProducts("p1,Tea\np2,Cups");
  await buy(
    "a,2024-03-01,buy,p1,60",
    "b,2024-02-01,buy,p2,70",
    "b,2024-02-02,buy,p1,10",
    "c,2024-01-01,buy,p1,5",
  );
});
afterAll(() => server.close());

const lookup = { table: "products", column: "category" };

test("adding up a looked-up column of words gives a warning", async () => {
  const definition = { event: "buy", aggregate: "sum", property: "sku", lookup };
  const { warnings } = await run("/behaviour-tags", { key: "words", definition });
  expect(warnings).toMatchObject([{ code: "event.notAllNumbers" }]);
});

test("a formula on a looked-up tag and RFM's tiers have a past, which erasure reaches", async () => {
  const by = [{ property: "sku", lookup }];
  const definition = { event: "buy", aggregate: "sum", property: "amount", by };
  await run("/behaviour-tags", { key: "spend", definition });
  const expression = "if(spend['tea'] / budget > 0.5, 'High', 'Low')";
  await run("/formula-tags", { key: "share", definition: { expression } });
  const { jobIds } = await call("POST", "/rfm", { key: "rfm", event: "buy", amount: "amount" });
  for (const jobId of jobIds) await resultOf(server.stores, { jobId });
  for (const key of ["share", "rfm"]) await call("PUT", `/tags/${key}/history`, { days: 30 });
  for (const key of KEPT) await backdateHistory(server.stores, key, 1);

  await loadProducts("p1,Cups\np2,Tea");
  await buy("c,2024-04-01,buy,p1,1", "c,2024-04-02,buy,p1,1");
  for (const key of ["spend", "rfm_recency", "rfm_frequency"])
    await run(`/behaviour-tags/${key}/refresh`);
  await run("/formula-tags/share/refresh");
  expect(await flowsOf("share")).toEqual(["High > Low: 1", "Low > High: 1", "Low > Low: 1"]);
  expect(await flowsOf("rfm")).toEqual([
    "At risk > Hibernating: 1",
    "Hibernating > Loyal: 1",
    "Promising > Hibernating: 1",
  ]);

  const mistake = await importCsv(server.stores, "id,budget\nc,-1\nb,1000\nd,5");
  await run("/formula-tags/share/refresh");
  expect(await valuesOf("share")).toEqual({ Low: 4 });
  await run(`/imports/${mistake.jobId}/rollback`);
  await run("/formula-tags/share/refresh");
  expect(await valuesOf("share")).toEqual({ High: 1, Low: 2 });

  expect((await call("GET", "/users/a/export")).pastValues).toContainEqual(
    expect.objectContaining({ tag: "share", values: ["High"] }),
  );
  await run("/erasures", { ids: ["a"] });
  expect(await flowsOf("share")).toEqual(["Low > High: 1", "Low > Low: 1"]);
  expect(await flowsOf("rfm")).toHaveLength(2);
});

test("a rollback removes its users from a formula's values and from every past day", async () => {
  await run("/formula-tags", { key: "known", definition: { expression: "isNotNull(budget)" } });
  for (const key of ["known", "budget"]) await call("PUT", `/tags/${key}/history`, { days: 30 });
  const mistake = await importCsv(server.stores, "id,budget\nb,7\nx,7\ny,7");
  await run("/formula-tags/known/refresh");
  for (const key of ["known", "budget"]) await backdateHistory(server.stores, key, 1);

  expect(await run(`/imports/${mistake.jobId}/rollback`)).toMatchObject({ removedUsers: 2 });
  const asOf = { daysAgo: 1 };
  expect(await valuesOf("known")).toEqual({ true: 2 });
  expect(await call("GET", "/tags/known")).toMatchObject({ users: 2 });
  expect(await count({ type: "has", tag: "known", asOf })).toBe(2);
  expect(await count({ type: "tag", tag: "budget", in: [7], asOf })).toBe(1);
  expect(await count({ type: "not", child: { type: "has", tag: "budget" } })).toBe(0);
});

test("a refresh that a rollback overtakes does not bring its users back", async () => {
  const mistake = await importCsv(server.stores, "id,budget\nz,7");
  const { assign } = formulaTags.kind;
  vi.spyOn(formulaTags.kind, "assign").mockImplementationOnce(async (...given) => {
    const assigned = await assign(...given);
    await run(`/imports/${mistake.jobId}/rollback`);
    return assigned;
  });
  await catchUpFormulas(unattended(server.stores), [], ["known"]);
  expect(await count({ type: "all" })).toBe(2);
});

test("a formula stays personal when a rollback deletes the tag that it repeats", async () => {
  const mistake = await importCsv(server.stores, "id,surname\nb,Okafor");
  await call("PATCH", "/tags/surname", { personal: true });
  await run("/formula-tags", { key: "greeting", definition: { expression: "surname" } });
  await call("PUT", "/tags/greeting/history", { days: 30 });
  await call("PATCH", "/formula-tags/greeting", { definition: { expression: "'Friend'" } });
  await run(`/imports/${mistake.jobId}/rollback`);
  expect(await call("GET", "/tags/greeting")).toMatchObject({ personal: true });
});

test("what is made from a formula is hidden for a restricted origin that has been deleted", async () => {
  await importCsv(server.stores, "id,debt\nb,5");
  await call("PATCH", "/tags/debt", { restricted: true });
  await run("/formula-tags", { key: "owed", definition: { expression: "debt" } });
  await call("PUT", "/tags/owed/history", { days: 30 });
  await call("PATCH", "/formula-tags/owed", { definition: { expression: "budget" } });
  await call("DELETE", "/tags/debt");

  const { trpc, stores } = server;
  const rule = { version: 1, root: { type: "has", tag: "owed" } };
  await trpc.audiences.save.mutate({ name: "Debtors", rule });
  const { snapshotId } = await run("/audiences/Debtors/snapshots");
  await resultOf(stores, await trpc.snapshots.save.mutate({ id: snapshotId, name: "Frozen" }));
  await call("DELETE", "/audiences/Debtors");
  await call("DELETE", "/tags/owed");

  const viewer = server.trpcWith(await server.keyWith(ROLE_SCOPES.viewer));
  expect(await viewer.audiences.summaries.query()).toEqual([]);
  const { deletedRestricted } = (await stores.catalog.read()).secrets;
  expect(deletedRestricted.map(({ key }) => key).sort()).toEqual(["debt", "owed"]);
});

test("a formula's values and past stay as guarded as the tags that they came from", async () => {
  await importCsv(server.stores, "id,illness,ward\nb,flu,North");
  const has = (tag) => ({ version: 1, root: { type: "has", tag } });
  const inAudience = { version: 1, root: { type: "audience", audience: "Patients" } };
  const by = (rule) => ({ values: [{ value: "Yes", rule }] });
  await server.trpc.audiences.save.mutate({ name: "Patients", rule: has("illness") });
  for (const [key, rule] of Object.entries({ near: has("illness"), far: inAudience }))
    await call("POST", "/tags", { key, definition: by(rule) });
  const formulas = { is_near: "isNotNull(near)", is_far: "isNotNull(far)", place: "ward" };
  for (const [key, expression] of Object.entries(formulas))
    await run("/formula-tags", { key, definition: { expression } });
  for (const key of ["is_far", "place"]) await call("PUT", `/tags/${key}/history`, { days: 30 });

  // Each gives up its input, and only then is that guarded.
  const definition = by(has("budget"));
  await server.trpc.tags.redefine.mutate({ key: "near", definition, confirm: true });
  await server.trpc.audiences.save.mutate({ name: "Patients", rule: has("budget") });
  await call("PATCH", "/formula-tags/place", { definition: { expression: "near" } });
  for (const key of ["is_far", "place"]) await run(`/formula-tags/${key}/refresh`);
  await call("PATCH", "/tags/illness", { restricted: true });
  await call("PATCH", "/tags/ward", { personal: true });

  const viewer = server.trpcWith(await server.keyWith(ROLE_SCOPES.viewer));
  const seen = async () =>
    (await viewer.formulas.list.query()).formulas.flatMap(({ key }) =>
      key in formulas ? key : [],
    );
  expect(await seen()).toEqual(["place"]);
  await run("/formula-tags/is_near/refresh");
  expect(await seen()).toEqual(["is_near", "place"]);
  await call("DELETE", "/tags/illness");
  expect(await seen()).toEqual(["is_near", "place"]);
  await call("PUT", "/tags/is_far/history", { days: null });
  await run("/formula-tags/is_far/refresh");
  expect(await seen()).toEqual(["is_near", "is_far", "place"]);

  expect(await call("GET", "/tags/place")).toMatchObject({ personal: true });
  await call("DELETE", "/tags/ward");
  expect(await call("GET", "/tags/place")).toMatchObject({ personal: true });
});

test("RFM's scores are restricted along with its tiers, and its amount must be a number", async () => {
  await expect(
    server.trpc.rfm.create.mutate({ key: "other", event: "Buy", amount: "sku" }),
  ).rejects.toMatchObject({ data: { notice: { code: "rfm.noAmounts" } } });
  const restricted = async () =>
    (await server.stores.catalog.read()).tags.flatMap((tag) => (tag.restricted ? tag.key : []));
  await call("PATCH", "/tags/rfm", { restricted: true });
  expect(await restricted()).toEqual(["rfm", "rfm_recency", "rfm_frequency", "rfm_monetary"]);
  await call("PATCH", "/tags/rfm", { restricted: false });
  expect(await restricted()).toEqual([]);
});

test("a derived tag keeps a value that a formula compares it with", async () => {
  await run("/formula-tags", { key: "agrees", definition: { expression: "near = 'YES'" } });
  const values = [{ value: "Sure", rule: { version: 1, root: { type: "has", tag: "budget" } } }];
  await expect(
    server.trpc.tags.redefine.mutate({ key: "near", definition: { values }, confirm: true }),
  ).rejects.toMatchObject({ data: { notice: { code: "tag.valueInUse" } } });
});
