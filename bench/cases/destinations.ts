// Sends to an HTTP destination that does not throttle. The receiver runs in the benchmark's own process.
import { ok } from "node:assert";
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { linesOf } from "../../server/platform/warehouse/lines";
import { raw, sql } from "../../server/platform/warehouse/sql";
import type { SendResult, StartedSync } from "../../server/shared/syncs";
import { equals, noTimings, type Setting, type Timings, timed } from "../measure";
import { watchMemory } from "../memory";
import { spendBetween } from "../rules";

const CHANGES = 5;

/** Equal for the same IDs in any order, so that the receiver keeps none of them. */
class Tally {
  count = 0;
  sum = 0;

  enter(id: string, sign: 1 | -1): void {
    this.count += sign;
    this.sum = (this.sum + sign * Number.parseInt(hash("md5", id).slice(0, 8), 16)) | 0;
  }
}

async function startReceiver(held: Tally): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as Record<"added" | "removed", { id: string }[]>;
    for (const { id } of body.added) held.enter(id, 1);
    for (const { id } of body.removed) held.enter(id, -1);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => void server.close(),
  };
}

/** A first send of that share of the users, and then some in which 1% leave and 1% enter. Each includes the delivery's run. */
async function sendShare(setting: Setting, share: number, changes: number): Promise<Timings[]> {
  const { corral, baselines } = setting;
  const held = new Tally();
  const receiver = await startReceiver(held);
  const name = `Sent ${share}`;
  const settings = { type: "http", url: receiver.url };
  const destination = await corral.api.post<{ id: string }>("/destinations", { name, settings });

  const parts = [noTimings(), noTimings()];
  let started: StartedSync | undefined;
  for (let round = 0; round <= changes; round++) {
    const from = 0.3 + (round * share) / 100;
    const { node: root, where } = spendBetween(from, from + share);
    const { id } = await corral.api.post<{ id: string }>("/audiences", {
      name,
      rule: { version: 1, root },
    });
    const part = Math.min(round, 1);
    const { corral: times } = parts[part] as Timings;
    const peak = await watchMemory(corral.process.pid);
    await timed(times, async () => {
      started = await corral.api.post<StartedSync>(`/audiences/${id}/sends`, { destination: name });
      ok(started.jobId);
      return corral.resultOf<SendResult>({ jobId: started.jobId });
    });
    parts[part] = { corral: times, baselines: {}, memory: await peak() };

    const expected = new Tally();
    await baselines.clickhouse.read(
      sql`SELECT id FROM baseline.users WHERE ${raw(where("ClickHouse"))} FORMAT LineAsString`,
      async (bytes) => {
        for await (const line of linesOf(bytes)) expected.enter(line, 1);
      },
    );
    equals(expected)(held);
  }

  await corral.delete(`/syncs/${started?.id}?empty=false`);
  await corral.delete(`/audiences/${encodeURIComponent(name)}`);
  await corral.delete(`/destinations/${destination.id}`);
  receiver.close();
  return parts;
}

export async function destinations(setting: Setting): Promise<Record<string, Timings>> {
  const [first = noTimings(), change = noTimings()] = await sendShare(setting, 0.1, CHANGES);
  const [large = noTimings(), largeChange = noTimings()] = await sendShare(setting, 0.5, 1);
  return {
    "send-first": first,
    "send-change": change,
    "send-first-half": large,
    "send-change-half": largeChange,
  };
}
