import { afterAll, beforeAll, test } from "vitest";
import { startDeployment } from "#testing/deployment";
import { expectRandomFilesToMatch } from "#testing/matching";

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
