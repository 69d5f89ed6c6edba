import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";

let server;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

test("a user's list of audiences follows imports and archiving, however often it is asked for", async () => {
  const { trpc, stores } = server;
  await importCsv(stores, "id,city\na,Lima\nb,Oslo\n");
  const names = new Map();
  for (const [name, cities] of Object.entries({
    South: ["Lima"],
    North: ["Oslo"],
    Both: ["Lima", "Oslo"],
  })) {
    const rule = { version: 1, root: { type: "tag", tag: "city", in: cities } };
    names.set((await trpc.audiences.save.mutate({ name, rule })).id, name);
  }
  async function expectAudiences(expected) {
    for (const id of ["a", "b", "a", "b"]) {
      const { audiences } = await (await server.rest("GET", `/memberships?id=${id}`)).json();
      expect(audiences.map((audience) => names.get(audience)).sort()).toEqual(expected[id]);
    }
  }

  await expectAudiences({ a: ["Both", "South"], b: ["Both", "North"] });
  await importCsv(stores, "id,city\na,Oslo\nb,Lima\n");
  await expectAudiences({ a: ["Both", "North"], b: ["Both", "South"] });
  await trpc.audiences.edit.mutate({ audience: "Both", archived: true });
  await expectAudiences({ a: ["North"], b: ["South"] });
});
