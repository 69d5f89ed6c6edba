import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { importsOf } from "#testing/imports";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";

let server;
let stores;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  stores = server.stores;
});
afterAll(() => server.close());

const { call, run, valuesOf, holdersOf } = importsOf(() => server);

describe("a row that is not loaded", () => {
  const email = { identifiers: [{ type: "email", column: "mail" }] };
  const header = "id,agreed,no_mail,score,mail";
  const consent = {
    type: "except",
    include: { type: "tag", tag: "agreed", in: ["yes"] },
    exclude: { type: "tag", tag: "no_mail", in: [true] },
  };
  const setConsent = (root) =>
    server.trpc.presets.setConsent.mutate({ key: "meta", rule: root && { version: 1, root } });
  async function consenting() {
    await saveAudience(stores, systemActor, {
      name: "holders",
      rule: { version: 1, root: consent },
    });
    return (await packageLines(stores, { audience: "holders" })).lines.sort();
  }
  const load = (rows, options) =>
    importCsv(stores, [header, ...rows].join("\n"), { ...email, ...options });

  beforeAll(async () => {
    const rows = ["c1,yes,yes", "c2,yes,no", "c3,no,no", "c4,yes,no", "c5,yes,no", "c6,yes,no"];
    await load(rows.map((row, n) => `${row},${n},c${n + 1}@example.com`));
    await setConsent(consent);
  });
  afterAll(() => setConsent(null));

  test("clears nothing under replace, withdraws consent, and gives none", async () => {
    const result = await load(
      [
        "c1,yes,no,bad,",
        "c2,no,no,bad,",
        "c3,yes,no,bad,",
        "c4,yes,yes,7,,stray",
        "c5,yes,no,9,new@example.com",
        "c9,no,yes,bad,",
      ],
      { replace: true },
    );
    expect(result).toMatchObject({ users: 1, newUsers: 0, rejected: 5 });
    expect(result.warnings[0]).toMatchObject({ code: "import.withdrawn", params: { users: 2 } });
    expect(await consenting()).toEqual(["c5"]);
    expect(await valuesOf("no_mail")).toEqual({ yes: 2, no: 3 });
    expect(await valuesOf("score")).toEqual({ 0: 1, 1: 1, 2: 1, 3: 1, 9: 1 });
    expect(await holdersOf("score", { idType: "email" })).toEqual(
      ["c1", "c2", "c3", "c4", "new"].map((name) => `${name}@example.com`),
    );
  });

  test("stays withdrawn after a rollback, unless that is asked for", async () => {
    const { import: last } = await call("GET", "/imports/last");
    expect(await run(`/imports/${last.jobId}/rollback`)).toMatchObject({
      warnings: [{ code: "rollback.withdrawalsStay", params: { users: 3 } }],
    });
    expect(await consenting()).toEqual(["c5"]);
    expect(await valuesOf("score")).toEqual({ 0: 1, 1: 1, 2: 1, 3: 1, 4: 1, 5: 1 });
    expect(await valuesOf("agreed")).toEqual({ yes: 3, no: 2 });

    const { jobId } = await importCsv(stores, "id,agreed\nc5,no\nc3,yes");
    await run(`/imports/${jobId}/rollback`, { restoreConsent: true });
    expect(await consenting()).toEqual(["c5"]);
  });

  test("withdraws after its user's earlier row, in a long file, and in a file that is refused", async () => {
    await load(["c2,yes,no,1,", "c3,yes,no,1,", "c4,yes,no,1,", "c5,yes,no,1,", "c5,no,no,bad,"]);
    await importCsv(stores, "id,tag,value\nc2,agreed,no\nc2,score,bad\nc1,score,1");
    await expect(load(["c3,no,no,bad,"])).rejects.toMatchObject({ code: "import.allRejected" });
    expect(await consenting()).toEqual(["c4"]);
    await expect(
      load(["c1,yes,no,1,", "1.23E+17,no,yes,1,"], { replace: true }),
    ).rejects.toMatchObject({
      code: "import.unknownRejected",
    });
  });
});
