import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import readWorkbook from "read-excel-file/node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SCOPES } from "#shared/scopes";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { dice } from "#testing/tgi-oracle";
import { bundleCli } from "../../../launcher/bundle.mjs";

const FORMULA = "=HYPERLINK(1)<b>&";
const directory = useDirectories()();

/** Members take to tea in the second quarter, lose their rare hobby, and everyone ages. */
const usersIn = (quarter) =>
  Array.from({ length: 3000 }, (_, id) => {
    const isMember = id % 3 === 0;
    const often = (name, chance) => dice(id, name) < (isMember ? chance : 0.2);
    const isCollector = quarter === 1 ? isMember && id < 60 : id === 1;
    return {
      id,
      member: isMember ? "in" : "out",
      drink: often("drink", quarter === 1 ? 0.3 : 0.7) ? "tea" : "coffee",
      note: often("note", 0.5) ? FORMULA : "plain",
      hobby: isCollector ? "stamps" : `hobby${id % 31}`,
      age: 20 + Math.floor(40 * dice(id, "age")) + 3 * quarter,
      secret_pay: often("pay", 0.6) ? "secret high" : "secret low",
    };
  });
const toCsv = (users) => [Object.keys(users[0]), ...users.map(Object.values)].join("\n");

function tgiOf(quarter, has) {
  const shareIn = (users) => users.filter(has).length / users.length;
  const users = usersIn(quarter);
  const members = users.filter(({ member }) => member === "in");
  return expect.closeTo((100 * shareIn(members)) / shareIn(users), 6);
}
const drinksTea = ({ drink }) => drink === "tea";

let server;
let api;
let first;
let second;
let current;

async function finished(starting) {
  const report = await starting;
  await resultOf(server.stores, report);
  return report;
}

const save = (name, tag, value) =>
  api.audiences.save.mutate({
    name,
    rule: { version: 1, root: { type: "tag", tag, in: [value] } },
  });

async function download(path, options) {
  const response = await server.rest("GET", path, undefined, options);
  expect(response.status, path).toBe(200);
  return Buffer.from(await response.arrayBuffer());
}

beforeAll(async () => {
  await bundleCli();
  server = await startTestServer();
  api = server.trpc;
  await importCsv(server.stores, toCsv(usersIn(1)));
  await save("@Members", "member", "in");
  current = await api.reports.tgi.query({ audiences: ["@Members"], base: "holders" });
  const draft = { name: "Q1", audiences: ["@Members"], cross: ["drink", "note"] };
  first = await finished(api.reports.create.mutate(draft));
  await importCsv(server.stores, toCsv(usersIn(2)));
  second = await finished(api.reports.rerun.mutate({ id: first.id, name: "Q2" }));
});
afterAll(() => server.close());

test("a saved report keeps the figures of its data version after an import", async () => {
  const kept = await api.reports.savedTgi.query({ id: first.id, base: "holders" });
  expect(kept.rows).toEqual(current.rows);
  expect(kept.dataVersion.revision).toBe(current.dataVersion.revision);

  for (const [index, { id }] of [first, second].entries()) {
    const { rows } = await api.reports.savedTgi.query({ id, tags: ["drink"] });
    expect(rows.find(({ value }) => value === "tea").tgi).toEqual(tgiOf(index + 1, drinksTea));
  }
  const { down, across, cells } = await api.reports.savedCrossTab.query({ id: first.id });
  expect(
    cells.find(({ row, column }) => down[row].value === "tea" && across[column].value === FORMULA)
      .tgi,
  ).toEqual(tgiOf(1, (user) => drinksTea(user) && user.note === FORMULA));
});

test("a rerun is set against the earlier run, on the same ranges and with its findings", async () => {
  const { rows } = await api.reports.compare.query({ id: second.id, against: first.id });
  expect(rows.find(({ value }) => value === "tea")).toMatchObject({
    earlier: { tgi: tgiOf(1, drinksTea) },
    later: { tgi: tgiOf(2, drinksTea) },
    verdict: "rose",
  });
  expect(rows.find(({ value }) => value === FORMULA)).toMatchObject({
    change: 0,
    verdict: "unclear",
  });
  // By now it is neither a finding nor among the commonest.
  expect(rows.find(({ value }) => value === "stamps").later).toMatchObject({
    count: 0,
    baselineCount: 1,
  });

  const ranges = async ({ id }) =>
    (await api.reports.savedTgi.query({ id, tags: ["age"] })).rows.map(({ value }) => value);
  expect(await ranges(second)).toEqual(await ranges(first));
  const { reports } = await api.reports.list.query({ seriesId: first.id });
  expect(reports.map(({ name }) => name)).toEqual(["Q2", "Q1"]);
});

test("exports hold the figures as numbers, and users' text as text", async () => {
  const csv = parse(await download(`/reports/${first.id}/export`), { bom: true, columns: true });
  const tea = csv.find((row) => row.Section === "Values" && row.Value === "tea");
  expect(Number(tea.TGI)).toEqual(tgiOf(1, drinksTea));
  expect(csv.map((row) => row.Value)).toContain(`'${FORMULA}`);
  expect(csv.flatMap(Object.values).filter((cell) => /^[=@]/.test(cell))).toEqual([]);

  const sheets = await readWorkbook(
    await download(`/reports/${second.id}/export?format=xlsx&locale=zh&against=${first.id}`),
  );
  expect(sheets.map(({ sheet }) => sheet)).toEqual([
    "画像",
    "显著特征",
    "各标签取值",
    "交叉分析",
    "变化",
    "说明",
  ]);
  const [headings, ...rows] = sheets[1].data;
  const row = rows.find((cells) => cells[headings.indexOf("取值")] === FORMULA);
  expect(row[0]).toBe("@Members");
  expect(row[headings.indexOf("TGI")]).toEqual(tgiOf(2, ({ note }) => note === FORMULA));
});

test("bad input is refused before anything is saved", async () => {
  for (const [method, path, body, code] of [
    ["POST", "/reports", { audiences: ["Nobody"] }, "audience.notFound"],
    ["POST", "/reports", { audiences: ["@Members"], cross: ["age", "age"] }, "tgi.sameTagTwice"],
    [
      "POST",
      "/reports",
      { audiences: ["@Members"], within: [{ tag: "drink", range: { lt: "1" } }] },
      "rule.notOrdered",
    ],
    ["GET", "/tgi/export?audiences=@Members&within=tea", undefined, "request.invalid"],
    ["GET", `/reports/${first.id}/tgi?tags=height`, undefined, "report.noSuchTag"],
  ]) {
    expect((await (await server.rest(method, path, body)).json()).code, path).toBe(code);
  }
  expect((await api.reports.list.query({})).total).toBe(2);
});

test("the command line saves, compares, exports and deletes, and each change is audited", async () => {
  const corral = async (...args) => {
    const connection = { CORRAL_URL: server.url, CORRAL_API_KEY: server.adminKey };
    const { code, stdout, stderr } = await startCorral(["tgi", ...args], connection).ended;
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const saved = JSON.parse(await corral("@Members", "--save", "Q3", "--json"));
  expect(saved.url).toBe(`${server.url}/reports/saved/${saved.id}`);
  expect(saved.rows.find(({ value }) => value === "tea").tgi).toEqual(tgiOf(2, drinksTea));
  expect(await corral("--report", saved.id, "--against", first.id)).toMatch(/drink +tea .* rose/);
  await corral("--report", saved.id, "--delete");
  expect((await server.rest("GET", `/reports/${saved.id}`)).status).toBe(404);

  const file = join(directory, "young.csv");
  await corral("@Members", "--within", "age<30", "--tag", "drink", "--out", file);
  const rows = parse(readFileSync(file), { bom: true, columns: true });
  expect(Number(rows.find((row) => row.Value === "tea").Count)).toBe(
    usersIn(2).filter((user) => user.member === "in" && user.age < 30 && drinksTea(user)).length,
  );

  const { entries } = await api.audit.list.query({ search: "report." });
  expect(entries.map(({ action, subjectName }) => `${action} ${subjectName}`)).toEqual([
    "report.delete Q3",
    "report.create Q3",
    "report.rerun Q2",
    "report.create Q1",
  ]);
});

test("a tag that is restricted later leaves saved reports, and hides those built on it", async () => {
  await save("Secret earners", "secret_pay", "secret high");
  const builtOn = [];
  for (const draft of [
    { audiences: ["Secret earners"] },
    { audiences: ["@Members"], baseline: "Secret earners" },
    { audiences: ["@Members"], within: [{ tag: "secret_pay", value: "secret low" }] },
    { audiences: ["@Members"], cross: ["drink", "secret_pay"] },
  ]) {
    builtOn.push(await finished(api.reports.create.mutate({ ...draft, name: "Secret" })));
  }
  await api.tags.update.mutate({ key: "secret_pay", restricted: true });
  const outsider = {
    key: await server.keyWith(SCOPES.filter((scope) => scope !== "tags:restricted")),
  };
  const textOf = async (path, options) => {
    const bytes = await download(path, options);
    return path.includes("xlsx") ? JSON.stringify(await readWorkbook(bytes)) : String(bytes);
  };

  const own = `/reports/${second.id}`;
  for (const path of [
    "/reports",
    "/jobs",
    "/audit",
    `${own}/tgi`,
    `${own}/comparison?against=${first.id}`,
    `${own}/export`,
    `${own}/export?format=xlsx&against=${first.id}`,
    "/tgi/export?audiences=@Members",
  ]) {
    expect(await textOf(path), path).toMatch(/secret/i);
    expect(await textOf(path, outsider), path).not.toMatch(/secret/i);
  }
  const tested = async (options) =>
    JSON.parse(await textOf(`${own}/tgi`, options)).portraits[0].tested;
  expect(await tested(outsider)).toBe((await tested()) - 2);

  const refused = builtOn.flatMap(({ id, jobId }) => [
    ...["", "/tgi", "/cross-tab", "/export"].map((part) => ["GET", `/reports/${id}${part}`]),
    ["GET", `${own}/comparison?against=${id}`],
    ["GET", `${own}/export?against=${id}`],
    ["GET", `/jobs/${jobId}`],
    ["POST", `/reports/${id}/rerun`],
    ["DELETE", `/reports/${id}`],
  ]);
  for (const [method, path] of [...refused, ["GET", `${own}/tgi?tags=secret_pay`]]) {
    expect((await server.rest(method, path, undefined, outsider)).status, path).toBe(404);
  }
});

test("a report outlives its audience, but cannot be rerun without it", async () => {
  await api.audiences.delete.mutate({ audience: "@Members" });
  const { audiences } = await api.reports.savedTgi.query({ id: first.id });
  expect(audiences).toMatchObject([{ name: "@Members", count: 1000 }]);
  await expect(api.reports.rerun.mutate({ id: first.id })).rejects.toMatchObject({
    data: { notice: { code: "audience.notFound" } },
  });
});

test("a value that one user has is not saved, and an edit behind the baseline is warned of", async () => {
  await importCsv(server.stores, "id,nickname\n0,Only Me");
  await save("Drinkers", "drink", "tea");
  const rule = { version: 1, root: { type: "audience", audience: "Drinkers" } };
  await api.audiences.save.mutate({ name: "Base", rule });
  await save("Insiders", "member", "in");
  const draft = { audiences: ["Insiders"], baseline: "Base", minimumCount: 1 };
  const earlier = await finished(api.reports.create.mutate(draft));
  await save("Drinkers", "drink", "coffee");
  const later = await finished(api.reports.rerun.mutate({ id: earlier.id }));

  expect(JSON.stringify(await server.stores.db.report.findMany())).not.toContain("Only Me");
  const rare = { code: "report.rareValues", params: { tags: expect.stringContaining("nickname") } };
  const profile = await api.reports.savedTgi.query({ id: later.id, tags: ["nickname"] });
  expect(profile.warnings[0]).toMatchObject(rare);
  expect(String(await download(`/reports/${later.id}/export`))).toMatch(/“nickname” are missing/);
  const { warnings } = await api.reports.compare.query({ id: later.id, against: earlier.id });
  expect(warnings.map(({ code }) => code)).toEqual([
    "report.baselineResized",
    "report.otherBaseline",
  ]);
  await expect(api.reports.compare.query({ id: earlier.id, against: later.id })).rejects.toThrow(
    /Swap/,
  );
});

test("a report is saved among holders, and one of format 1 stays on all members and says so", async () => {
  const answered = usersIn(2).filter(({ id, member }) => member === "in" || id % 4 === 0);
  await importCsv(server.stores, toCsv(answered.map(({ id }) => ({ id, pet: "cat" }))));
  const { id } = await finished(api.reports.create.mutate({ audiences: ["Insiders"] }));
  const view = () => api.reports.savedTgi.query({ id, tags: ["pet", "nickname"] });
  const coverage = [{ tag: "pet", share: 1, baselineShare: 0.5 }];
  expect(await view()).toMatchObject({ base: "holders", rows: [{ tgi: 100 }], coverage });
  const csv = parse(await download(`/reports/${id}/export?tags=pet`), { bom: true, columns: true });
  expect(csv).toMatchObject([
    { Section: "Values", TGI: "100", "Shares are of": "Those who have the tag" },
    { Section: "Coverage", TGI: "200" },
  ]);

  const { definition, measurement } = await server.stores.db.report.findUnique({ where: { id } });
  delete definition.base;
  for (const tag of measurement.tags) delete tag.lacksRareValues;
  await server.stores.db.report.update({ where: { id }, data: { definition, measurement } });
  expect(await view()).toMatchObject({
    base: "members",
    rows: [{ tgi: 200 }],
    coverage,
    warnings: [{ code: "report.rareValues", params: { tags: "“nickname”" } }],
  });
});
