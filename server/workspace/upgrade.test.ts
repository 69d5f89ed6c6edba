// What each release stored must open on this code, with the answers that the release itself gave.
import { hash } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checksumOf, readMigrations } from "../db/migrate";
import { chooseMigration, withConversions } from "../db/next-migration";
import { startCorral } from "../testing/bin";
import { useDirectories } from "../testing/directory";
import { serveInstance } from "../testing/instance";
import { checkLastingParts } from "../testing/reference-workspace";
import { ask } from "../testing/upgrade/answers";
import { unpackFixture } from "../testing/upgrade/fixture";
import { MIGRATIONS } from "../warehouse/schema";
import { render } from "../warehouse/sql";
import { RELEASES } from "./releases";

const newDirectory = useDirectories();

test("no released migration has changed", async () => {
  const metadata = RELEASES.flatMap((release) => Object.entries(release.metadata));
  const engine = RELEASES.flatMap((release) => release.engine);

  const written = (await readMigrations()).map((each) => [each.name, checksumOf(each)]);
  expect(written.slice(0, metadata.length)).toEqual(metadata);
  const checksums = MIGRATIONS.map((each) => hash("sha256", JSON.stringify(each.map(render))));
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

describe.each(["workspace", "backup"])("a %s of format 1", (kind) => {
  let fixture;
  let corral;

  beforeAll(async () => {
    fixture = unpackFixture(1, newDirectory());
    let { data } = fixture;
    if (kind === "backup") {
      data = join(newDirectory(), "restored");
      const restored = await startCorral(["restore", fixture.backup, "--data", data]).ended;
      expect(restored).toMatchObject({ code: 0 });
    }
    corral = await serveInstance(data, {});
  }, 900_000);
  afterAll(() => corral?.stop());

  test("gives every answer that the release gave", async () => {
    expect(await ask(corral, Object.keys(fixture.answers))).toMatchObject(fixture.answers);
  });

  test("has the right counts, links and keys, and can be written to", async () => {
    await checkLastingParts(corral, fixture.reference);
  });
});
