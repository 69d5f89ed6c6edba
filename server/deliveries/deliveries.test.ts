import { hash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { linesOf, packageLines } from "../testing/packages";
import { userIds } from "../testing/population";
import { startTestServer } from "../testing/server";
import { importCsv, resultOf } from "../testing/stores";
import { collect } from "../versions/collect";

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

  test("gives those who entered and exited as audiences", async () => {
    const { snapshots } = await api.snapshots.list.query({ delivery: delivery.id });
    for (const [part, ids] of [
      ["entered", userIds(400, 600)],
      ["exited", userIds(0, 200)],
    ]) {
      const job = await api.snapshots.save.mutate({ id: snapshots[0].id, part, name: part });
      await resultOf(server.stores, job);
      expect(await membersOf(part)).toEqual(sorted(ids));
    }
  });

  test("withholds an identifier that a held-out user also has", async () => {
    const sharer = userIds(200, 400).find((id) => armOf(id) === 1);
    const heldOut = userIds(0, 200).find((id) => armOf(id) === 2);
    await importCsv(server.stores, `id,email\n${heldOut},${emailOf(sharer).toUpperCase()}`, {
      identifiers: [{ type: "email", column: "email" }],
      addIdentifiers: true,
    });
    await run("Summer");
    const [, { latest, links }] = (await api.deliveries.get.query({ id: "Summer" })).outputs;
    expect(latest).toMatchObject({ withheld: 1, lines: latest.members - 1 });
    expect(await pull(links[0].url)).not.toContain(hash("sha256", emailOf(sharer)));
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
});

test("retention removes old files and snapshots, but not what is named, linked or the latest", async () => {
  const build = () => packageLines(server.stores, { audience: "all", limit: 5 });
  const [plain, named, linked] = [await build(), await build(), await build()];
  const read = ({ id }) => api.packages.get.query({ id });
  const { snapshotId } = await read(plain);
  await api.snapshots.name.mutate({ id: (await read(named)).snapshotId, name: "Launch" });
  const link = await api.links.toPackage.mutate({ id: linked.id, expiresInHours: null });

  const { retentionDays } = await api.workspace.get.query();
  await collect(server.stores, new Date(Date.now() + (retentionDays + 1) * DAY_MS));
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
