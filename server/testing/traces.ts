import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Stores } from "#kernel/stores";
import { identifier, sql } from "#platform/warehouse/sql";

/** All that an embedded workspace has in its engine, its database and its files, as one text. */
export async function readEverything({ db, warehouse, settings }: Stores): Promise<string> {
  const texts = [];
  const tables = await warehouse.home.rows(
    sql`SELECT name FROM system.tables WHERE database = currentDatabase()`,
  );
  for (const { name } of tables) {
    texts.push(JSON.stringify(await warehouse.home.rows(sql`SELECT * FROM ${identifier(name)}`)));
  }
  const models =
    await db.$queryRaw`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`;
  for (const { tablename } of models) {
    const rows = await db.$queryRawUnsafe(`SELECT entry::text FROM "${tablename}" entry`);
    texts.push(JSON.stringify(rows));
  }
  const folder = join(settings.dataDirectory, "files");
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) texts.push(await readFile(join(entry.parentPath, entry.name), "latin1"));
  }
  return texts.join();
}
