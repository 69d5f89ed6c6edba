import { afterAll, beforeAll } from "vitest";
import { startDeployment } from "#testing/deployment";
import { describeProperties } from "#testing/properties/all";
import { describeSmallWrites } from "#testing/properties/small-writes";
import { IS_THOROUGH } from "#testing/thorough";

let deployment;
let writer;
let reader;

beforeAll(async () => {
  deployment = await startDeployment();
  // At once, so that they also race to create the workspace.
  [writer, reader] = await Promise.all([deployment.openInstance(), deployment.openInstance()]);
});
afterAll(async () => {
  await Promise.all([writer?.close(), reader?.close()]);
  await deployment.stop();
});

describeProperties(() => ({ writer, reader }), IS_THOROUGH ? 40 : 16);
describeSmallWrites(() => ({ writer, reader }));
