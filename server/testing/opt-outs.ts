// Users with addresses, and the ways in which tests change those and suppress them.
import type { startTestServer } from "./server";
import { importCsv, resultOf } from "./stores";

export const emailOf = (id: string): string => `${id}@example.com`;

export function idsOf(prefix: string, count: number): string[] {
  return Array.from({ length: count }, (_, n) => `${prefix}${n}`);
}

export function optOutsOf({ stores, trpc }: Awaited<ReturnType<typeof startTestServer>>) {
  return {
    async suppress(ids: string[], choices: object = {}) {
      return resultOf(stores, await trpc.privacy.suppress.mutate({ ids, ...choices }));
    },
    setIdentifiers(type: string, pairs: [id: string, text: string][]) {
      const rows = pairs.map(([id, text]) => `${id},"${text.replaceAll('"', '""')}"`);
      return importCsv(stores, [`id,${type}`, ...rows].join("\n"), {
        identifiers: [{ type, column: type }],
      });
    },
    /** Users who have consented, each with an address, as an audience of that name. */
    async group(name: string, ids: string[]): Promise<void> {
      const rows = ids.map((id) => `${id},${name},yes,${emailOf(id)}`);
      await importCsv(stores, ["id,group,consent,email", ...rows].join("\n"), {
        identifiers: [{ type: "email", column: "email" }],
      });
      const root = { type: "tag" as const, tag: "group", in: [name] };
      await trpc.audiences.save.mutate({ name, rule: { version: 1, root } });
    },
  };
}
