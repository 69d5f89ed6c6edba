// Short ways to set quality rules, and to read what they hold.
import { expect } from "vitest";
import type { TestServer } from "./server";
import { resultOf } from "./stores";

export const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
export const csvOf = (rows: object[]) =>
  [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map((row) => row.join()).join("\n");

export function qualityOf({ trpc: api, stores }: TestServer) {
  const holds = async () => (await api.quality.holds.query()).holds;
  const load = async (source: string) =>
    resultOf(stores, await api.sources.load.mutate({ source }));
  return {
    holds,
    load,
    count: async (root: object) =>
      (await api.estimates.count.query({ rule: { version: 1, root } })).count,
    add: (target: object, test: object, action = "block", rest = {}) =>
      api.quality.create.mutate({ ...target, test, action, ...rest }),
    rowsOf: ({ id }: { id: string }) => api.quality.rows.query({ id }),
    history: async ({ id }: { id: string }) =>
      (await api.quality.results.query({ rule: id })).results,
    alerts: async () =>
      (await api.tasks.alerts.query()).alerts.filter(({ resolvedAt }) => !resolvedAt),
    async check({ id }: { id: string }) {
      await resultOf(stores, await api.quality.check.mutate({ id }));
      return (await api.quality.results.query({ rule: id })).results[0];
    },
    /** The hold that the work ends in. */
    async held(work: Promise<unknown>) {
      await expect(work).rejects.toMatchObject({ code: "quality.blocked" });
      return (await holds())[0];
    },
    override: async ({ id }: { id: string }) =>
      resultOf(stores, await api.quality.override.mutate({ id })),
  };
}
