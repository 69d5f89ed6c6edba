// What links and downloads serve once someone has opted out.
import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { bytesOf, json, prepareLinks, pull, sorted } from "#testing/links";
import { emailOf, idsOf } from "#testing/opt-outs";
import { linesOf } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

const ruleOf = (root) => ({ version: 1, root });
let server;
let api;
let group;
let setIdentifiers;
let suppress;
let linkTo;
let feedOf;

const finish = async (starting) => resultOf(server.stores, await starting);

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 12 });
  api = server.trpc;
  ({ group, setIdentifiers, suppress, linkTo, feedOf } = await prepareLinks(server));
});
afterAll(() => server.close());

test("a link, its earlier addresses and a download drop whoever opts out, and the remove file names them", async () => {
  const ids = idsOf("a", 5);
  await group("a", ids);
  const [fixed, feed] = [await linkTo("a"), await feedOf("a")];
  const waiting = await api.links.toLatest.mutate({
    id: (await api.deliveries.get.query({ id: "a" })).outputs[0].id,
  });
  const [listed] = (await json(fixed.manifestUrl)).files;
  const [add] = (await json(waiting.changesUrl)).add.files;
  const [firstRun] = (await json(feed.manifestUrl)).files;
  expect(await pull(feed.url)).toEqual(ids);
  await finish(api.deliveries.run.mutate({ id: "a" }));

  await suppress(["a0"]);
  await importCsv(server.stores, "id,consent\na1,no");

  const left = ids.slice(2);
  const { remove } = await json(feed.changesUrl);
  expect(await pull(remove.files[0].url)).toEqual(["a0", "a1"]);
  for (const url of [fixed.url, feed.url, listed.url, add.url, firstRun.url]) {
    expect(await pull(url)).toEqual(left);
  }
  const download = await server.rest("GET", `/packages/${fixed.packageId}/file`);
  expect(sorted(linesOf(await download.text()))).toEqual(left);
  const figures = { members: 5, suppressed: 2, withoutConsent: 1, lines: 3 };
  expect(await api.packages.get.query({ id: fixed.packageId })).toMatchObject(figures);

  const manifest = await json(fixed.manifestUrl);
  expect(manifest.files[0].sha256).toBe(hash("sha256", await bytesOf(manifest.files[0].url)));
  const resumed = await fetch(listed.url, { headers: { range: "bytes=3-" } });
  expect([resumed.status, (await resumed.text()).length]).toEqual([200, 9]);

  await suppress(["a0"], { action: "remove" });
  expect(await pull(fixed.url)).toEqual(["a0", ...left]);
});

test("a package keeps its edition through opt-outs that are not its own, and gains nothing from imports", async () => {
  await group("b", idsOf("b", 3));
  const link = await linkTo("b", { idType: "email" });
  const { edition } = await json(link.manifestUrl);
  await setIdentifiers("email", [["b1", "B1@Example.com"]]);
  await suppress([emailOf("stranger")], { idType: "email" });
  expect((await json(link.manifestUrl)).edition).toBe(edition);

  await setIdentifiers("email", [["b2", emailOf("moved")]]);
  expect(await pull(link.url)).toEqual(["b0", "b1", "b2"].map(emailOf));
  await suppress([emailOf("moved")], { idType: "email" });
  expect(await pull(link.url)).toEqual(["b0", "b1"].map(emailOf));
});

test("a link answers though someone opts out during every step of every pull", async () => {
  const ids = idsOf("e", 8);
  await group("e", ids);
  const feed = await feedOf("e");
  const { files } = server.stores;
  const write = files.write.bind(files);
  let next = 1;
  await suppress(["e0"]);
  const spy = vi.spyOn(files, "write").mockImplementation(async (key, content) => {
    if (key.startsWith("packages/")) await suppress([ids[next++]]);
    return write(key, content);
  });
  const { add, edition } = await json(feed.changesUrl);
  const listedAt = next;
  const held = await pull(add.files[0].url);
  spy.mockRestore();

  expect([listedAt, held]).toEqual([4, ids.slice(4)]);
  // Those who were taken out of the add file on its way must be sent if they come back.
  await suppress(ids.slice(1, 4), { action: "remove" });
  const changes = await json(`${feed.changesUrl}?since=${edition}`);
  expect(await pull(changes.add.files[0].url)).toEqual(ids.slice(1, 4));
  expect(await pull(changes.remove.files[0].url)).toEqual(["e4"]);
});

test("someone who was taken out of an add file and came back is added once", async () => {
  await group("h", idsOf("h", 2));
  const { changesUrl } = await feedOf("h");
  const added = async () => pull((await json(changesUrl)).add.files[0].url);
  const { add } = await json(changesUrl);
  await suppress(["h0"]);
  expect(await pull(add.files[0].url)).toEqual(["h1"]);
  await suppress(["h0"], { action: "remove" });
  expect([await added(), await added()]).toEqual([["h0"], []]);
});

test("a download is not continued in another edition", async () => {
  const { url } = await linkTo("h");
  const statusOf = async (range) => {
    const response = await fetch(url, { headers: { range } });
    await response.arrayBuffer();
    return response.status;
  };
  expect(await statusOf("bytes=0-0")).toBe(206);
  await suppress(["h0"]);
  expect(await statusOf("bytes=1-")).toBe(409);
  expect([await statusOf("bytes=0-0"), await statusOf("bytes=1-")]).toEqual([206, 206]);
});

test("a download over the API is continued only in the file that it names", async () => {
  await group("resumed", idsOf("resumed", 3));
  const { packageId } = await linkTo("resumed");
  const key = await server.keyWith(["packages:write"]);
  const download = async (headers) => {
    const response = await server.rest("GET", `/packages/${packageId}/file`, undefined, {
      key,
      headers,
    });
    const { status } = response;
    return { status, text: await response.text(), etag: response.headers.get("etag") };
  };
  const first = await download();
  const rest = { range: "bytes=4-", "if-range": first.etag };
  expect(await download(rest)).toMatchObject({ status: 206, text: first.text.slice(4) });

  await suppress(["resumed0"]);
  for (const headers of [rest, { range: "bytes=4-" }]) {
    const { status, text } = await download(headers);
    expect([status, sorted(linesOf(text))]).toEqual([200, ["resumed1", "resumed2"]]);
  }
});

test("a user's row goes, though another user keeps the address that it has", async () => {
  await group("i", idsOf("i", 2));
  await setIdentifiers("email", [["i1", emailOf("i0")]]);
  const { url } = await linkTo("i", { idType: "email", preset: "csv", columns: ["group"] });
  await setIdentifiers("email", [["i1", emailOf("i1")]]);
  await suppress(["i1"]);
  expect(linesOf(await bytesOf(url)).slice(1)).toEqual(["i0@example.com,i"]);
});

test("a withdrawal does not wait for a behaviour tag's next refresh", async () => {
  async function choose(userId, choice) {
    const batch = [{ type: "track", userId, event: "choose", properties: { choice } }];
    const body = JSON.stringify({ writeKey, batch });
    expect((await fetch(`${server.url}/v1/batch`, { method: "POST", body })).status).toBe(200);
  }
  const writeKey = await server.keyWith(["events:write"]);
  await group("j", idsOf("j", 3));
  for (const id of idsOf("j", 3)) await choose(id, "accept");
  const definition = { event: "choose", aggregate: "latest", property: "choice" };
  await finish(api.behaviours.create.mutate({ key: "chose", definition, cron: null }));
  const rule = ruleOf({ type: "tag", tag: "chose", in: ["accept"] });
  await api.presets.setConsent.mutate({ key: "csv", rule });
  const link = await linkTo("j", { preset: "csv" });
  const [listed] = (await json(link.manifestUrl)).files;

  await choose("j0", "decline");
  expect(await pull(link.url)).toEqual(["j1", "j2", "\uFEFFuser"]);
  await choose("j1", "decline");
  expect(await pull(listed.url)).toEqual(["j2", "\uFEFFuser"]);
  await api.presets.setConsent.mutate({ key: "csv", rule: null });
});
