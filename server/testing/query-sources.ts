// Sets up and runs sources that query a second ClickHouse.
import { advanceWhenFree } from "#testing/scheduler";
import { startOriginWarehouse } from "./origin";
import { startTestServer } from "./server";
import { resultOf } from "./stores";

const DAY_MS = 86_400_000;
const today = Math.floor(Date.now() / DAY_MS);

/** So many minutes into the day that is `offset` days from today, in UTC. */
export const at = (offset: number, minutes = 0) =>
  new Date((today + offset) * DAY_MS + minutes * 60_000);
export const day = (offset: number) => at(offset).toISOString().slice(0, 10);
export const is = (tag: string, ...values: unknown[]) => ({ type: "tag", tag, in: values });
export const columns = (...names: string[]) => names.map((column) => ({ type: "column", column }));

/** A server in UTC, with a connection `dw` to the `origin`. */
export async function startWithWarehouse() {
  const [server, origin] = await Promise.all([startTestServer(), startOriginWarehouse()]);
  const { stores, trpc: api } = server;
  await api.workspace.update.mutate({ timeZone: "UTC" });
  await api.connections.create.mutate(origin.connection);

  return {
    server,
    origin,
    close: () => Promise.all([server.close(), origin.stop()]),
    count: async (root) => (await api.estimates.count.query({ rule: { version: 1, root } })).count,
    create: (name, query, mapping, { cron, ...rest } = {}) =>
      api.sources.create.mutate({
        name,
        cron,
        origin: { type: "query", connection: "dw", query, ...rest },
        mapping,
      }),
    edit: ({ id, name, origin, mapping, cron }, change) =>
      api.sources.update.mutate({ source: id, name, origin, mapping, cron, ...change }),
    load: async (source: string) => resultOf(stores, await api.sources.load.mutate({ source })),
    remove: (...sources) =>
      Promise.all(sources.map(({ id }) => api.sources.delete.mutate({ source: id }))),
    openAlerts: async () =>
      (await api.tasks.alerts.query()).alerts.filter(({ resolvedAt }) => !resolvedAt),
    /** Lets the scheduler do all that it can at that time. Returns how many jobs that took. */
    async settle(now: Date): Promise<number> {
      for (let jobs = 0; ; ) {
        const started = await advanceWhenFree(stores, now);
        if (started.length === 0) return jobs;
        jobs += started.length;
        await Promise.allSettled(started.map((jobId) => resultOf(stores, { jobId })));
      }
    },
  };
}
