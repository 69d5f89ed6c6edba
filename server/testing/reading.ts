// Random reading of articles, and metrics on it.
import fc from "fast-check";
import { expect } from "vitest";
import { startLookups } from "./lookups";
import { sample } from "./random";
import type { TestServer } from "./server";
import { resultOf } from "./stores";

export const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
export const NOW = Date.now();

/** Names that would end a text in SQL. */
export const EVENT = "Read it's\\";
export const PROPERTY = "article `'id";

export const ARTICLES = [
  { id: "A1", topic: "Sport", "how `long`": 900, labels: ["x", "X", "y"] },
  { id: " a2", topic: "sport ", "how `long`": 200, labels: ["y"] },
  { id: "文章", topic: "科技", "how `long`": 40, labels: [] },
  { id: "a4", topic: null, "how `long`": 1, labels: ["z"] },
];

/** Around noon there, so that no day begins while the tests run. */
const OFFSET_HOURS = 12 - new Date(NOW).getUTCHours();
const ZONE = `Etc/GMT${OFFSET_HOURS > 0 ? "-" : "+"}${Math.abs(OFFSET_HOURS)}`;
export const dayOf = (time: number) => Math.floor((time + OFFSET_HOURS * 3_600_000) / DAY_MS);

/** No age is near the edge of a period, but some are exactly half an hour apart. */
export const reads = sample(
  fc.record({
    user: fc.integer({ min: 0, max: 299 }).map((number) => `u${number}`),
    item: fc.constantFrom("a1", "a1", "A1", "a2", "a2", "文章", "a4", "a/5", undefined),
    minutesAgo: fc.constantFrom(-90, 1, 1, 5, 31, 34, 70, 130, 200, 1500, 3000, 9000),
    seconds: fc.integer({ min: 0, max: 40 }),
  }),
  2400,
  3,
)
  // One item was read more in earlier hours, and so is not rising.
  .map((read) => (read.item === "a4" ? { ...read, minutesAgo: read.seconds < 2 ? 5 : 70 } : read))
  .map((read) => ({ ...read, time: NOW - read.minutesAgo * MINUTE_MS }));

export async function track({ url, adminKey }: TestServer, messages: object[]) {
  const response = await fetch(`${url}/v1/batch`, {
    method: "POST",
    headers: { authorization: `Bearer ${adminKey}` },
    body: JSON.stringify({ batch: messages.map((message) => ({ type: "track", ...message })) }),
  });
  expect(response.status).toBe(200);
}

export async function loadReading(server: TestServer) {
  await server.trpc.workspace.update.mutate({ timeZone: ZONE });
  const lookups = await startLookups(server.stores);
  const columns = 'id String, topic Nullable(String), "how `long`" Int32, labels Array(String)';
  await lookups.load("articles", columns, ARTICLES).finally(lookups.stop);
  await track(server, [
    { userId: "idle", event: "Other", properties: { [PROPERTY]: "a1" } },
    ...reads.map(({ user, item, time, seconds }, place) => ({
      userId: user,
      event: EVENT,
      timestamp: new Date(time).toISOString(),
      properties: { [place % 5 ? PROPERTY : PROPERTY.toUpperCase()]: item, seconds },
    })),
  ]);
}

export async function define({ trpc, stores }: TestServer, definition) {
  const metric = await trpc.metrics.create.mutate({ cron: null, ...definition });
  await resultOf(stores, metric);
  return metric;
}

export async function fromTemplate(server: TestServer, name: string, template, rest = {}) {
  const draft = await server.trpc.metrics.template.query({
    template: { event: EVENT, property: PROPERTY, ...template },
  });
  return define(server, { ...draft, name, cron: null, ...rest });
}
