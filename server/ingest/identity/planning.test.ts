// Whom a merge joins, whom it refuses to, and what it says beforehand.
import { hash } from "node:crypto";
import { parse } from "csv-parse/sync";
import { afterAll, describe, expect, test } from "vitest";
import { importsOf } from "#testing/imports";
import { EMAIL, is, mergesOf } from "#testing/merges";
import { track } from "#testing/properties/event-workspace";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { importEventsCsv } from "#testing/stores";

const server = await startTestServer({ bucketShift: 4 });
const { stores, trpc: api } = server;
const { finish, load, merge, mergeBy, undo, partsOf, count, save, valuesOf } = mergesOf(server);
const { upload } = importsOf(() => server);
afterAll(() => server.close());

const numbered = (size: number, write: (n: number) => string) =>
  Array.from({ length: size }, (_, n) => write(n));
const withTypes = (...types: string[]) => ({
  identifiers: types.map((type) => ({ type, column: type.split(":")[0] })),
});

describe("a file of pairs", () => {
  test("reports each bad row, guesses nothing, and merges the rest", async () => {
    await load([
      "id,kind",
      ..."abcdefghijklmno".split("").map((id) => `${id},letter`),
      "gone,letter",
    ]);
    await api.identity.markDifferent.mutate({ ids: ["k", "m"] });
    await finish(api.privacy.erase.mutate({ ids: ["gone"] }));
    const rows = [
      "a,b",
      " b ,c",
      "a,b",
      "d,nobody",
      "e,e",
      "f,g",
      "f,h",
      "i,j",
      "j,i",
      "k,l",
      "l,m",
      "n,",
      "o,gone",
    ];
    const result = await finish(
      api.identity.merge.mutate({ uploadId: await upload(["From,Into", ...rows].join("\r\n")) }),
    );

    expect(result).toMatchObject({ merged: 2, groups: 1, rows: 13, rejected: 10, usersAfter: 13 });
    expect(await partsOf("a")).toEqual(["c", "a", "b"]);
    const download = await server.rest("GET", `/imports/${result.jobId}/rejected`);
    const reasonOf = ([row, reason, ...cells]) => `${row} ${cells.join()} ${reason}`;
    expect(
      parse(await download.text(), { bom: true })
        .slice(1)
        .map(reasonOf),
    ).toEqual([
      "5 d,nobody There is no user with the ID in “Into”",
      "6 e,e A user cannot be merged into themselves",
      "7 f,g The user in “From” is sent to two different users",
      "8 f,h The user in “From” is sent to two different users",
      "9 i,j The rows lead from the user in “From” back to that user",
      "10 j,i The rows lead from the user in “From” back to that user",
      "11 k,l It would join users who are marked as different people",
      "12 l,m It would join users who are marked as different people",
      "13 n, The user ID in “Into” is missing",
      "14 , The user was erased, and cannot be imported again",
    ]);
    expect(await count({ type: "all" })).toBe(13);
  });

  test("with no good row fails, and one that repeats a merge does nothing", async () => {
    await expect(merge("d>nobody")).rejects.toThrow(
      /Nobody was merged. Row 2 was rejected.*“nobody”/,
    );
    expect(await merge("c>a")).toMatchObject({
      id: null,
      merged: 0,
      warnings: [{ code: "merge.alreadyOne" }],
    });
    const uploadId = await upload("left,right\na,b");
    await expect(api.identity.merge.mutate({ uploadId })).rejects.toThrow("from");
    await expect(api.identity.merge.mutate({ uploadId, by: ["email"] })).rejects.toThrow(
      "in one way",
    );
    await expect(api.identity.markDifferent.mutate({ ids: ["a", "b"] })).rejects.toThrow(
      "are one user",
    );
  });

  test("undoing an earlier merge leaves a later one, and each is undone once", async () => {
    const [first, second] = [await merge("d>e"), await merge("f>d")];
    expect(await undo(first)).toMatchObject({ restored: 1 });
    expect([await partsOf("e"), await partsOf("f")]).toEqual([[], ["d", "f"]]);
    await expect(undo(first)).rejects.toThrow("undone already");
    await undo(second);
    await expect(api.identity.split.mutate({ id: "d" })).rejects.toThrow("not merged");
    const { merges } = await api.identity.merges.query({});
    expect(merges.map(({ users, undoneAt }) => [users, !!undoneAt])).toEqual([
      [1, true],
      [1, true],
      [2, false],
    ]);
  });
});

describe("a rule", () => {
  test("follows chains through raw and hashed forms, and its preview is what then happens", async () => {
    await load(
      ["id,email,city", "shop1,Ann@Shop.example,Oslo", "shop2,bo@shop.example,Lima"],
      EMAIL,
    );
    await load(
      ["id,email,phone,city", `news1,${hash("sha256", "ann@shop.example")},+47 412 34 567,Rome`],
      withTypes("email:sha256", "phone"),
    );
    await load(["id,phone,card", "card1,004741234567,gold"], {
      ...withTypes("phone"),
      country: "NO",
    });
    await importEventsCsv(stores, "id,event,time\nshop1,buy,2024-01-01\ncard1,buy,2024-01-02");
    await save("Both", { type: "and", children: [is("city", "Oslo"), is("card", "gold")] });
    await save("Twice", { type: "event", event: "buy", gte: 2 });
    await save("Letters", is("kind", "letter"));
    await save("Rome", is("city", "Rome"));
    const before = await count({ type: "all" });

    const preview = await mergeBy(["email", "phone"], true);
    expect(preview).toMatchObject({
      result: { id: null, merged: 2, groups: 1, usersBefore: before, usersAfter: before - 2 },
      sizes: [{ size: 3, groups: 1 }],
      largest: [
        {
          ids: ["shop1", "news1", "card1"],
          values: [{ value: "ann@shop.example" }, { value: "+4741234567" }],
        },
      ],
      disagreements: [{ key: "city", groups: 1 }],
    });
    const changes = preview.audiences.map(
      ({ name, before: from, after }) => `${name} ${from} ${after}`,
    );
    expect(changes.sort()).toEqual(["Both 0 1", "Rome 1 0", "Twice 0 1"]);
    expect(await count({ type: "all" })).toBe(before);
    expect(await count({ type: "audience", audience: "Twice" })).toBe(0);

    expect(await mergeBy(["email", "phone"])).toMatchObject({ merged: 2, sizes: preview.sizes });
    for (const { id, after } of preview.audiences)
      expect(await count({ type: "audience", audience: id })).toBe(after);
    expect((await api.users.get.query({ id: "card1" })).parts).toMatchObject([
      { id: "shop1", joins: [] },
      { id: "news1", joins: [{ into: "shop1", type: "email", value: "ann@shop.example" }] },
      { id: "card1", joins: [{ into: "news1", type: "phone" }], tags: [{ key: "card" }] },
    ]);
  });

  test("has no size to foresee for an audience on a tag that is worked out", async () => {
    await load(["id,email", "often1,often@shop.example", "often2,often@shop.example"], EMAIL);
    await importEventsCsv(stores, "id,event,time\noften1,pay,2024-01-01\noften2,pay,2024-01-02");
    const definition = { event: "pay", aggregate: "count" };
    await finish(api.behaviours.create.mutate({ key: "payments", definition }));
    const regulars = await save("Regulars", is("payments", 2));
    const others = await save("Others", {
      type: "not",
      child: { type: "audience", audience: "Regulars" },
    });
    const everyone = await count({ type: "all" });

    expect((await mergeBy(["email"], true)).audiences).toMatchObject([
      { name: "Others", before: everyone, after: null },
      { name: "Regulars", before: 0, after: null },
    ]);
    await mergeBy(["email"]);
    expect(await count(is("payments", 2))).toBe(1);
    for (const { id } of [others, regulars]) await api.audiences.delete.mutate({ audience: id });
  });

  test("lets no junk join anybody, and lists it", async () => {
    const ZEROED = "00000000-0000-0000-0000-000000000000";
    await load(
      [
        "id,email,idfa,phone",
        ...numbered(6, (n) => `common${n},desk@hotel.example,,`),
        ...numbered(2, (n) => `junk${n},No.Email@shop.example,${ZEROED},+47 99999999`),
        ...numbered(2, (n) => `family${n},family@home.example,,`),
        ...numbered(2, (n) => `twin${n},twins@home.example,,`),
        ...numbered(21, (n) => `chain${n},link${n}@chain.example|link${n + 1}@chain.example,,`),
      ],
      { ...withTypes("email", "idfa", "phone"), multi: ["email"], multiSeparator: "|" },
    );
    const { id } = await api.identity.block.mutate({
      type: "email",
      value: " Family@Home.example",
    });
    await api.identity.markDifferent.mutate({ ids: ["twin0", "twin1"] });

    const report = await mergeBy(["email", "idfa", "phone"]);
    expect(report).toMatchObject({ id: null, merged: 0, heldBack: 7 });
    expect(
      report.heldValues.map(({ value, users, reason }) => `${value} ${users} ${reason}`),
    ).toEqual([
      "desk@hotel.example 6 common",
      "family@home.example 2 blocked",
      "no.email@shop.example 2 placeholder",
      `${ZEROED} 2 placeholder`,
      "+4799999999 2 placeholder",
    ]);
    expect(report.heldGroups).toMatchObject([
      { reason: "tooLarge", size: 21 },
      { reason: "different", ids: ["twin0", "twin1"], values: [{ value: "twins@home.example" }] },
    ]);

    const key = await server.keyWith(["users:read"]);
    const masked = await (
      await server.rest("GET", `/merge-reports/${report.jobId}`, undefined, { key })
    ).text();
    expect(masked).not.toMatch(/desk@|twins@/);
    expect((await server.rest("POST", "/merges", { by: ["email"] }, { key })).status).toBe(403);
    await api.identity.unblock.mutate({ id });
    expect(await mergeBy(["email"])).toMatchObject({ merged: 1 });
  });

  test("runs by itself after a load and an identify, and leaves undone what was undone", async () => {
    async function tick() {
      const later = new Date(Date.now() + 3_600_000);
      for (let jobs = [""]; jobs.length > 0; ) {
        jobs = await advanceWhenFree(stores, later);
        for (const jobId of jobs) await finish({ jobId });
      }
    }
    await api.identity.update.mutate({ by: ["Email"] });
    await load(["id,email,city", "app1,bo@shop.example,Oslo"], EMAIL);
    await tick();
    await track(stores, [
      { type: "identify", userId: "web1", traits: { email: "BO@shop.example" } },
    ]);
    await tick();
    expect(await partsOf("web1")).toEqual(["shop2", "app1", "web1"]);

    await finish(api.identity.split.mutate({ id: "shop2" }));
    await tick();
    expect([await partsOf("shop2"), await partsOf("web1")]).toEqual([[], ["app1", "web1"]]);
    expect(await valuesOf("web1")).toMatchObject({ city: "Oslo" });
    const { latestRuleJobId: jobId } = await api.identity.get.query();
    expect((await api.identity.report.query({ jobId })).heldGroups).toContainEqual(
      expect.objectContaining({ reason: "undone" }),
    );
  });
});

test("a quality rule holds a merge like any load, until it is overridden", async () => {
  await load(["id,badge", ...numbered(4, (n) => `q${n},yes`)]);
  await api.quality.create.mutate({
    tag: "badge",
    test: { type: "volume", fall: 10, from: 1 },
    action: "block",
  });
  await expect(merge("q0>q1", "q2>q3")).rejects.toMatchObject({ code: "quality.blocked" });
  expect(await count({ type: "has", tag: "badge" })).toBe(4);
  const [{ id }] = (await api.quality.holds.query({})).holds;
  await finish(api.quality.override.mutate({ id }));
  expect(await count({ type: "has", tag: "badge" })).toBe(2);
});

describe("junk that only two users share", () => {
  const JUNK_ADDRESSES =
    `none@example.com noemail@noemail.com na@na.com test@gmail.com abc@abc.com x@x.com
    123456@qq.com nan@gmail.com`.split(/\s+/);
  const RARER_JUNK =
    `test1@shop.example noemail123@shop.example john.smith@no-email.com keine@laden.example
    xxxxx@shop.example n.a@gmail.com blank@blank.example`.split(/\s+/);
  const REAL_ADDRESSES =
    `nan@wu-design.example email@jo-smith.example n.a@firm.example a.non@firm.example
    noone@law.example na1990@163.com testa@gmail.com 839201746@qq.com jo@jo.example`.split(/\s+/);
  const CASES = [
    ["email", [...JUNK_ADDRESSES, ...RARER_JUNK], REAL_ADDRESSES],
    ["email:md5", JUNK_ADDRESSES, REAL_ADDRESSES],
    ["email:sha256", JUNK_ADDRESSES, REAL_ADDRESSES],
    ["phone:sha256", ["+19999999999", "8613800138000", "+8613888888888"], ["+4915152340017"]],
    [
      "gaid:md5",
      ["ffffffff-ffff-ffff-ffff-ffffffffffff"],
      ["38400000-8cf0-11bd-b23e-10b96e40000d"],
    ],
  ] as const;

  test.each(CASES)("is told from real values of %s", async (type, junk, real) => {
    const [plain, algorithm] = type.split(":");
    const write = (value: string) => (algorithm ? hash(algorithm, value) : value);
    const rows = [...junk, ...real].flatMap((value, n) =>
      ["a", "b"].map((twin) => [`${twin}-${type}-${n}`, write(value)]),
    );
    const give = (cells: string[][]) =>
      load([`id,${plain}`, ...cells.map((row) => row.join())], withTypes(type));
    await give(rows);
    const { heldValues } = await mergeBy([plain], true);
    // The raw values would give away the digests of the next case.
    await give(rows.map(([id]) => [id, ""]));

    const held = new Set(heldValues.map(({ value }) => value));
    expect([...junk, ...real].filter((value) => held.has(write(value)))).toEqual(junk);
  });
});

test("an exception that could keep nobody apart is refused", async () => {
  const block = (type: string, value: string) => api.identity.block.mutate({ type, value });
  await load(["id,phone", "desk1,0171 5550199", "desk2,+49 171 5550199"], {
    ...withTypes("phone"),
    country: "DE",
  });
  await expect(block("phone", "0171 5550199")).rejects.toThrow("country code");
  await expect(block("email", "  ")).rejects.toThrow("Give the value");
  await expect(api.identity.markDifferent.mutate({ ids: ["desk1", "desk1"] })).rejects.toThrow(
    "one ID twice",
  );

  await block("phone", "0049 171 555-0199");
  expect((await mergeBy(["phone"], true)).heldValues).toContainEqual(
    expect.objectContaining({ value: "+491715550199", reason: "blocked" }),
  );
});

test("a rule says which of its types nobody has", async () => {
  const { warnings } = await finish(api.identity.merge.mutate({ by: ["oaid"], dryRun: true }));
  expect(warnings).toMatchObject([{ code: "merge.noIdentifiers", params: { type: "oaid" } }]);
});
