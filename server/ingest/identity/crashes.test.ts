// CORRAL_TEST_KILLS=100 runs more rounds, and CORRAL_TEST_SEED other ones.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { useDirectories } from "#testing/directory";
import { copyEmptyDatabase } from "#testing/empty-database";
import { serveInstance } from "#testing/instance";
import { randomNumbers } from "#testing/random";

const ROUNDS = Number(process.env.CORRAL_TEST_KILLS || 2);
const PERSONS = 300;
const data = useDirectories()();
const env = { CORRAL_BUCKET_SHIFT: "8" };
let corral;
afterAll(() => corral?.stop("SIGKILL"));

/** Whether the users are merged, as one count sees it. Any mixture of the two states fails. */
async function readIsMerged() {
  const both = ["shop", "card"].map((value) => ({ type: "tag", tag: "systems", in: [value] }));
  const children = [
    { type: "all" },
    { type: "and", children: both, id: "both" },
    { type: "event", event: "buy", gte: 2, lte: 2, id: "twice" },
    { type: "event", event: "buy", gte: 1, lte: 1, id: "once" },
  ];
  const { count, nodes } = await corral.post("/estimate", {
    rule: { version: 1, root: { type: "or", children } },
  });
  const merged = count === PERSONS ? PERSONS : 0;
  expect({ count, ...nodes }).toEqual({
    count: 2 * PERSONS - merged,
    both: merged,
    twice: merged,
    once: 2 * (PERSONS - merged),
  });
  return merged > 0;
}

async function startNext() {
  const [last] = (await corral.get("/merges")).merges;
  return last && !last.undoneAt
    ? corral.post(`/merges/${last.id}/undo`)
    : corral.post("/merges", { by: ["email"] });
}

test("a merge or an undo that is killed is there whole or not at all, and then runs again", async () => {
  await copyEmptyDatabase(data);
  corral = await serveInstance(data, env);
  const users = ["shop", "card"].flatMap((system) =>
    Array.from({ length: PERSONS }, (_, n) => [`${system}${n}`, system, `p${n}@shop.example`]),
  );
  const options = { multi: ["systems"], identifiers: [{ type: "email", column: "email" }] };
  await corral.resultOf(
    await corral.startImport(["id,systems,email", ...users].join("\n"), options),
  );
  await corral.track(users.map(([userId]) => ({ type: "track", event: "buy", userId })));
  const startedAt = performance.now();
  await corral.resultOf(await startNext());
  const workMs = performance.now() - startedAt;

  const random = randomNumbers(181);
  for (let round = 0; round < ROUNDS; round++) {
    const wasMerged = await readIsMerged();
    const job = await startNext();
    await sleep(workMs * random());
    await corral.stop("SIGKILL");
    corral = await serveInstance(data, env);
    await readIsMerged();
    expect(await corral.resultOf(job)).toMatchObject(
      wasMerged ? { restored: PERSONS } : { merged: PERSONS },
    );
    expect(await readIsMerged()).toBe(!wasMerged);
  }
}, 900_000);
