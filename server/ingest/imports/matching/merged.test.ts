// A merged user is one user to a matched load, and the row goes to a part that has the identifier.
import { afterAll, expect, test } from "vitest";
import { byEmail, csv, membersOf, setAddresses } from "#testing/matching";
import { mergesOf } from "#testing/merges";
import { startTestServer } from "#testing/server";
import { importEventsCsv } from "#testing/stores";

const server = await startTestServer();
const { stores } = server;
const { load, merge, undo, valuesOf } = mergesOf(server);
afterAll(() => server.close());

const doers = (event, gte = 1) => membersOf(stores, { type: "event", event, gte });
const found = async (text) =>
  (await server.trpc.users.search.query({ text })).users.map(({ id }) => id);

test("rows, events and searches follow a merge and its undo, while new users are made", async () => {
  await setAddresses(stores, { card: "both@x.example|card@x.example", shop: "both@x.example" });
  const merged = await merge("card>shop");
  const rows = ["mail,tag,value", "both@x.example,plan,pro", "card@x.example,tier,gold"];
  expect(await load(rows, byEmail())).toMatchObject({ matched: 2, ambiguous: 0, newUsers: 0 });
  const wide = ["mail,pet", "both@x.example,cat", "card@x.example,", "new@x.example,dog"];
  expect(await load(wide, byEmail(true))).toMatchObject({ matched: 2, newUsers: 1 });
  const events = csv(
    "mail,time,event",
    "card@x.example,2024-01-01,paid",
    "newer@x.example,2024-01-01,came",
  );
  expect(await importEventsCsv(stores, events, byEmail(true))).toMatchObject({
    events: 2,
    newUsers: 1,
  });
  expect(await valuesOf("shop")).toMatchObject({ plan: "pro", tier: "gold", pet: "cat" });
  expect([await doers("paid"), await doers("paid", 2)]).toEqual([["shop"], []]);
  expect(await found("card@x.example")).toEqual(["shop"]);

  await undo(merged);
  expect(await valuesOf("shop")).toEqual({ plan: "pro", pet: "cat", email: "both@x.example" });
  expect(await valuesOf("card")).toEqual({ tier: "gold", email: "both@x.example,card@x.example" });
  expect(await doers("paid")).toEqual(["card"]);
  expect([await found("card@x.example"), await found("both@x.example")]).toEqual([
    ["card"],
    ["card", "shop"],
  ]);
});
