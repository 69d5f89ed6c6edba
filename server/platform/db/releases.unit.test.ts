import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { MIGRATIONS } from "../warehouse/migrations";
import { render, Sql } from "../warehouse/sql";
import { checksumOf, readMigrations } from "./migrate";
import { chooseMigration, withConversions } from "./next-migration";
import { RELEASES } from "./releases";

test("no released migration has changed", async () => {
  const metadata = RELEASES.flatMap((release) => Object.entries(release.metadata));
  const engine = RELEASES.flatMap((release) => release.engine);

  const written = (await readMigrations()).map((each) => [each.name, checksumOf(each)]);
  expect(written.slice(0, metadata.length)).toEqual(metadata);
  const checksums = MIGRATIONS.map((steps) =>
    hash(
      "sha256",
      JSON.stringify(steps.map((step) => (step instanceof Sql ? render(step) : String(step)))),
    ),
  );
  expect(checksums.slice(0, engine.length)).toEqual(engine);
});

test("db:generate rewrites only a migration that is not released, and keeps its conversions", () => {
  const released = { name: "0001_initial", sql: "" };
  const next = { name: "0002_next", sql: "old\n-- Conversions of stored data\nUPDATE a;\n" };

  expect(() => chooseMigration([released])).toThrow("frozen");
  expect(chooseMigration([released], "next")).toEqual({ name: next.name, earlier: [released] });
  expect(chooseMigration([released, next])).toEqual({ name: next.name, earlier: [released] });
  expect(withConversions("new\n", next.sql)).toBe(`new\n\n${next.sql.slice("old\n".length)}`);
});
