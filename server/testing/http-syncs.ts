// One server for a file of tests. Each test has a receiver, and a destination and an audience of one name.
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { watchForIncidents } from "#admin/scheduler/watch";
import { sorted } from "./links";
import { idsOf } from "./opt-outs";
import { startHttpReceiver } from "./receivers/http";
import { startTestServer, type TestServer } from "./server";
import { syncsOf } from "./syncs";

export let server: TestServer;
export let api: TestServer["trpc"];
export let given: ReturnType<typeof syncsOf>;
export let receiver: Awaited<ReturnType<typeof startHttpReceiver>>;
export let name: string;

export function setUpHttpSyncs() {
  let tests = 0;
  beforeAll(async () => {
    // With small buckets, a thousand rows are worked out in several slices.
    server = await startTestServer({ bucketShift: 10 });
    api = server.trpc;
    given = syncsOf(server);
  });
  afterAll(() => server.close());

  beforeEach(async () => {
    name = `t${++tests}x`;
    receiver = await startHttpReceiver();
    await given.addDestination(name, receiver);
  });
  afterEach(async () => {
    for (const { id } of (await api.syncs.list.query({})).syncs)
      await api.syncs.delete.mutate({ id, empty: false });
    await receiver.close();
    expect(receiver.violations).toEqual([]);
  });
}

export async function group(size: number) {
  const ids = idsOf(name, size);
  await given.group(name, ids);
  return ids;
}

export const held = () => sorted(receiver.members(name));
export const sentAs = (list: "added" | "removed" | "changed", from = 0) =>
  sorted(receiver.calls.slice(from).flatMap(({ body }) => body[list].map(({ id }) => id)));

export async function openAlerts() {
  await watchForIncidents(server.stores);
  const alerts = await server.stores.db.alert.findMany({ where: { resolvedAt: null } });
  return alerts.map(({ severity, reason }) => ({ severity, ...(reason as { message: string }) }));
}
