// Short ways to merge users, and to see what that left.
import type { TestServer } from "./server";
import { importCsv, resultOf } from "./stores";

export const EMAIL = { identifiers: [{ type: "email", column: "email" }] };
export const is = (tag: string, ...values: unknown[]) => ({ type: "tag", tag, in: values });

export function mergesOf({ stores, trpc: api }: TestServer) {
  /** Waits for the job, and for the refreshes that it started. */
  async function finish(starting) {
    const result = await resultOf<{ id: string; refreshJobIds?: string[] }>(stores, await starting);
    for (const jobId of result.refreshJobIds ?? []) await resultOf(stores, { jobId });
    return result;
  }

  /** Each tag's values and each type's identifiers, in order and joined by commas. */
  async function valuesOf(id: string) {
    const { tags, identifiers } = await api.users.get.query({ id });
    const textOf = ({ value, dimensions = {} }) => [...Object.values(dimensions), value].join(" ");
    return Object.fromEntries([
      ...tags.map(({ key, values }) => [key, values.map(textOf).sort().join()]),
      ...identifiers.map(({ type, values }) => [type, values.join()]),
    ]);
  }

  return {
    finish,
    valuesOf,
    load: (lines: string[], options = {}) => importCsv(stores, lines.join("\n"), options),
    /** Each pair is written as `from>into`. */
    merge: (...pairs: string[]) =>
      finish(
        api.identity.merge.mutate({
          pairs: pairs.map((pair) => pair.split(">")).map(([from, into]) => ({ from, into })),
        }),
      ),
    async mergeBy(by: string[], dryRun = false) {
      const { jobId, ...result } = await finish(api.identity.merge.mutate({ by, dryRun }));
      return { ...result, ...(await api.identity.report.query({ jobId })), jobId };
    },
    undo: ({ id }) => finish(api.identity.undo.mutate({ id })),
    partsOf: async (id: string) => (await api.users.get.query({ id })).parts.map((part) => part.id),
    count: async (root) => (await api.estimates.count.query({ rule: { version: 1, root } })).count,
    save: (name: string, root) => api.audiences.save.mutate({ name, rule: { version: 1, root } }),
  };
}
