import { randomUUID } from "node:crypto";
import { raw } from "../../server/platform/warehouse/sql";
import type { EventList } from "../../server/shared/events";
import { userIdOf } from "../event-data";
import { equals, type Setting, type Timings } from "../measure";

const CLIENTS = 32;
const EVENTS_PER_REQUEST = 500;
const SECONDS = { warming: 3, timed: 20 };
const USERS_DRAWN = 1_000_000;
const NEWCOMER_EVERY = 100;
const EVENT = "Product Viewed";

/** Each client sends its next batch as soon as it is answered. They run on the same cores as the server. */
export async function tracking({ corral, baselines, users }: Setting): Promise<Timings> {
  const drawn = await baselines.clickhouse.rows<{ id: string }>(
    raw(`SELECT ${userIdOf(`sipHash64(number) % ${users}`)} AS id FROM numbers(${USERS_DRAWN})`),
  );
  const senders = new Set<string>();
  let sent = 0;

  /** As Segment's library for Node writes it. */
  function nextMessage(timestamp: string): object {
    const userId = ++sent % NEWCOMER_EVERY === 0 ? `new${sent}` : drawn[sent % USERS_DRAWN]?.id;
    senders.add(userId ?? "");
    return {
      type: "track",
      event: EVENT,
      userId,
      timestamp,
      messageId: `node-next-${Date.now()}-${randomUUID()}`,
      properties: { page: `/p/${sent % 1000}`, price: (sent % 9000) / 100 },
      context: { library: { name: "@segment/analytics-node", version: "3.1.0" } },
    };
  }

  async function run(seconds: number): Promise<Timings> {
    const times: number[] = [];
    const began = performance.now();
    async function client(): Promise<void> {
      while (performance.now() < began + seconds * 1000) {
        const sentAt = new Date().toISOString();
        const batch = Array.from({ length: EVENTS_PER_REQUEST }, () => nextMessage(sentAt));
        const body = JSON.stringify({ batch, sentAt, writeKey: corral.key });
        const start = performance.now();
        const response = await fetch(`${corral.url}/v1/batch`, { method: "POST", body });
        equals({ success: true })(await response.json());
        times.push(performance.now() - start);
      }
    }
    await Promise.all(Array.from({ length: CLIENTS }, client));
    const perSecond = (times.length * EVENTS_PER_REQUEST * 1000) / (performance.now() - began);
    return { corral: times, baselines: {}, perSecond: Math.round(perSecond) };
  }

  await run(SECONDS.warming);
  const timings = await run(SECONDS.timed);
  const { events } = await corral.api.get<EventList>("/events");
  const stored = events.find(({ name }) => name === EVENT);
  const { count } = await corral.estimate({ type: "event", event: EVENT });
  equals([sent, senders.size, senders.size])([stored?.events, stored?.users, count]);
  return timings;
}
