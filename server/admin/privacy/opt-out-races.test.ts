import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { json, prepareLinks, pull, sorted } from "#testing/links";
import { emailOf, idsOf } from "#testing/opt-outs";
import { linesOf } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { IS_THOROUGH } from "#testing/thorough";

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

test("no pull ever holds a user who had opted out before it began", async () => {
  const ids = idsOf("p", 8);
  await group("p", ids);
  const [fixed, feed] = [
    await linkTo("p", { idType: "email" }),
    await feedOf("p", { idType: "email" }),
  ];
  // A link's record is of one consumer, so the one that adds and removes has its own.
  const [{ id: outputId }] = (await api.deliveries.get.query({ id: "p" })).outputs;
  const { changesUrl } = await api.links.toLatest.mutate({ id: outputId });
  // The model: every address that each user has had, and what they have asked for.
  const addresses = new Map(ids.map((id) => [id, [emailOf(id)]]));
  const listed = new Map();
  const withdrawn = new Set();
  const barredLines = () =>
    ids.filter((id) => listed.has(id) || withdrawn.has(id)).flatMap((id) => addresses.get(id));
  const known = [fixed.url, feed.url];
  const held = new Set();
  let linesSeen = 0;

  async function checkedPull(url) {
    const barred = barredLines();
    const response = await fetch(url);
    // An edition that retention or a rebuild has removed serves nobody.
    if (response.status === 410 && known.indexOf(url) > 1) return [];
    expect(response.status).toBe(200);
    const lines = linesOf(await response.text());
    expect(lines.filter((line) => barred.includes(line))).toEqual([]);
    linesSeen += lines.length;
    return lines;
  }

  const steps = {
    async toggleListing(id, byAddress) {
      const entry =
        listed.get(id) ?? (byAddress ? ["email", addresses.get(id).at(-1)] : ["user", id]);
      await suppress([entry[1]], { idType: entry[0], action: listed.has(id) ? "remove" : "add" });
      if (!listed.delete(id)) listed.set(id, entry);
    },
    async toggleConsent(id) {
      await importCsv(server.stores, `id,consent\n${id},${withdrawn.has(id)}`);
      if (!withdrawn.delete(id)) withdrawn.add(id);
    },
    async move(id) {
      addresses.get(id).push(emailOf(`${id}.${addresses.get(id).length}`));
      await setIdentifiers("email", [[id, addresses.get(id).at(-1)]]);
    },
    run: () => finish(api.deliveries.run.mutate({ id: "p" })),
    async list(_id, isFixed) {
      known.push((await json((isFixed ? fixed : feed).manifestUrl)).files[0].url);
    },
    async catchUp() {
      const barred = barredLines();
      const { add, remove } = await json(changesUrl);
      for (const line of await pull(remove.files[0].url)) held.delete(line);
      known.push(add.files[0].url);
      for (const line of await checkedPull(add.files[0].url)) held.add(line);
      expect([...held].filter((line) => barred.includes(line))).toEqual([]);
    },
  };
  const step = fc.tuple(
    fc.constantFrom(...Object.keys(steps), "toggleListing"),
    fc.constantFrom(...ids),
    fc.boolean(),
    fc.nat(),
  );
  for (const [name, id, choice, pick] of fc.sample(step, { numRuns: IS_THOROUGH ? 150 : 24 })) {
    // One pull races the step, and another follows it.
    const isLifting = name.startsWith("toggle") && (listed.has(id) || withdrawn.has(id));
    const racing = isLifting ? undefined : checkedPull(known[pick % 2]);
    await Promise.all([racing, steps[name](id, choice)]);
    await checkedPull(known[pick % known.length]);
  }

  await steps.run();
  await steps.catchUp();
  const allowed = ids.filter((id) => !listed.has(id) && !withdrawn.has(id));
  expect(sorted(held)).toEqual(sorted(allowed.map((id) => addresses.get(id).at(-1))));
  expect(linesSeen).toBeGreaterThan(50);
}, 900_000);
