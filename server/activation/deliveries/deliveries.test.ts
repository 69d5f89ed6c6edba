import { hash } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { collect } from "#main/boot/collect";
import { linesOf, packageLines } from "#testing/packages";
import { userIds } from "#testing/population";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

const DAY_MS = 86_400_000;
const ARMS = [
  { name: "Offer", percent: 60 },
  { name: "Plain", percent: 30 },
  { name: "Holdout", percent: 10, holdout: true },
];
const EVERYONE = userIds(0, 600);
let server;
let api;

/** The draw as the manual states it. */
const drawn = (seed, purpose, id) =>
  BigInt(`0x${hash("md5", `${seed}:${purpose}:${id}`).slice(0, 16)}`);
const armOf = (id, ends = [6000, 9000]) =>
  ends.filter((end) => end <= drawn("spring", "arm", id) % 10_000n).length;
const sorted = (ids) => [...ids].sort();
const emailOf = (id) => `${id}@example.com`;
const membersOf = async (audience) =>
  sorted((await packageLines(server.stores, { audience })).lines);
const pull = async (url, init) => linesOf(await (await fetch(url, init)).text());
const run = async (id) => resultOf(server.stores, await api.deliveries.run.mutate({ id }));

/** Makes the audience of that name hold exactly these users. */
async function setMembers(name, ids) {
  await importCsv(server.stores, [`id,${name}`, ...ids.map((id) => `${id},in`)].join("\n"), {
    replace: true,
  });
  await api.audiences.save.mutate({ name, rule: { version: 1, root: { type: "has", tag: name } } });
}

async function create(request) {
  const started = await api.deliveries.create.mutate(request);
  await resultOf(server.stores, started);
  return api.deliveries.get.query({ id: started.id });
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 7 });
  api = server.trpc;
  const rows = EVERYONE.map((id) => `${id},${emailOf(id)}`);
  await importCsv(server.stores, ["id,email", ...rows].join("\n"), {
    identifiers: [{ type: "email", column: "email" }],
  });
  await setMembers("all", EVERYONE);
});
afterAll(() => server.close());

describe("shaping", () => {
  const lowest = (ids, seed, limit) =>
    sorted(
      ids
        .toSorted((left, right) => Number(drawn(seed, "limit", left) - drawn(seed, "limit", right)))
        .slice(0, limit),
    );
  const build = (request) => packageLines(server.stores, { audience: "all", ...request });

  test("those who were in a recent package are left out before the limit is applied", async () => {
    const first = await build({ limit: 100, seed: "a" });
    expect(sorted(first.lines)).toEqual(lowest(EVERYONE, "a", 100));
    const second = await build({ limit: 250, seed: "a", excludeDays: 7 });
    expect(sorted([...first.lines, ...second.lines])).toEqual(lowest(EVERYONE, "a", 350));
    expect(await api.packages.get.query({ id: second.id })).toMatchObject({
      audienceSize: 600,
      excluded: 100,
      members: 250,
    });

    await server.stores.db.exposure.updateMany({
      where: { packageId: first.id },
      data: { createdAt: new Date(Date.now() - 8 * DAY_MS) },
    });
    expect((await build({ excludeDays: 7 })).figures.members).toBe(350);
  });

  test.each([1, 599, 601])("a limit of %i keeps the lowest draws", async (limit) => {
    const { lines, figures } = await build({ limit, seed: "b" });
    expect(sorted(lines)).toEqual(lowest(EVERYONE, "b", limit));
    expect(figures.warnings.map(({ code }) => code)).toEqual(
      limit > 600 ? ["package.belowLimit"] : [],
    );
  });
});

describe("a split", () => {
  const early = userIds(0, 400);
  let delivery;

  test("is the same in every output, and the holdout is in none", async () => {
    await setMembers("buyers", early);
    delivery = await create({
      name: "Spring",
      audience: "buyers",
      seed: "spring",
      arms: ARMS,
      outputs: [{}, { preset: "meta", idType: "email", arms: ["plain"] }],
    });
    const [ids, emails] = await Promise.all(
      delivery.outputs.map(async ({ id }) => pull((await api.links.toLatest.mutate({ id })).url)),
    );
    expect(sorted(ids)).toEqual(sorted(early.filter((id) => armOf(id) < 2)));
    expect(sorted(emails.slice(1))).toEqual(
      sorted(early.filter((id) => armOf(id) === 1).map((id) => hash("sha256", emailOf(id)))),
    );
    expect(await membersOf("Spring · Holdout")).toEqual(
      sorted(early.filter((id) => armOf(id) === 2)),
    );
  });

  test("moves nobody when it is renamed, reweighted or refreshed, and remembers those who left", async () => {
    const entryOf = async (id) => (await api.privacy.exportUser.query({ id })).deliveries;
    const [before] = await entryOf(early[300]);
    await api.deliveries.update.mutate({
      id: delivery.id,
      name: "Summer",
      arms: [
        { name: "Plain", percent: 20 },
        { name: "Offer", percent: 20 },
        { name: "Control", percent: 60 },
      ],
    });
    const now = userIds(200, 600);
    await setMembers("buyers", now);
    expect(await run("Summer")).toMatchObject({ members: 400, entered: 200, exited: 200 });

    const { arms } = await api.deliveries.get.query({ id: "Summer" });
    for (const [position, { audienceId, assigned, members }] of arms.entries()) {
      const expected = EVERYONE.filter(
        (id) => armOf(id, early.includes(id) ? undefined : [2000, 4000]) === position,
      );
      expect(await membersOf(audienceId)).toEqual(sorted(expected));
      expect([assigned, members]).toEqual([
        expected.length,
        expected.filter((id) => now.includes(id)).length,
      ]);
    }
    expect((await entryOf(early[300]))[0].enteredAt).toBe(before.enteredAt);
  });

  test("gives those who entered and exited as audiences, whose packages leave the holdout out", async () => {
    const { snapshots } = await api.snapshots.list.query({ delivery: delivery.id });
    for (const [part, ids] of [
      ["entered", userIds(400, 600)],
      ["exited", userIds(0, 200)],
    ]) {
      const job = await api.snapshots.save.mutate({ id: snapshots[0].id, part, name: part });
      await resultOf(server.stores, job);
      expect((await api.audiences.get.query({ audience: part })).count).toBe(ids.length);
      const ends = part === "entered" ? [2000, 4000] : undefined;
      expect(await membersOf(part)).toEqual(sorted(ids.filter((id) => armOf(id, ends) < 2)));
    }
  });

  test("withholds an identifier that a held-out user also has", async () => {
    const sharer = userIds(200, 400).find((id) => armOf(id) === 1);
    const heldOut = userIds(100, 200).find((id) => armOf(id) === 2);
    await importCsv(server.stores, `id,email\n${heldOut},${emailOf(sharer).toUpperCase()}`, {
      identifiers: [{ type: "email", column: "email" }],
      addIdentifiers: true,
    });
    await run("Summer");
    const [, { latest, links }] = (await api.deliveries.get.query({ id: "Summer" })).outputs;
    expect(latest).toMatchObject({ withheld: 1, lines: latest.members - 1 });
    expect(await pull(links[0].url)).not.toContain(hash("sha256", emailOf(sharer)));

    const ofArm = (audience) => packageLines(server.stores, { audience, idType: "email" });
    const codesOf = ({ figures }) => figures.warnings.map(({ code }) => code);
    const [plain, control] = ["Summer · Offer", "Summer · Control"];
    for (const [name, root] of [
      ["built on", { type: "audience", audience: plain }],
      [
        "mixed",
        {
          type: "or",
          children: [plain, control].map((audience) => ({ type: "audience", audience })),
        },
      ],
    ]) {
      await api.audiences.save.mutate({ name, rule: { version: 1, root } });
    }
    for (const [audience, isSent, codes] of [
      [plain, false, ["package.ofArm"]],
      ["built on", false, []],
      [control, true, ["package.ofHoldout"]],
      ["mixed", true, ["package.hasHeldOut"]],
    ]) {
      const built = await ofArm(audience);
      const lines = built.lines.map((line) => line.toLowerCase());
      expect([lines.includes(emailOf(sharer)), codesOf(built)]).toEqual([isSent, codes]);
    }

    await resultOf(server.stores, await api.privacy.erase.mutate({ ids: [heldOut] }));
    await run("Summer");
    expect(await pull(links[0].url)).not.toContain(hash("sha256", emailOf(sharer)));
    expect((await ofArm(plain)).figures.withheld).toBe(1);
    expect((await ofArm("all")).lines).toContain(emailOf(sharer));
  });

  test("cannot be renamed by a key that may not rename its arms' audiences", async () => {
    const key = await server.keyWith(["packages:read", "packages:write"]);
    const patch = async (body) =>
      (await server.rest("PATCH", `/deliveries/${delivery.id}`, body, { key })).status;
    expect([await patch({ name: "Autumn" }), await patch({ excludeDays: null })]).toEqual([
      403, 200,
    ]);
  });

  test.each([
    [{ arms: ARMS.slice(1) }, /add up to 40/],
    [{ arms: ARMS, outputs: [{ arms: ["Holdout"] }] }, /Holdout/],
    [{ name: "summer" }, /summer/],
    [{ schedule: { cron: "61 * * * *" } }, /61/],
  ])("%j is refused", async (request, message) => {
    await expect(
      api.deliveries.create.mutate({ name: "Bad", audience: "all", ...request }),
    ).rejects.toThrow(message);
  });
});

describe("a consumer that can only add and remove", () => {
  let output;

  beforeAll(async () => {
    await setMembers("feed", userIds(0, 10));
    [output] = (await create({ name: "Feed", audience: "feed", outputs: [{}] })).outputs;
  });

  async function moveTo(ids) {
    await setMembers("feed", ids);
    await run("Feed");
  }

  /** Applies the link's changes to what it has, or only some of them. */
  async function catchUp({ changesUrl }, held, parts = ["add", "remove"]) {
    const changes = await (await fetch(changesUrl)).json();
    for (const part of parts) {
      for (const { url } of changes[part].files) {
        for (const id of await pull(url)) held[part === "add" ? "add" : "delete"](id);
      }
    }
    return [changes.add.lines, changes.remove.lines];
  }

  test("gets the difference since its own last complete pull, however many runs it missed", async () => {
    const links = [
      await api.links.toLatest.mutate({ id: output.id }),
      await api.links.toLatest.mutate({ id: output.id }),
    ];
    const [punctual, late] = [new Set(), new Set(await pull(links[1].url))];
    expect(await catchUp(links[0], punctual)).toEqual([10, 0]);
    for (const from of [3, 6]) {
      await moveTo(userIds(from, from + 10));
      expect(await catchUp(links[0], punctual)).toEqual([3, 3]);
    }
    await collect(server.stores, new Date(Date.now() + DAY_MS));
    expect(await catchUp(links[1], late)).toEqual([6, 6]);
    expect([punctual, late].map(sorted)).toEqual([0, 1].map(() => sorted(userIds(6, 16))));
    expect(await catchUp(links[0], punctual)).toEqual([0, 0]);
  });

  test("ends up right after taking only half of its changes", async () => {
    const link = await api.links.toLatest.mutate({ id: output.id });
    const held = new Set(await pull(link.url));
    await moveTo(userIds(20, 30));
    await catchUp(link, held, ["add"]);
    await moveTo(userIds(10, 22));
    await catchUp(link, held, ["remove"]);
    await moveTo(userIds(6, 16));
    await catchUp(link, held);
    expect(sorted(held)).toEqual(sorted(userIds(6, 16)));
  });

  test.each(["keep-alive", "close"])(
    "gets a file again after hanging up on it (%s)",
    async (connection) => {
      const link = await api.links.toLatest.mutate({ id: output.id });
      const { add } = await (await fetch(link.changesUrl)).json();
      const { hostname, port, pathname } = new URL(add.files[0].url);
      const isFinished = async () =>
        (await api.links.pulls.query({ id: link.id })).pulls[0]?.finished;
      const socket = connect({ host: hostname, port, allowHalfOpen: true });
      socket.write(
        `GET ${pathname} HTTP/1.1\r\nHost: ${hostname}:${port}\r\nConnection: ${connection}\r\n\r\n`,
      );
      await once(socket, "readable");
      await expect.poll(isFinished).toBe(true);
      socket.resetAndDestroy();
      await expect.poll(isFinished).toBe(false);
      expect(await catchUp(link, new Set())).toEqual([10, 0]);
    },
  );

  test("can say what it holds, or be sent everything again", async () => {
    const link = await api.links.toLatest.mutate({ id: output.id });
    expect(link.expiresAt).toBeNull();
    const since = (edition) => ({ changesUrl: `${link.changesUrl}?since=${edition}` });
    const { edition } = await (await fetch(link.changesUrl)).json();
    const held = new Set();
    await catchUp(link, held);
    await moveTo(userIds(8, 18));
    await catchUp(link, new Set());
    await moveTo(userIds(9, 19));
    // With the package's own lines gone, only the link still has that edition.
    await collect(server.stores, new Date(Date.now() + 5 * DAY_MS));
    await server.stores.db.package.updateMany({ where: { edition }, data: { linesId: null } });

    expect(await (await fetch(since(edition).changesUrl)).json()).toMatchObject({ since: edition });
    expect(await catchUp(since(edition), held)).toEqual([3, 3]);
    expect(sorted(held)).toEqual(sorted(userIds(9, 19)));
    expect(await catchUp(link, held)).toEqual([0, 0]);
    await api.links.resend.mutate({ id: link.id });
    expect(await catchUp(link, held)).toEqual([10, 3]);
    expect(await catchUp(since(0), new Set())).toEqual([10, 0]);
    for (const [text, status] of [
      ["999999", 410],
      ["yesterday", 400],
    ]) {
      expect((await fetch(since(text).changesUrl)).status).toBe(status);
    }
  });

  test("is told to remove a line only in the spelling that it was sent", async () => {
    const [id] = userIds(9, 10);
    const setPhone = (phone) =>
      importCsv(server.stores, `id,phone\n${id},${phone}`, {
        identifiers: [{ type: "phone", column: "phone" }],
        country: "cn",
      });
    await setPhone("150 0000 0001");
    const { outputs } = await create({
      name: "Phones",
      audience: "feed",
      outputs: [{ idType: "phone" }],
    });
    const link = await api.links.toLatest.mutate({ id: outputs[0].id });
    const held = new Set(await pull(link.url));
    for (const phone of ["+8615000000001", "+8615000000002"]) {
      await setPhone(phone);
      await run("Phones");
      await catchUp(link, held);
      expect([...held]).toEqual([phone]);
    }
  });
});

test("an output's column cannot be deleted, and a fixed package is rebuilt with it empty", async () => {
  const [id] = userIds(9, 10);
  await importCsv(server.stores, `id,tier\n${id},gold`);
  const format = { preset: "csv", columns: ["tier"] };
  const fixed = await packageLines(server.stores, { audience: "feed", ...format });
  const output = await api.deliveries.addOutput.mutate({ id: "Feed", ...format });
  await resultOf(server.stores, output);
  expect((await api.tags.get.query({ key: "tier" })).usedBy).toMatchObject([
    { type: "delivery", name: "Feed", direct: true },
  ]);
  const refusal = await server.rest("DELETE", "/tags/tier");
  expect([refusal.status, (await refusal.json()).detail]).toEqual([
    409,
    expect.stringContaining("Feed"),
  ]);

  await api.deliveries.removeOutput.mutate({ id: output.id });
  expect((await server.rest("DELETE", "/tags/tier")).status).toBe(200);
  const { warnings } = await resultOf(
    server.stores,
    await api.packages.rebuild.mutate({ id: fixed.id }),
  );
  expect(warnings).toMatchObject([{ code: "package.columnGone" }]);
  const [heading, ...rows] = await pull((await api.links.toPackage.mutate({ id: fixed.id })).url);
  expect([heading, sorted(rows)]).toEqual([
    "user,tier",
    sorted(userIds(9, 19).map((user) => `${user},`)),
  ]);
});

test("retention removes old files and snapshots, but not what is named, linked or the latest", async () => {
  const build = () => packageLines(server.stores, { audience: "all", limit: 5 });
  const { db } = server.stores;
  const where = { id: (await build()).id };
  const [plain, named, linked] = [await build(), await build(), await build()];
  const read = ({ id }) => api.packages.get.query({ id });
  const { snapshotId } = await read(plain);
  await api.snapshots.name.mutate({ id: (await read(named)).snapshotId, name: "Launch" });
  const link = await api.links.toPackage.mutate({ id: linked.id, expiresInHours: null });

  const { retentionDays } = await api.workspace.get.query();
  const later = new Date(Date.now() + (retentionDays + 1) * DAY_MS);
  // A package whose record is damaged keeps no other from expiring.
  await db.package.update({ where, data: { files: "damaged" } });
  await expect(collect(server.stores, later)).rejects.toThrow();
  await db.package.update({ where, data: { files: [] } });
  expect(await Promise.all([plain, named, linked].map(read))).toMatchObject([
    { state: "expired", lines: 5, files: [] },
    { state: "ready" },
    { state: "ready" },
  ]);
  await expect(server.stores.files.read(plain.files[0].key)).rejects.toThrow();
  expect((await server.rest("GET", `/snapshots/${snapshotId}`)).status).toBe(404);
  expect(await pull(link.url)).toEqual(linked.lines);
  const { outputs, arms } = await api.deliveries.get.query({ id: "Summer" });
  expect(await pull(outputs[0].links[0].url)).toHaveLength(arms[0].members + arms[1].members);
});

test("a deleted delivery takes its links along and leaves its arms as audiences", async () => {
  const { outputs, arms } = await api.deliveries.get.query({ id: "Summer" });
  await api.deliveries.delete.mutate({ id: "Summer" });
  await collect(server.stores, new Date(Date.now() + DAY_MS));
  expect((await fetch(outputs[0].links[0].url)).status).toBe(404);
  expect(await membersOf(arms[2].audienceId)).toHaveLength(arms[2].assigned);
});
