import { afterAll, beforeAll, expect, test } from "vitest";
import { startErasure } from "#admin/privacy/erasure/job";
import { systemActor } from "#kernel/actor/actor";
import { startDeployment } from "#testing/deployment";
import {
  byEmail,
  csv,
  expectJunkToMatchNobody,
  expectRandomFilesToMatch,
  setAddresses,
} from "#testing/matching";
import { emailOf, idsOf } from "#testing/opt-outs";
import { importCsv, resultOf } from "#testing/stores";

let deployment;
let stores;

beforeAll(async () => {
  deployment = await startDeployment();
  stores = await deployment.openInstance();
});
afterAll(async () => {
  await stores?.close();
  await deployment.stop();
});

test("random files reach the users that a plain search finds, on either shard", () =>
  expectRandomFilesToMatch(stores));

test("a placeholder or a blocked value matches nobody, raw or hashed, and makes nobody", () =>
  expectJunkToMatchNobody(stores));

test("the addresses of users who were erased on either shard make no new users", async () => {
  const ids = idsOf("gone", 200);
  await setAddresses(stores, Object.fromEntries(ids.map((id) => [id, emailOf(id)])));
  await resultOf(stores, await startErasure(stores, systemActor, { ids }));
  const file = csv("mail", ...[...ids, "fresh"].map(emailOf));
  expect(await importCsv(stores, file, byEmail(true))).toMatchObject({
    unmatched: 201,
    newUsers: 1,
  });
});
