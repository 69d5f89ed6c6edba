import { afterAll, beforeAll } from "vitest";
import { startDeployment } from "#testing/deployment";
import { testIdentity } from "#testing/properties/identity";
import { IS_THOROUGH } from "#testing/thorough";

let deployment;
let writer;
let reader;

beforeAll(async () => {
  deployment = await startDeployment();
  [writer, reader] = await Promise.all([deployment.openInstance(), deployment.openInstance()]);
});
afterAll(async () => {
  await Promise.all([writer?.close(), reader?.close()]);
  await deployment.stop();
});

testIdentity(() => ({ writer, reader }), IS_THOROUGH ? 4 : 1);
