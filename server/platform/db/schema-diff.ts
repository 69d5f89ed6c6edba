import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import type { DiffTarget, SchemaContainer } from "@prisma/schema-engine-wasm";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { packageRoot } from "../config/package-root";
import type { Migration } from "./migrate";

const SCHEMA_DIRECTORY = join(packageRoot, "prisma/schema");

/** Node 20 cannot import a .wasm file, so this does what the package's own entry point would. */
async function loadSchemaEngine(): Promise<void> {
  const entry = createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm");
  const { instance } = await WebAssembly.instantiate(
    await readFile(join(entry, "../schema_engine_bg.wasm")),
    { "./schema_engine_bg.js": bindings as unknown as WebAssembly.ModuleImports },
  );
  (bindings as unknown as { __wbg_set_wasm(exports: unknown): void }).__wbg_set_wasm(
    instance.exports,
  );
  (instance.exports.__wbindgen_start as () => void)();
}

async function readSchema(): Promise<SchemaContainer[]> {
  const paths = (await readdir(SCHEMA_DIRECTORY)).filter((name) => name.endsWith(".prisma"));
  return Promise.all(
    paths.sort().map(async (path) => ({
      path,
      content: await readFile(join(SCHEMA_DIRECTORY, path), "utf8"),
    })),
  );
}

function afterMigrations(migrations: Migration[]): DiffTarget {
  if (migrations.length === 0) {
    return { tag: "empty" };
  }
  return {
    tag: "migrations",
    baseDir: "migrations",
    lockfile: { path: "migration_lock.toml", content: 'provider = "postgresql"' },
    shadowDbInitScript: "",
    migrationDirectories: migrations.map(({ name, sql }) => ({
      path: name,
      migrationFile: { path: "migration.sql", content: { tag: "ok", value: sql } },
    })),
  };
}

/** The SQL that takes a database from these migrations to prisma/schema; empty if they agree. */
export async function diffAgainstSchema(migrations: Migration[]): Promise<string> {
  await loadSchemaEngine();
  const files = await readSchema();
  const pglite = new PGlite();
  try {
    const engine = await bindings.SchemaEngine.new(
      { datamodels: files.map(({ path, content }) => [path, content]) },
      () => {},
      bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(pglite)),
    );
    const { exitCode, stdout } = await engine.diff({
      from: afterMigrations(migrations),
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? "" : `${stdout?.trim()}\n`;
  } finally {
    await pglite.close();
  }
}
