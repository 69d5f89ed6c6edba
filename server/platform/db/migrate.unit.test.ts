import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { useDirectories } from "#testing/directory";
import { lockDataDirectory } from "./lock";
import { migrate, readMigrations } from "./migrate";
import { diffAgainstSchema } from "./schema-diff";

const newDirectory = useDirectories();
const pglite = new PGlite();
const first = { name: "0001_first", sql: "CREATE TABLE a (x int); INSERT INTO a VALUES (1);" };
const second = { name: "0002_second", sql: "CREATE TABLE b (x int);" };

async function tables() {
  const { rows } = await pglite.query(
    "SELECT tablename FROM pg_tables WHERE tablename IN ('a', 'b') ORDER BY 1",
  );
  return rows.map(({ tablename }) => tablename);
}

beforeEach(() => pglite.exec("DROP TABLE IF EXISTS a, b, _prisma_migrations"));
afterAll(() => pglite.close());

test("the migrations build exactly the Prisma schema; if not, run `npm run db:generate`", async () => {
  expect(await diffAgainstSchema(await readMigrations())).toBe("");
});

test("a start applies only what is missing", async () => {
  await migrate(pglite, [first]);
  await migrate(pglite, [first, second]);

  expect(await tables()).toEqual(["a", "b"]);
  expect((await pglite.query("SELECT x FROM a")).rows).toEqual([{ x: 1 }]);
});

test("a migration that fails leaves nothing behind and can be run again", async () => {
  const broken = { ...second, sql: `${second.sql} SELECT 1 / 0;` };
  await expect(migrate(pglite, [first, broken])).rejects.toThrow("division by zero");
  expect(await tables()).toEqual(["a"]);

  await migrate(pglite, [first, second]);
  expect(await tables()).toEqual(["a", "b"]);
});

test.each([
  ["database.unknownMigration", [second]],
  ["database.changedMigration", [{ ...first, sql: "SELECT 1" }, second]],
])("a history from another release is refused untouched (%s)", async (code, known) => {
  await migrate(pglite, [first]);

  await expect(migrate(pglite, known)).rejects.toMatchObject({ code });
  expect(await tables()).toEqual(["a"]);
});

test("a scheduled run that had failed in format 1 is still tried again, from where it was", async () => {
  const own = new PGlite();
  onTestFinished(() => own.close());
  const migrations = await readMigrations();
  await migrate(own, migrations.slice(0, 1));
  await own.exec(`
    INSERT INTO "Audience" (id, name, "foldedName", version, "savedCount", "savedBy")
    SELECT id, id, id, 1, 0, '' FROM unnest(ARRAY['failed', 'succeeded', 'unscheduled']) id;
    INSERT INTO "Job" (id, kind, lane, scope, title, input, actor, state)
    SELECT id, 'take-snapshot', 'refresh', '', '', '{}', '{}', replace(id, 'unscheduled', 'failed') FROM "Audience";
    INSERT INTO "Schedule" (id, "audienceId", "jobId", "onChange", failures)
    SELECT id, id, id, id <> 'unscheduled', 2 FROM "Audience"`);
  await migrate(own, migrations);

  const { rows } = await own.query(`SELECT "taskId", state, attempts, "jobId" FROM "TaskRun"`);
  expect(rows).toEqual([
    { taskId: "audience:failed", state: "running", attempts: 3, jobId: "failed" },
  ]);
});

test("a directory is locked by a live process, and not by a dead one", () => {
  const directory = newDirectory();
  writeFileSync(join(directory, "postgres.lock"), String(process.ppid));
  expect(() => lockDataDirectory(directory)).toThrow("in use by another Corral");

  writeFileSync(join(directory, "postgres.lock"), String(2 ** 30));
  expect(() => lockDataDirectory(directory)).not.toThrow();
});
