// CORRAL_TEST_KILLS=100 runs more rounds, and CORRAL_TEST_SEED other ones.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { committedCodes } from "#engine/dictionary/allocator";
import { codeIn } from "#engine/dictionary/ranges";
import { readSettings } from "#platform/config/settings";
import { sql } from "#platform/warehouse/sql";
import { useDirectories } from "#testing/directory";
import { copyEmptyDatabase } from "#testing/empty-database";
import { serveInstance } from "#testing/instance";
import { linesOf } from "#testing/packages";
import { openStores } from "../workspace/open-stores";

const ROUNDS = Number(process.env.CORRAL_TEST_KILLS || 3);
const VICTIMS = ["app", "engine", "both"];
const BATCH = 20;
const MOST_BATCHES = 100;
const moments = fc.sample(fc.noBias(fc.integer({ min: 0, max: 1000 })), { numRuns: ROUNDS });
const rounds = moments.map((permille, index) => ({
  round: index + 1,
  victim: VICTIMS[index % 3],
  permille,
}));

const data = useDirectories()();
const env = { CORRAL_BUCKET_SHIFT: "10" };
let corral;
let deliveryId;
let latestPath;
/** How long a round's work takes when nothing is killed. */
let workMs;
/** The last round whose import was published. */
let published = 0;
/** How many users the events of finished rounds have added. */
let visitors = 0;

/** Each round's file has every user so far and some new ones, all with the round's number. */
const idsOf = (round) => Array.from({ length: 2000 + 30 * round }, (_, n) => `u${n}`);
const sortedIdsOf = (round) => idsOf(round).sort();
const csvOf = (round) =>
  ["id,word,number", ...idsOf(round).map((id) => `${id},r${round},${round}`)].join("\n");

/** Half of a batch's events are by imported users, and half by visitors whom they add to everyone. */
function messagesOf(round, batch) {
  return Array.from({ length: BATCH }, (_, n) => {
    const name = `${round}-${batch}-${n}`;
    const isNew = n % 2 === 1;
    return {
      type: "track",
      messageId: name,
      event: "Visit",
      userId: isNew ? `v${name}` : `u${batch * BATCH + n}`,
      properties: { round, batch, isNew },
    };
  });
}

function visits(properties, bounds = {}) {
  const where = Object.entries(properties).map(([property, value]) => ({ property, in: [value] }));
  return { type: "event", event: "Visit", where, ...bounds };
}

/** Sends batches until one fails or `isOver`. `batches` says of each whether it was acknowledged. */
async function trackUntil(isOver, round, batches) {
  while (!isOver() && !batches.includes(false) && batches.length < MOST_BATCHES) {
    batches.push(await corral.track(messagesOf(round, batches.length)).catch(() => false));
  }
}

/** Starts one of each kind of work. What the server acknowledged is put in `acknowledged`. */
async function work(round, acknowledged, batches) {
  const follow = async (name, starting) => {
    acknowledged[name] = await starting;
    await corral.resultOf(acknowledged[name]);
    acknowledged[name].succeeded = true;
  };
  let isOver = false;
  const tracking = trackUntil(() => isOver, round, batches);
  const outcomes = await Promise.allSettled([
    follow("import", corral.startImport(csvOf(round), {}, `${round}.csv`)),
    follow("refresh", corral.post(`/deliveries/${deliveryId}/runs`)),
    follow("package", corral.post("/packages", { audience: "Imported" })),
  ]);
  isOver = true;
  await tracking;
  return outcomes;
}

/** An acknowledged batch is there and any other is whole or absent. Sent again, each event counts once. */
async function checkEvents(round, batches) {
  for (const [batch, isAcknowledged] of batches.entries()) {
    expect(isAcknowledged ? [BATCH] : [0, BATCH]).toContain(
      await corral.count(visits({ round, batch })),
    );
  }
  const again = batches.flatMap((_, batch) => messagesOf(round, batch));
  expect(await corral.track(again)).toBe(true);
  expect(await corral.count(visits({ round }, { gte: 1, lte: 1 }))).toBe(again.length);
  visitors += again.length / 2;
}

/** The round that a reader sees, in one count. Any mixture of two rounds fails. */
async function readRound(round) {
  const children = [published, round].flatMap((each) => [
    { type: "tag", tag: "word", in: [`r${each}`], id: `word ${each}` },
    { type: "range", tag: "number", gte: each, lte: each, id: `number ${each}` },
  ]);
  const joined = { ...visits({ isNew: true }), id: "visitors" };
  const root = { type: "or", children: [{ type: "all" }, joined, ...children] };
  const { count, nodes } = await corral.post("/estimate", { rule: { version: 1, root } });
  const [seen, other] = nodes[`word ${round}`] > 0 ? [round, published] : [published, round];
  const users = idsOf(seen).length;
  expect({ count, ...nodes }).toEqual({
    count: users + nodes.visitors,
    visitors: expect.toSatisfy((found) => found >= visitors),
    [`word ${seen}`]: users,
    [`number ${seen}`]: users,
    [`word ${other}`]: 0,
    [`number ${other}`]: 0,
  });
  return seen;
}

function expectWholeRound(ids, candidates) {
  const round = candidates.find((each) => idsOf(each).length === ids.length);
  expect(ids).toEqual(sortedIdsOf(round));
}

async function kill(victim) {
  const children = execFileSync("pgrep", ["-P", String(corral.child.pid), "-f", "engine.js"]);
  if (victim !== "app") process.kill(Number(children), "SIGKILL");
  if (victim !== "engine") await corral.stop("SIGKILL");
}

beforeAll(async () => {
  await copyEmptyDatabase(data);
  corral = await serveInstance(data, env);
  await corral.resultOf(await corral.startImport(csvOf(0)));
  await corral.post("/audiences", {
    name: "Imported",
    rule: { version: 1, root: { type: "has", tag: "word" } },
  });
  const draft = { name: "Refreshed", audience: "Imported", outputs: [{}] };
  const delivery = await corral.post("/deliveries", draft);
  await corral.resultOf(delivery);
  deliveryId = delivery.id;
  const { outputs } = await corral.get(`/deliveries/${deliveryId}`);
  latestPath = new URL((await corral.post(`/outputs/${outputs[0].id}/links`)).url).pathname;

  const batches = [];
  const startedAt = performance.now();
  const outcomes = await work(0, {}, batches);
  workMs = performance.now() - startedAt;
  expect(outcomes.filter(({ status }) => status === "rejected")).toEqual([]);
  expect(batches).not.toContain(false);
  await checkEvents(0, batches);
}, 900_000);
afterAll(() => corral?.stop("SIGKILL"));

test.each(rounds)(
  "round $round: SIGKILL to $victim, $permille‰ into the work, loses nothing",
  async ({ round, victim, permille }) => {
    const acknowledged = {};
    const batches = [];
    const working = work(round, acknowledged, batches);
    await sleep((workMs * permille) / 1000);
    await kill(victim);
    await working;
    if (victim !== "engine") corral = await serveInstance(data, env);
    // Tags are counted from memory, so only a count of events shows that the engine is back.
    await expect.poll(() => corral.count(visits({ round: 0 }))).toBeGreaterThan(0);

    const seenAtOnce = await readRound(round);
    if (acknowledged.import?.succeeded) expect(seenAtOnce).toBe(round);
    await checkEvents(round, batches);

    // A job whose server died runs again. One whose engine died says so, and can be retried.
    await corral.untilIdle();
    for (const { jobId } of Object.values(acknowledged)) {
      const job = await corral.get(`/jobs/${jobId}`);
      if (victim !== "app" && job.state === "failed") {
        expect(job.error.code).toBe("engine.unreachable");
        await corral.post(`/jobs/${jobId}/retry`);
      }
      await corral.resultOf({ jobId });
    }
    const seen = await readRound(round);
    if (acknowledged.import) expect(seen).toBe(round);

    if (acknowledged.package) {
      const response = await corral.send("GET", `/packages/${acknowledged.package.id}/file`);
      expectWholeRound(linesOf(await response.text()).sort(), [published, round]);
    }
    const latest = linesOf(await (await fetch(corral.url + latestPath)).text()).sort();
    const earlier = Array.from({ length: round + 1 }, (_, each) => each);
    expectWholeRound(latest, acknowledged.refresh ? [published, round] : earlier);
    published = seen;
  },
);

test("after all that, the dictionary is one-to-one", async () => {
  expect(await corral.exportIds("Imported")).toEqual(sortedIdsOf(published));
  expect(await corral.count({ type: "all" })).toBe(idsOf(published).length + visitors);
  await corral.stop();
  const stores = await openStores(readSettings({ dataDirectory: data }, {}));
  try {
    const { rows, ids, codes } = await stores.warehouse.home.row(sql`
      SELECT count() AS rows, uniqExact(id) AS ids, uniqExact(code) AS codes
      FROM dictionary WHERE ${codeIn(await committedCodes(stores.db))}`);
    expect(rows).toBeGreaterThanOrEqual(idsOf(published).length + visitors);
    expect({ ids, codes }).toEqual({ ids: rows, codes: rows });
  } finally {
    await stores.close();
  }
});
