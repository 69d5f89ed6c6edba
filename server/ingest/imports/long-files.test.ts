// Files with a row for each user and tag.
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { importsOf } from "#testing/imports";
import { startTestServer } from "#testing/server";
import { importCsv, importWithoutJob, resultOf } from "#testing/stores";

let server;
let stores;
let api;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  ({ stores, trpc: api } = server);
});
afterAll(() => server.close());

const { tryImport, count, valuesOf, holdersOf } = importsOf(() => server);

describe("a row for each user and tag", () => {
  test("several rows give several values or identifiers, and otherwise the last one counts", async () => {
    const rows = [
      "l1,sport,golf",
      "l1,size,S",
      "l2,sport,golf",
      "l1,sport,polo",
      "l1,size,M",
      "l1,device,d|1",
      "l1,device,d2",
    ];
    const result = await importCsv(stores, ["id,k,v", ...rows].join("\n"), {
      long: { tag: "k", value: "v" },
      multi: ["sport"],
      identifiers: [{ type: "oaid", column: "device" }],
    });

    expect(result).toMatchObject({
      rows: 7,
      users: 2,
      warnings: [{ code: "import.repeatedTags", params: { rows: 1, example: "l1", tag: "size" } }],
    });
    expect(await valuesOf("sport")).toEqual({ golf: 2, polo: 1 });
    expect(await valuesOf("size")).toEqual({ M: 1 });
    expect(await holdersOf("size", { idType: "oaid" })).toEqual(["d2", "d|1"]);
  });

  test("a bad row holds back its user, whose rows are all in the download", async () => {
    const content = "id,tag,value\nl1,size,XL\nl1,height,tall\nl2,height,170\n,height,1\nl3,,x\n";
    const result = await importCsv(stores, content, {
      kinds: [{ column: "height", kind: "number" }],
    });

    expect(result).toMatchObject({ rows: 5, users: 1, rejected: 4 });
    expect(await valuesOf("size")).toEqual({ M: 1 });
    const download = await server.rest("GET", `/imports/${result.jobId}/rejected`);
    expect(parse(await download.text(), { bom: true }).slice(1)).toEqual([
      ["2", expect.stringContaining("same user"), "l1", "size", "XL"],
      ["3", expect.stringContaining("numbers"), "l1", "height", "tall"],
      ["5", expect.stringContaining("user ID"), "", "height", "1"],
      ["6", expect.stringContaining("The tag"), "l3", "", "x"],
    ]);
  });

  test("only the values that have a row change, also if they change while it loads", async () => {
    const options = { identifiers: [{ type: "imei", column: "imei" }] };
    await importCsv(
      stores,
      "id,town,years,imei\nl1,Oslo,30,i1\nl2,Lima,40,i2\nl4,Rome,50,i4",
      options,
    );
    await importCsv(
      stores,
      "id,tag,value\nl1,town,Bergen\nl2,years,41\nl2,imei,i9\nl4,town,",
      options,
    );
    expect(await valuesOf("town")).toEqual({ Bergen: 1, Lima: 1 });
    expect(await valuesOf("years")).toEqual({ 30: 1, 41: 1, 50: 1 });
    expect(await holdersOf("years", { idType: "imei" })).toEqual(["i1", "i4", "i9"]);

    const meanwhile = [() => importCsv(stores, "id,years\nl1,31")];
    const delta = "id,tag,value\nl1,town,Bodø\nl2,years,42";
    await importWithoutJob(stores, delta, async () => meanwhile.pop()?.());
    expect(await valuesOf("years")).toEqual({ 31: 1, 42: 1, 50: 1 });
  });

  test("with dimensions, only the combinations that have a row change", async () => {
    const long = { tag: "tag", value: "value", dimensions: ["page"] };
    const load = (rows) => importCsv(stores, `id,tag,page,value\n${rows}`, { long });
    await load("l1,visits,Home,1\nl1,visits,Cart,2\nl2,visits,Home,3\nl2,visits,Cart,4");
    await load("l1,visits,home,5\nl2,visits,,");
    const held = [
      ["Home", 5],
      ["Cart", 2],
      ["Cart", 4],
    ].map(([page, visits]) =>
      count({ type: "tag", tag: "visits", dimensions: { page }, in: [visits] }),
    );
    expect(await Promise.all(held)).toEqual([1, 1, 0]);
  });

  test("with further columns, the form is asked for", async () => {
    const content = "id,tag,value,at\nl1,a,1,x\nl1,b,2,x\n";
    await expect(tryImport(content)).rejects.toThrow(/--tag-column.*--wide/);
    expect((await tryImport(content, { long: false })).tags).toHaveLength(3);
  });
});

describe("tags with dimensions", () => {
  const LONG = { long: { tag: "tag", value: "value", dimensions: ["page", "window"] } };
  const long = (...rows) => ["id,tag,page,window,value", ...rows].join("\n");
  const views = (page, window, bounds) =>
    count({ type: "range", tag: "views", dimensions: { page, window }, ...bounds });

  test("a long file's tags take the dimensions that their rows fill", async () => {
    const file = long(
      "d1,views,Home,3d,1",
      "d1,views,home,3d,5",
      "d1,views,Home,7d,12",
      "d1,views,帮助,3d,2",
      "d2,views, HOME ,3d,7",
      "d2,sex,,,F",
      "d2,last seen,Home,,2024-03-05",
      "d2,liked,Home,,yes",
      "d2,topics,,7d,tea|jazz",
      "d2,topics,,7d,Go",
      "d1,topics,,3d,Tea",
      "d1,liked,Home,,no",
      "d3,views,Home,3d,9",
      "d3,views,Home,,9",
      "d4,views,Home,3d,9",
      "d4,views,Home,7d,lots",
    );
    const result = await importCsv(stores, file, { ...LONG, multi: ["topics"] });
    expect(result).toMatchObject({ rows: 16, users: 2, rejected: 4 });
    expect(
      result.warnings.map(({ params }) => [
        params.problem,
        params.row ?? params.example,
        params.column,
      ]),
    ).toEqual([
      [undefined, "d1", undefined],
      ["noDimension", 15, "window"],
      ["notNumber", 17, "value"],
      ["sameUser", 14, ""],
    ]);
    const catalog = await stores.catalog.read();
    expect(
      result.tags.map(({ key, kind }) => [key, kind, ...catalog.findTag(key).dimensions]),
    ).toEqual([
      ["views", "number", "page", "window"],
      ["sex", "choice"],
      ["last seen", "date", "page"],
      ["liked", "boolean", "page"],
      ["topics", "choice", "window"],
    ]);

    const dimensions = { page: "home" };
    const topics = (window, value) =>
      count({ type: "tag", tag: "topics", dimensions: { window }, in: [value] });
    expect(
      await Promise.all([
        views("home", "3d", { gte: 5 }),
        views("home", "3d", { lt: 5 }),
        views("帮助", "3d", { lt: 5 }),
        count({ type: "tag", tag: "sex", in: ["f"] }),
        count({ type: "range", tag: "last seen", dimensions, gte: "2024-03-05" }),
        count({ type: "tag", tag: "liked", dimensions, in: [true] }),
        ...["tea", "jazz", "go"].map((value) => topics("7d", value)),
        topics("3d", "jazz"),
      ]),
    ).toEqual([2, 0, 1, 1, 1, 1, 1, 1, 1, 0]);
  });

  test("a tag with dimensions is tried, updated, replaced and rolled back", async () => {
    const state = async () => [
      await views("home", "3d", { gte: 5 }),
      await views("home", "7d", { gte: 5 }),
      (await api.tags.values.query({ key: "views", dimensions: ["home", "3d"] })).values.map(
        ({ value }) => value,
      ),
    ];
    const update = long("d1,views,Home,3d,3", "d5,views,Home,3d,8", "d5,views,Home,7d,8");
    const reordered = { long: { ...LONG.long, dimensions: ["Window", "page"] } };
    async function dryRun(content, options) {
      const headers = { authorization: `Bearer ${server.adminKey}` };
      const upload = await fetch(`${server.url}/api/v1/uploads?fileName=a.csv`, {
        method: "POST",
        headers,
        body: content,
      });
      const request = { uploadId: (await upload.json()).id, id: "id", ...options };
      return resultOf(stores, await api.imports.dryRun.mutate(request));
    }
    expect(await dryRun(update, reordered)).toMatchObject({
      users: 2,
      newUsers: 1,
      tags: [{ key: "views", created: false, users: 2, dimensions: ["page", "window"] }],
    });
    for (const attempt of [dryRun, (...given) => importCsv(stores, ...given)]) {
      await expect(attempt("id,views\nd1,4", {})).rejects.toMatchObject({
        code: "tag.dimensionChange",
      });
    }
    expect(await state()).toEqual([2, 1, ["5", "7"]]);

    // A user in the file keeps the combinations that the file leaves out.
    await importCsv(stores, update, reordered);
    expect(await state()).toEqual([2, 2, ["3", "7", "8"]]);
    const { jobId } = await importCsv(stores, long("d2,views,Home,3d,1"), {
      ...LONG,
      replace: true,
    });
    expect(await state()).toEqual([0, 0, ["1"]]);
    await resultOf(stores, await api.imports.rollBack.mutate({ jobId }));
    expect(await state()).toEqual([2, 2, ["3", "7", "8"]]);
  });
});
