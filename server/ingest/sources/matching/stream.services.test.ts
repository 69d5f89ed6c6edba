// A followed table that names its users by address.
import { afterAll, beforeAll, expect, test } from "vitest";
import { byEmail, membersOf, setAddresses } from "#testing/matching";
import { startOriginPostgres } from "#testing/origin-databases";
import { columns, is } from "#testing/query-sources";
import { startTestServer } from "#testing/server";
import { streamsOf } from "#testing/streams";
import { startFollowing } from "../streams/supervisor";

let server;
let database;
let following;

beforeAll(async () => {
  [server, database] = await Promise.all([startTestServer(), startOriginPostgres()]);
  await server.trpc.connections.create.mutate(database.connection);
  following = startFollowing(server.stores);
});
afterAll(async () => {
  await following?.stop();
  await Promise.all([server?.close(), database?.stop()]);
});

test("a change reaches the user whom its row matches now, and the one whom it matched before", async () => {
  const { stores } = server;
  const streams = streamsOf(server);
  const having = (plan) => membersOf(stores, is("plan", plan));
  async function change(statement) {
    await database.run(statement);
    await streams.caughtUp("plans");
  }
  await setAddresses(stores, { a: "a@x.example", b: "b@x.example", c: "c@x.example" });
  await database.run(`CREATE TABLE plans (id int PRIMARY KEY, mail text, plan text);
    INSERT INTO plans VALUES (1, 'A@x.example', 'pro'), (2, 'b@x.example', 'pro'), (3, 'late@x.example', 'free')`);
  const origin = { type: "table", connection: database.connection.name, table: "plans" };
  await streams.start("plans", origin, { type: "users", ...byEmail(), tags: columns("plan") });
  expect(await having("pro")).toEqual(["a", "b"]);

  await setAddresses(stores, { late: "late@x.example", b: "b@new.example" });
  await change("UPDATE plans SET mail = 'c@x.example' WHERE id = 1");
  expect([await having("pro"), await having("free")]).toEqual([["b", "c"], ["late"]]);

  await change(
    "DELETE FROM plans WHERE id = 2; INSERT INTO plans VALUES (4, 'who@x.example', 'pro')",
  );
  expect(await having("pro")).toEqual(["c"]);
  expect(await streams.read("plans")).toMatchObject({ rejected: 2 });
  const { rejections } = await (await server.rest("GET", "/sources/plans/rejections")).json();
  expect(rejections[0]).toMatchObject({ count: 1, reason: { code: "match.unmatched" } });
});
