import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { appRouter } from "#main/http/router";
import { startOriginWarehouse } from "./origin";
import { resultOf } from "./stores";

/** Fills lookup tables through real sources. `columns` is as in CREATE TABLE, and begins with the key. */
export async function startLookups(stores: Stores) {
  const origin = await startOriginWarehouse();
  const api = appRouter.createCaller({ stores, actor: systemActor });
  await api.connections.create({ ...origin.connection, name: "lookups" });
  const known = new Set<string>();
  return {
    stop: origin.stop,
    async load(table: string, columns: string, rows: readonly object[]) {
      await origin.run(
        `CREATE OR REPLACE TABLE ${table} (${columns}) ENGINE = Memory`,
        `INSERT INTO ${table} FORMAT JSONEachRow ${rows.map((row) => JSON.stringify(row)).join("\n")}`,
      );
      const definition = {
        name: table,
        origin: { type: "query" as const, connection: "lookups", query: `SELECT * FROM ${table}` },
        mapping: { type: "lookup" as const, table, key: columns.split(" ")[0] },
      };
      if (known.has(table)) await api.sources.update({ source: table, ...definition });
      else await api.sources.create(definition);
      known.add(table);
      await resultOf(stores, await api.sources.load({ source: table }));
    },
  };
}
