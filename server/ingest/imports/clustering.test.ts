import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withCodeBatch } from "#engine/dictionary/allocator";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { sql } from "#platform/warehouse/sql";
import { carefully } from "#testing/careful";
import { packageLines } from "#testing/packages";
import { qualityOf } from "#testing/quality";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";

const USERS = 600;
let server;
let stores;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 9 });
  stores = server.stores;
});
afterAll(() => server.close());

const idsFrom = (first) => Array.from({ length: USERS }, (_, index) => String(first + index));

/** Only a large load orders its codes. */
const importAsLarge = (lines, options) =>
  carefully(stores, () => importCsv(stores, lines.join("\n"), options));

async function idsByCode() {
  const rows = await stores.warehouse.home.rows(sql`SELECT id FROM dictionary ORDER BY code`);
  return rows.map(({ id }) => id);
}

test("a restricted tag has no say in the order of new codes", async () => {
  await importCsv(stores, "id,ill\n0,b\n");
  await stores.db.tag.updateMany({ data: { restrictedAt: new Date() } });
  await importCsv(stores, "id,town\n0,Oslo\n");
  const ids = idsFrom(1);
  await importAsLarge(["id,ill", ...ids.map((id) => `${id},${"ab"[id % 2]}`)]);
  expect(await idsByCode()).toEqual(["0", ...ids]);
});

describe("the tag that ordered the codes does not show", () => {
  const ids = idsFrom(1000);
  /** How often a list goes from one value of the tag to the other. By chance, that is every second step. */
  const switchesIn = (listed) => listed.slice(1).filter((id, at) => id % 2 !== listed[at] % 2);

  beforeAll(async () => {
    // A failed load uses up codes, so that the dictionary's next partition starts between the two values.
    const { codeEnd } = (await stores.catalog.read()).workspace;
    const skipped = 2 ** 20 - codeEnd - USERS / 2;
    const fail = () => Promise.reject(new Error("Failed"));
    await expect(withCodeBatch(stores.db, skipped, undefined, fail)).rejects.toThrow("Failed");
    const rows = ids.map((id) => `${id},${"xy"[id % 2]},Rome,${id}@example.com`);
    await importAsLarge(["id,faith,home,email", ...rows], {
      identifiers: [{ type: "email", column: "email" }],
    });
    expect(switchesIn((await idsByCode()).slice(-USERS))).toHaveLength(1);
    const rule = { version: 1, root: { type: "tag", tag: "home", in: ["Rome"] } };
    await saveAudience(stores, systemActor, { name: "Romans", rule });
  });

  test.each([{ idType: "user" }, { idType: "email" }, { idType: "email", preset: "csv" }])(
    "in a package of %o",
    async (format) => {
      const { lines } = await packageLines(stores, { audience: "Romans", ...format });
      const listed = lines.flatMap((line) => /\d{4}/.exec(line) ?? []);
      expect(listed.toSorted()).toEqual(ids);
      expect(switchesIn(listed).length).toBeGreaterThan(USERS / 3);
    },
  );

  // These are put together by code, which shows only from one block of rows to the next.
  test.each(["user", "email"])(
    "in a package of %s with columns, which is sorted",
    async (idType) => {
      const format = { idType, preset: "csv", columns: ["home"] };
      const { lines } = await packageLines(stores, { audience: "Romans", ...format });
      expect(lines.slice(1).map((line) => /\d{4}/.exec(line)[0])).toEqual(ids);
    },
  );

  test("in the users who fail a quality rule", async () => {
    const quality = qualityOf(server);
    const rule = await quality.add({ tag: "home" }, { type: "allowed", values: ["Oslo"] }, "warn");
    const { rows } = await quality.rowsOf(await quality.check(rule));
    expect(rows).toHaveLength(50);
    expect(switchesIn(rows.map(([id]) => id)).length).toBeGreaterThan(10);
  });
});
