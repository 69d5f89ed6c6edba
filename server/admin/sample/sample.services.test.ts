import { expect, onTestFinished, test } from "vitest";
import { reportTgi } from "#insight/tgi/tgi";
import { systemActor } from "#kernel/actor/actor";
import { listAudiences } from "#library/audiences/read";
import { startDeployment } from "#testing/deployment";
import { openTestStores, resultOf } from "#testing/stores";
import { IS_THOROUGH } from "#testing/thorough";
import { startSampleLoad } from "./job";

async function loadAndDescribe(stores) {
  await resultOf(stores, await startSampleLoad(stores, systemActor));
  const { audiences } = await listAudiences(stores);
  const { rows } = await reportTgi(stores, { audiences: [audiences[0].name] });
  return {
    tags: (await stores.catalog.read()).tags.map(({ key, users, valueCount }) => [
      key,
      users,
      valueCount,
    ]),
    audiences: audiences.map(({ name, count }) => [name, count]),
    distinctive: rows.map(({ tag, value, count, baselineCount }) => [
      tag,
      value,
      count,
      baselineCount,
    ]),
  };
}

test.runIf(IS_THOROUGH)(
  "the sample gives the same figures on a cluster as when embedded",
  async () => {
    const deployment = await startDeployment();
    const workspaces = await Promise.all([
      deployment.openInstance({ CORRAL_BUCKET_SHIFT: "14" }),
      openTestStores({ bucketShift: 14 }),
    ]);
    onTestFinished(async () => {
      await Promise.all(workspaces.map((stores) => stores.close()));
      await deployment.stop();
    });

    const [sharded, embedded] = await Promise.all(workspaces.map(loadAndDescribe));

    expect(embedded.distinctive.length).toBeGreaterThan(10);
    expect(sharded).toEqual(embedded);
  },
);
