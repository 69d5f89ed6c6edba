// From sending an event to reading it in its user's features, which are computed every minute.
import { setTimeout as sleep } from "node:timers/promises";
import { raw } from "../../server/platform/warehouse/sql";
import type { FoundRows, Metric, MetricDraft } from "../../server/shared/metrics";
import { startRedis } from "../../server/testing/services/redis";
import type { Corral } from "../corral";
import { userIdOf } from "../event-data";
import { equals, type Setting, type Timings } from "../measure";

const EVENT = "Article Read";
const MOST_USERS = 1_000_000;
const EARLIER_EVENTS_PER_USER = 3;
const EVENTS_PER_REQUEST = 2500;
const PROBING_SECONDS = 180;
const GIVE_UP_SECONDS = 600;
const POLL_MS = 250;
const USERS_CHECKED = 1000;

/** Gives each user an event in turn. */
class Sender {
  private sent = 0;

  constructor(
    private readonly corral: Corral,
    private readonly ids: readonly string[],
  ) {}

  async send(userIds: readonly (string | undefined)[]): Promise<void> {
    const batch = userIds.map((userId, place) => ({
      type: "track",
      event: EVENT,
      userId,
      properties: { article: `a${(this.sent + place * place) % 5000}` },
    }));
    const body = JSON.stringify({ batch, writeKey: this.corral.key });
    const response = await fetch(`${this.corral.url}/v1/batch`, { method: "POST", body });
    equals({ success: true })(await response.json());
  }

  async sendNext(count: number): Promise<void> {
    const ids = Array.from({ length: count }, () => this.ids[this.sent++ % this.ids.length]);
    const requests = Array.from({ length: Math.ceil(count / EVENTS_PER_REQUEST) }, (_, at) =>
      this.send(ids.slice(at * EVENTS_PER_REQUEST, (at + 1) * EVENTS_PER_REQUEST)),
    );
    await Promise.all(requests);
  }

  eventsOf(place: number): number {
    return Math.ceil((this.sent - place) / this.ids.length);
  }
}

/** The time from each probe's sending until `find` first has it. */
async function timeArrivals(
  sentAt: ReadonlyMap<string, number>,
  find: (ids: string[]) => Promise<unknown[]>,
): Promise<number[]> {
  const delays = new Map<string, number>();
  const deadline = performance.now() + GIVE_UP_SECONDS * 1000;
  while (delays.size < PROBING_SECONDS) {
    if (performance.now() > deadline) throw new Error("Some events never reached the features");
    await sleep(POLL_MS);
    const waiting = [...sentAt].filter(([id]) => !delays.has(id));
    const found = waiting.length > 0 ? await find(waiting.map(([id]) => id)) : [];
    for (const [place, [id, at]] of waiting.entries()) {
      if (found[place]) delays.set(id, performance.now() - at);
    }
  }
  return [...delays.values()];
}

export async function features({
  corral,
  baselines,
  users,
}: Setting): Promise<Record<string, Timings>> {
  const { api } = corral;
  const count = Math.min(users, MOST_USERS);
  const drawn = await baselines.clickhouse.rows<{ id: string }>(
    raw(`SELECT ${userIdOf(`number * ${Math.floor(users / count)}`)} AS id FROM numbers(${count})`),
  );
  const ids = drawn.map(({ id }) => id);
  const sender = new Sender(corral, ids);
  const perSecond = Math.ceil(count / 200);
  for (let sent = 0; sent < count * EARLIER_EVENTS_PER_USER; sent += 4 * perSecond) {
    await sender.sendNext(4 * perSecond);
  }

  const service = await startRedis();
  const redis = await service.connect();
  try {
    await api.post("/connections", service.connection);
    for (const type of ["hot", "features"]) {
      const template = { type, event: EVENT, property: "article" };
      const draft = await api.post<MetricDraft>("/metric-drafts", { template });
      const copy = { connection: service.connection.name, prefix: type };
      const { jobId } = await api.post<Metric>("/served-metrics", {
        ...draft,
        name: type,
        redis: copy,
      });
      await corral.resultOf({ jobId: jobId ?? "" });
    }
    const lookUp = async (wanted: string[]): Promise<FoundRows["rows"]> =>
      (await api.post<FoundRows>("/served-metrics/features/users", { ids: wanted })).rows;

    const sentAt = new Map<string, number>();
    const writes: number[] = [];
    const began = performance.now();
    let sendingMs = 0;
    async function stream(): Promise<void> {
      for (let second = 0; second < PROBING_SECONDS; second++) {
        const at = performance.now();
        sentAt.set(`probe${second}`, at);
        await Promise.all([sender.sendNext(perSecond), sender.send([`probe${second}`])]);
        writes.push(performance.now() - at);
        await sleep(began + 1000 * (second + 1) - performance.now());
      }
      sendingMs = performance.now() - began;
    }
    const [served, copied] = await Promise.all([
      timeArrivals(sentAt, lookUp),
      timeArrivals(sentAt, (wanted) => redis.hmGet("features:rows", wanted)),
      stream(),
    ]);

    await corral.resultOf(await api.post("/served-metrics/features/refresh", {}));
    const places = Array.from({ length: USERS_CHECKED }, (_, at) =>
      Math.floor((at * count) / USERS_CHECKED),
    );
    const rows = await lookUp(places.map((place) => ids[place] ?? ""));
    equals(places.map((place) => sender.eventsOf(place)))(rows.map((row) => row?.values.total));
    for (const name of ["hot", "features"]) await corral.delete(`/served-metrics/${name}`);
    const rate = Math.round((1000 * perSecond * PROBING_SECONDS) / sendingMs);
    return {
      "features-write": { corral: writes, baselines: {}, perSecond: rate },
      "features-api": { corral: served, baselines: {} },
      "features-redis": { corral: copied, baselines: {} },
    };
  } finally {
    redis.destroy();
    await service.stop();
  }
}
