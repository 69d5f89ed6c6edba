import { EventEmitter, once } from "node:events";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { carefully } from "#testing/careful";
import { importsOf } from "#testing/imports";
import { pull } from "#testing/links";
import { packageLines } from "#testing/packages";
import { track } from "#testing/properties/event-workspace";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, importWithoutJob, resultOf } from "#testing/stores";

let server;
let stores;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  stores = server.stores;
});
afterAll(() => server.close());

const { call, run, upload, tryImport, count, everyone, valuesOf, holdersOf } = importsOf(
  () => server,
);

describe("rolling back", () => {
  const rollBack = ({ jobId }) => run(`/imports/${jobId}/rollback`);
  const device = { identifiers: [{ type: "caid", column: "device" }] };

  test("folds again the values that format 1 left in the layer that comes back", async () => {
    await importCsv(stores, "id,town\nf1,Le Mans\nf2,Le_Mans\n");
    const [{ allocation, field }] = (await stores.catalog.read()).requireTag("town").layers;
    const own = sql`version = ${allocation} AND field = ${field} AND key = 'le_mans'`;
    const { home } = stores.warehouse;
    await home.run(
      sql`INSERT INTO tag_values SELECT * REPLACE (${"le\u00A0mans"} AS key) FROM (SELECT * FROM tag_values WHERE ${own})`,
    );
    await home.run(sql`ALTER TABLE tag_values DELETE WHERE ${own} SETTINGS mutations_sync = 1`);
    await home.run(sql`INSERT INTO unfolded_layers SELECT ${allocation}, ${field}`);

    await rollBack(await importCsv(stores, "id,town\nf1,Oslo\n", { replace: true }));
    expect(Object.values(await valuesOf("town"))).toEqual([2]);
    expect(await call("GET", "/tags/town")).toMatchObject({ users: 2, valueCount: 1 });
    expect(await count({ type: "tag", tag: "town", in: ["Le Mans"] })).toBe(2);
  });

  test("brings back values, kinds, identifiers and everyone, also after the collector has run", async () => {
    const first = await importCsv(stores, "id,level,device\nr1,1,old1\nr2,2,old2\n", device);
    await importCsv(stores, "id,level\nr2,3\n");
    const before = await everyone();
    const mistake = await importCsv(
      stores,
      "id,level,extra,device\nr1,high,x,new1\nr3,low,y,new3\n",
      {
        ...device,
        replace: true,
        kinds: [{ column: "level", kind: "choice" }],
      },
    );
    await collect(stores, new Date(Date.now() + 86_400_000));

    await expect(rollBack(first)).rejects.toMatchObject({ code: "rollback.notLast" });
    expect(await rollBack(mistake)).toMatchObject({
      restoredTags: ["level"],
      removedTags: ["extra"],
      removedUsers: 1,
      warnings: [],
    });
    await collect(stores, new Date(Date.now() + 86_400_000));

    expect(await everyone()).toBe(before);
    expect(await valuesOf("level")).toEqual({ 1: 1, 3: 1 });
    expect(await count({ type: "range", tag: "level", gte: 2 })).toBe(1);
    expect(await holdersOf("level", { idType: "caid" })).toEqual(["old1", "old2"]);
    await expect(valuesOf("extra")).rejects.toMatchObject({ code: "tag.notFound" });
    expect(await call("GET", "/imports/last")).toEqual({ import: null });
    expect(await tryImport("id\nr3\n")).toMatchObject({ newUsers: 1 });
  });

  test("removes the new users while another job runs, which starts again", async () => {
    const before = await everyone();
    const mistake = await importCsv(stores, "id,level\nr8,9\n");
    const signals = new EventEmitter();
    const uploadId = await upload("r1\nr8");
    const { write } = stores.files;
    // The list's job stores its unmatched entries once it has found the user.
    vi.spyOn(stores.files, "write").mockImplementationOnce(async (...file) => {
      signals.emit("matched");
      await once(signals, "resume");
      return write(...file);
    });
    const [list] = await Promise.all([
      call("POST", "/lists", { uploadId, name: "Meanwhile" }),
      once(signals, "matched"),
    ]);

    expect(await rollBack(mistake)).toMatchObject({ removedUsers: 1, warnings: [] });
    signals.emit("resume");
    expect(await resultOf(stores, list)).toMatchObject({ matched: 1, count: 1 });
    expect(await everyone()).toBe(before);
  });

  test("works after a compaction, and takes the new users out of a list until they come again", async () => {
    const before = await everyone();
    const mistake = await carefully(stores, () => importCsv(stores, "id,level\nr1,9\nr4,9\n"));
    expect(await run("/workspace/compaction")).not.toMatchObject({ layersRemoved: 0 });
    await run("/lists", { uploadId: await upload("r1\nr4"), name: "Newcomers" });
    await collect(stores, new Date(Date.now() + 86_400_000));

    expect(await rollBack(mistake)).toMatchObject({ removedUsers: 1, warnings: [] });
    expect(await everyone()).toBe(before);
    expect(await valuesOf("level")).toEqual({ 1: 1, 3: 1 });
    const listed = { type: "audience", audience: "Newcomers" };
    expect((await packageLines(stores, { audience: "Newcomers" })).lines).toEqual(["r1"]);
    expect(await count({ type: "not", child: listed })).toBe(before - 1);
    await importCsv(stores, "id\nr4\n");
    expect(await count(listed)).toBe(2);
  });

  test("takes the new users out of a link, which would otherwise miss their opt-outs", async () => {
    const mistake = await importCsv(stores, "id,level\np1,9\np2,9\n");
    await run("/lists", { uploadId: await upload("r1\np1\np2"), name: "Linked" });
    const { id } = await packageLines(stores, { audience: "Linked" });
    const { url } = await server.trpc.links.toPackage.mutate({ id });
    await run("/suppressions", { ids: ["p1"] });
    expect(await pull(url)).toEqual(["p2", "r1"]);

    await rollBack(mistake);
    expect(await pull(url)).toEqual(["r1"]);
    await importCsv(stores, "id\np1\np2\n");
    expect(await pull(url)).toEqual(["p2", "r1"]);
  });

  test("leaves just those new users whom other data has named since", async () => {
    const before = await everyone();
    const ids = ["loaded", "bought", "linked", "n1", "n2"];
    const mistake = await importCsv(stores, ["id,level", ...ids.map((id) => `${id},9`)].join("\n"));
    await importWithoutJob(stores, "id,shoe\nloaded,42\nother,43\n");
    await importEventsCsv(stores, "id,time,event\nbought,2024-03-01,buy\n");
    await track(stores, [{ type: "identify", userId: "linked", anonymousId: "browser" }]);
    await collect(stores, new Date(Date.now() + 86_400_000));

    expect(await rollBack(mistake)).toMatchObject({
      removedUsers: 2,
      warnings: [{ code: "rollback.usersStay", params: { users: 3 } }],
    });
    expect(await everyone()).toBe(before + 4);
    expect(await tryImport("id\nloaded\nbought\nlinked\nother\n")).toMatchObject({ newUsers: 0 });
  });

  test("leaves the new users if a later load had them, though it added nobody and no layer", async () => {
    const mistake = await importCsv(stores, "id,level\nr20,9\n");
    await importWithoutJob(stores, "id\nr20\n");

    expect(await rollBack(mistake)).toMatchObject({
      removedUsers: 0,
      warnings: [{ code: "rollback.usersStay" }],
    });
  });

  test("removes the new users whom no such load had", async () => {
    const mistake = await importCsv(stores, "id,level\nr21,9\nr22,9\nr23,9\n");
    for (const id of ["r21", "r22"]) await importWithoutJob(stores, `id\n${id}\n`);
    await collect(stores, new Date(Date.now() + 86_400_000));

    expect(await rollBack(mistake)).toMatchObject({ removedUsers: 1 });
    expect(await tryImport("id\nr21\nr22\n")).toMatchObject({ newUsers: 0 });
  });

  test("is refused while a new tag is in use, and once a tag has been loaded again", async () => {
    const imported = await importCsv(stores, "id,badge\nr1,gold\n");
    await holdersOf("badge");
    await expect(rollBack(imported)).rejects.toMatchObject({ code: "tag.deleteInUse" });
    await importWithoutJob(stores, "id,badge\nr2,tin\n");
    await expect(rollBack(imported)).rejects.toMatchObject({ code: "rollback.changed" });
  });

  test("is refused after an erasure, and the replaced rows are then freed", async () => {
    const [{ allocation }] = (await stores.catalog.read()).findTag("level").layers.slice(-1);
    const imported = await importCsv(stores, "id,level\nr1,5\n", { replace: true });
    const { purgeJobId } = await run("/erasures", { ids: ["r2"] });
    await resultOf(stores, { jobId: purgeJobId });

    await expect(rollBack(imported)).rejects.toMatchObject({ code: "rollback.erased" });
    await collect(stores, new Date(Date.now() + 86_400_000));
    expect(
      await stores.warehouse.home.rows(
        sql`SELECT name FROM system.tables WHERE name = ${`segment_${allocation}`}`,
      ),
    ).toEqual([]);
  });
});
