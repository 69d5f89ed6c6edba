import { PGlite } from "@electric-sql/pglite";
import { range } from "es-toolkit";
import { afterAll, beforeEach, expect, test } from "vitest";
import { embeddedAdapter } from "./embedded-adapter";
import { PrismaClient } from "./generated/client";
import { vacuumChanged } from "./vacuum";

const pglite = await PGlite.create();
const db = new PrismaClient({ adapter: embeddedAdapter(pglite) });

const add = (client, id) => client.$executeRaw`INSERT INTO items VALUES (${id})`;
const stored = async () =>
  (await db.$queryRaw`SELECT id FROM items ORDER BY id`).map(({ id }) => id);

beforeEach(async () => {
  await pglite.exec("DROP TABLE IF EXISTS items; CREATE TABLE items (id int PRIMARY KEY)");
});
afterAll(async () => {
  await db.$disconnect();
  await pglite.close();
});

test("a run of statements lets the event loop turn", async () => {
  await add(db, 1);
  let hasTurned = false;
  setImmediate(() => {
    hasTurned = true;
  });
  await add(db, 2);

  expect(hasTurned).toBe(true);
});

test("a table is vacuumed once much of it has changed", async () => {
  await db.$executeRaw`INSERT INTO items SELECT generate_series(1, 1000)`;
  expect(await vacuumChanged(db)).toEqual(["items"]);
  expect(await vacuumChanged(db)).toEqual([]);
});

test("so is one whose rows are due to be frozen, the system's own too", async () => {
  await add(db, 1);
  expect(await vacuumChanged(db, 0)).toEqual(expect.arrayContaining(["items", "pg_class"]));
});

test("a statement that failed can be sent again", async () => {
  await add(db, 1);
  await expect(add(db, 1)).rejects.toThrow(/duplicate key/);
  await expect(db.$queryRaw`SELECT nothing`).rejects.toThrow(/does not exist/);
  await add(db, 2);

  expect(await stored()).toEqual([1, 2]);
});

test("statements sent at once each get their own answer, also after one has failed", async () => {
  // Below Prisma's client, which would send these one after another.
  const own = await PGlite.create();
  const connection = await embeddedAdapter(own).connect();
  const transaction = await connection.startTransaction();
  const outcomes = await Promise.allSettled(
    ["SELECT 1", "SELECT 2", "SELECT 3", "SELECT 1 / 0", "SELECT 4", "SELECT 4"].map((sql) =>
      transaction.queryRaw({ sql, args: [], argTypes: [] }),
    ),
  );
  await transaction.executeRaw({ sql: "ROLLBACK", args: [], argTypes: [] });
  await transaction.rollback();

  expect(outcomes.map(({ value }) => value?.rows[0][0])).toEqual([1, 2, 3, ...Array(3)]);
  expect(outcomes[3].reason.cause.originalMessage).toBe("division by zero");
  const again = await connection.queryRaw({ sql: "SELECT 4", args: [], argTypes: [] });
  expect(again.rows).toEqual([[4]]);
  await connection.dispose();
  await own.close();
});

test("a write from outside waits for an open transaction, and outlasts its rollback", async () => {
  let outside;
  const failing = db.$transaction(async (transaction) => {
    await add(transaction, 1);
    outside = add(db, 2).then();
    await add(transaction, 3);
    throw new Error("Given up");
  });
  await expect(failing).rejects.toThrow("Given up");
  await outside;

  expect(await stored()).toEqual([2]);
});

test("a value of megabytes comes back whole", async () => {
  const text = range(300_000).join("数");

  expect(await db.$queryRaw`SELECT ${text} AS text`).toEqual([{ text }]);
});

test("ever new statements are answered, and only so many stay prepared", async () => {
  for (const number of range(1100)) {
    expect(await db.$queryRawUnsafe(`SELECT ${number} AS number`)).toEqual([{ number }]);
  }

  const { rows } = await pglite.query("SELECT name FROM pg_prepared_statements");
  expect(rows.length).toBeGreaterThan(900);
  expect(rows.length).toBeLessThanOrEqual(1000);
});
