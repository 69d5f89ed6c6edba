// Files that name their users by an identifier.
import { hash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { importsOf } from "#testing/imports";
import {
  byEmail,
  csv,
  expectJunkToMatchNobody,
  expectRandomFilesToMatch,
  membersOf,
  setAddresses,
  unmatchedRowsOf,
} from "#testing/matching";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";

let server;
let stores;
const { call, run, upload, tryImport, everyone } = importsOf(() => server);
const having = (tag, ...values) => membersOf(stores, { type: "tag", tag, in: values });
const load = (options, ...rows) => importCsv(stores, csv(...rows), { ...byEmail(), ...options });
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 6 });
  stores = server.stores;
  await setAddresses(stores, {
    ann: "Ann@Example.com|ann@work.example",
    bo: "bo@example.com",
    cy: "home@example.com|cy@example.com",
    di: "home@example.com",
    ed: "unknown",
  });
});
afterAll(() => server.close());

test("random files reach the users that a plain search finds", () =>
  expectRandomFilesToMatch(stores));

test("a placeholder or a blocked value matches nobody, raw or hashed, and makes nobody", () =>
  expectJunkToMatchNobody(stores));

test("rows that are left out are listed with their reasons, apart from the rejected ones", async () => {
  const rows = [
    "mail,score",
    "Ann <ANN@example.com>,1",
    "home@example.com,2",
    "=cmd@example.com,3",
    "unknown,4",
    ",5",
    `${hash("md5", "")},6`,
    "bo@example.com,many",
    "ann@work.example,7",
    "who@example.com",
    "Total,28",
  ];
  const options = { kinds: [{ column: "score", kind: "number" }] };
  const figures = { rows: 9, matched: 3, unmatched: 5, ambiguous: 1, rejected: 1, users: 1 };
  const tried = await tryImport(csv(...rows), { ...byEmail(), ...options });
  const result = await load(options, ...rows);
  expect([tried, result]).toMatchObject([figures, figures]);
  expect(await having("score", 7)).toEqual(["ann"]);
  expect(await membersOf(stores, { type: "has", tag: "score" })).toEqual(["ann"]);

  const placeholder = "“mail” holds a placeholder, which is nobody’s identifier";
  for (const { jobId } of [tried, result]) {
    expect(await unmatchedRowsOf(server, jobId)).toEqual([
      ["row", "reason", "mail", "score"],
      [
        "3",
        "Several users have the identifier in “mail”, or it is a placeholder or blocked",
        "home@example.com",
        "2",
      ],
      ["4", "No user has the identifier in “mail”", "'=cmd@example.com", "3"],
      ["5", placeholder, "unknown", "4"],
      ["6", "“mail” holds no identifier", "", "5"],
      ["7", placeholder, hash("md5", ""), "6"],
      ["10", "The row has fewer cells than the header", "who@example.com", ""],
    ]);
  }
  const rejected = await (await server.rest("GET", `/imports/${result.jobId}/rejected`)).text();
  expect(rejected.trim().split("\n").slice(1)).toEqual([
    expect.stringMatching(/^8,.*,bo@example.com,many$/),
  ]);
});

test("a file that matches nobody reports so, publishes nothing, and replaces nothing", async () => {
  const before = await call("GET", "/imports/last");
  const rows = ["mail,score", "who@example.com,1", "home@example.com,2"];
  const figures = { rows: 2, matched: 0, unmatched: 1, ambiguous: 1, users: 0 };
  const result = await load({}, ...rows);
  expect(result).toMatchObject(figures);
  expect(await unmatchedRowsOf(server, result.jobId)).toHaveLength(3);
  expect(await tryImport(csv(...rows), byEmail())).toMatchObject(figures);
  expect(await load({ match: { type: "idfa" } }, ...rows)).toMatchObject({ unmatched: 2 });
  const events = csv(
    "mail,time,event",
    "who@example.com,2024-01-01,x",
    "home@example.com,2024-01-01,x",
  );
  expect(await importEventsCsv(stores, events, byEmail())).toMatchObject({ ...figures, events: 0 });
  await expect(load({ replace: true }, ...rows)).rejects.toMatchObject({
    code: "match.nothingToReplaceWith",
  });
  expect(await call("GET", "/imports/last")).toEqual(before);
  expect(await having("score", 7)).toEqual(["ann"]);
});

test("a replacement spares everyone whom an ambiguous row may mean, and can be rolled back", async () => {
  await importCsv(stores, csv("id,tier", "ann,old", "bo,old", "cy,old", "di,old"));
  const { jobId } = await load(
    { replace: true },
    "mail,tier",
    "ann@example.com,new",
    "home@example.com,new",
    "who@example.com,new",
  );
  expect([await having("tier", "new"), await having("tier", "old")]).toEqual([
    ["ann"],
    ["cy", "di"],
  ]);
  await run(`/imports/${jobId}/rollback`);
  expect(await having("tier", "old")).toEqual(["ann", "bo", "cy", "di"]);
});

test("a long file gathers a user's rows under any of their addresses", async () => {
  const rows = [
    "ann@example.com,pet,cat",
    "ann@work.example,car,van",
    "cy@example.com,pet,dog",
    "home@example.com,pet,eel",
    "who@example.com,car,bus",
  ];
  const result = await load({}, "mail,tag,value", ...rows);
  expect(result).toMatchObject({
    rows: 5,
    matched: 3,
    unmatched: 1,
    ambiguous: 1,
    users: 2,
    rejected: 0,
  });
  expect([
    await having("pet", "cat"),
    await having("car", "van"),
    await having("pet", "dog"),
  ]).toEqual([["ann"], ["ann"], ["cy"]]);

  const long = { tag: "tag", value: "value", dimensions: ["shop"] };
  expect(
    await load(
      { long },
      "mail,tag,value,shop",
      "bo@example.com,rank,a,north",
      "home@example.com,rank,b,north",
    ),
  ).toMatchObject({ matched: 1, ambiguous: 1, users: 1 });
  expect(await membersOf(stores, { type: "has", tag: "rank" })).toEqual(["bo"]);
});

test("phone numbers match however they are written", async () => {
  await importCsv(stores, csv("id,tel", "ann,+4915123458867"), {
    identifiers: [{ type: "phone", column: "tel" }],
  });
  const options = { id: "tel", match: { type: "phone", create: true }, country: "DE" };
  const rows = ["tel,called", "0151 2345 8867,a", "0151 9999 0000,b", "+49 151 99990000,b", "12,c"];
  expect(await load(options, ...rows)).toMatchObject({
    matched: 1,
    unmatched: 3,
    created: 2,
    newUsers: 1,
  });
  expect(await load(options, ...rows)).toMatchObject({ matched: 3, unmatched: 1, newUsers: 0 });
  expect(await having("called", "a")).toEqual(["ann"]);
});

test.each([
  [{ rowIds: true, id: undefined }, "match.needsColumn"],
  [{ match: { type: "fax" } }, "identifier.unknownType"],
  [{ identifiers: [{ type: "email", column: "Mail" }] }, "match.columnIsIdentifier"],
  [{ ...byEmail(true), replace: true }, "match.createAndReplace"],
])("%j is refused", async (options, code) => {
  await expect(load(options, "mail,x", "bo@example.com,1")).rejects.toMatchObject({ code });
});

describe("new users", () => {
  const rows = [
    "mail,club",
    "New@example.com,a",
    `${hash("md5", "new@example.com")},a`,
    `${hash("sha256", "new@example.com")},a`,
    `${hash("sha256", "hidden@example.com")},b`,
    "home@example.com,c",
    "unknown,c",
    "no address,c",
    "one@example.com;two@example.com,c",
    "bo@example.com,d",
  ];

  test("are made once for each identifier, and leave with a rollback", async () => {
    const before = await everyone();
    const first = await load(byEmail(true), ...rows);
    expect(first).toMatchObject({
      matched: 1,
      unmatched: 7,
      created: 4,
      ambiguous: 1,
      newUsers: 2,
    });
    expect(await unmatchedRowsOf(server, first.jobId)).toHaveLength(5);
    const [id] = await having("club", "a");
    expect(id).toMatch(/^m_[0-9a-f]{32}$/);
    await run(`/imports/${first.jobId}/rollback`);
    expect(await everyone()).toBe(before);

    expect(await load(byEmail(true), ...rows)).toMatchObject({ newUsers: 2 });
    expect(await load(byEmail(true), ...rows)).toMatchObject({
      matched: 5,
      created: 0,
      newUsers: 0,
    });
    expect(await having("club", "a")).toEqual([id]);
  });

  test("do not take the ID of one who has changed their address since", async () => {
    const [id] = await having("club", "a");
    await importCsv(stores, csv("id,a,b,c", `${id},moved@example.com,,`), {
      identifiers: [
        { type: "email", column: "a" },
        { type: "email:md5", column: "b" },
        { type: "email:sha256", column: "c" },
      ],
    });
    expect(await load(byEmail(true), "mail,club", "new@example.com,e")).toMatchObject({
      newUsers: 1,
    });
    expect(await having("club", "a")).toEqual([id]);
  });

  test("are not made of an erased person's address, whose row is not kept", async () => {
    await setAddresses(stores, { gone: "gone@example.com" });
    const earlier = await load({}, "mail,club", "who@example.com,f");
    const { purgeJobId } = await run("/erasures", { ids: ["gone"] });
    await resultOf(stores, { jobId: purgeJobId });
    expect((await server.rest("GET", `/imports/${earlier.jobId}/unmatched`)).status).toBe(404);

    const result = await load(
      byEmail(true),
      "mail,club",
      "GONE@example.com,f",
      `${hash("md5", "gone@example.com")},f`,
    );
    expect(result).toMatchObject({ unmatched: 2, created: 0, newUsers: 0 });
    expect((await unmatchedRowsOf(server, result.jobId)).slice(1)).toEqual(
      ["2", "3"].map((row) => [row, "The user was erased, and cannot be imported again", "", ""]),
    );
  });
});

test("the first rows' rates compare a column of IDs with one of addresses", async () => {
  const file = csv(
    "no,mail",
    "ann,ann@example.com",
    "2,bo@example.com",
    "3,home@example.com",
    "4,",
  );
  const identifiers = [{ type: "email", column: "mail" }];
  expect(
    await call("POST", "/imports/match-rates", {
      uploadId: await upload(file),
      id: "no",
      identifiers,
    }),
  ).toEqual({
    rows: 4,
    known: 1,
    columns: [{ ...identifiers[0], matched: 2, unmatched: 1, ambiguous: 1 }],
  });
});

test("the rows of a file that loaded nothing do not give a restricted tag away", async () => {
  await importCsv(stores, csv("id,income", "ann,1"));
  await server.trpc.tags.update.mutate({ key: "income", restricted: true });
  const key = await server.keyWith(["imports:write"]);
  const statusFor = async ({ jobId }) =>
    (await server.rest("GET", `/imports/${jobId}/unmatched`, undefined, { key })).status;
  expect(await statusFor(await load({}, "mail,income", "home@example.com,2"))).toBe(403);

  const uploadId = await upload("mail,x\nwho@example.com,1");
  const started = await server.trpcWith(key).imports.users.mutate({ uploadId, ...byEmail() });
  expect(await statusFor(await resultOf(stores, started))).toBe(200);
});

describe("consent", () => {
  const everybody = ["ann", "bo", "cy", "di"];
  const require = (root) =>
    server.trpc.presets.setConsent.mutate({ key: "meta", rule: { version: 1, root } });
  const agree = () => importCsv(stores, csv("id,agrees", ...everybody.map((id) => [id, "yes"])));

  test.each([
    [
      "a wide file",
      {},
      ["mail,agrees", "home@example.com,no", "home@example.com,yes", "bo@example.com,yes"],
    ],
    ["a file with no other row", {}, ["mail,agrees", "home@example.com,no"]],
    [
      "a file with the user's own yes",
      {},
      ["mail,agrees", "home@example.com,no", "cy@example.com,yes"],
    ],
    ["a long file", {}, ["mail,tag,value", "home@example.com,agrees,no", "bo@example.com,pet,ant"]],
    [
      "a replacement",
      { replace: true },
      ["mail,agrees", "home@example.com,no", "ann@example.com,yes", "bo@example.com,yes"],
    ],
  ])("is withdrawn for all who share an address, by %s", async (_, options, rows) => {
    await agree();
    await require({ type: "tag", tag: "agrees", in: ["yes"] });
    expect(codesOf(await load(options, ...rows))).toContain("import.withdrawn");
    expect(await having("agrees", "yes")).toEqual(["ann", "bo"]);
  });

  test("is neither given by an ambiguous row nor taken by its blank", async () => {
    await importCsv(stores, csv("id,agrees", "cy,no", "di,yes"));
    const result = await load(
      {},
      "mail,agrees,x",
      "home@example.com,yes,1",
      "home@example.com,,1",
      "who@example.com,no,1",
    );
    expect(codesOf(result)).toContain("match.consentLeftOut");
    expect(await having("agrees", "yes")).toEqual(["ann", "bo", "di"]);
  });

  test("a replacement cannot take back the opt-out of a user whose row it does not find", async () => {
    await importCsv(stores, csv("id,objects", "ann,yes", "bo,no"));
    await require({ type: "not", child: { type: "tag", tag: "objects", in: ["yes"] } });
    await expect(
      load({ replace: true }, "mail,objects", "ann@former.example,yes", "bo@example.com,yes"),
    ).rejects.toMatchObject({ code: "match.replacesObjections" });
    expect(await having("objects", "yes")).toEqual(["ann", "bo"]);
  });

  test("an ambiguous event counts only if it withdraws it", async () => {
    const events = (...rows) =>
      importEventsCsv(stores, csv("mail,time,event,answer", ...rows), byEmail());
    await events("ann@example.com,2024-01-01,answered,yes");
    const said = (answer) => ({
      type: "event",
      event: "answered",
      where: [{ property: "answer", in: [answer] }],
    });
    await require({ ...said("yes"), occurrence: "last" });
    const rows = ["answered,yes", "answered,no", "bought,no"].map(
      (rest) => `home@example.com,2024-02-01,${rest}`,
    );
    expect(await events(...rows)).toMatchObject({ ambiguous: 3, events: 2 });
    expect(await events(...rows)).toMatchObject({ events: 0 });
    for (const [event, warns] of [
      ["answered", true],
      ["bought", false],
    ]) {
      const result = await events(`who@example.com,2024-02-01,${event},no`);
      expect(codesOf(result).includes("match.consentLeftOut")).toBe(warns);
    }
    expect([await membersOf(stores, said("no")), await membersOf(stores, said("yes"))]).toEqual([
      ["cy", "di"],
      ["ann"],
    ]);
  });

  test("and does not count twice when its file comes again and matches one user", async () => {
    const events = (...tickets) =>
      importEventsCsv(
        stores,
        csv(
          "mail,time,event,ticket",
          ...tickets.map((own) => `desk@x.example,2024-03-01,left,${own}`),
        ),
        byEmail(),
      );
    const left = (gte) => membersOf(stores, { type: "event", event: "left", gte });
    await importEventsCsv(
      stores,
      csv("mail,time,event", "bo@example.com,2024-01-01,left"),
      byEmail(),
    );
    await setAddresses(stores, { fay: "desk@x.example", gus: "desk@x.example" });
    await require({ type: "not", child: { type: "event", event: "left" } });
    expect(await events(1)).toMatchObject({ ambiguous: 1, events: 2 });
    await setAddresses(stores, { gus: "gus@x.example" });
    expect(await events(1)).toMatchObject({ matched: 1, events: 0 });
    expect(await events(1, 2, 3)).toMatchObject({ matched: 3, events: 2 });
    expect(await events(1, 2, 3)).toMatchObject({ events: 0 });
    await require({ type: "all" });
    expect([await left(3), await left(4)]).toEqual([["fay"], []]);
  });
});
