import { join } from "node:path";
import { uploadFile } from "../../server/main/cli/client/transfer";
import type { Funnel } from "../../server/shared/analyses";
import type { EventImportResult } from "../../server/shared/events";
import { dayOfEvents, EVENT_DAYS, EVENTS_PER_USER, writeEvents } from "../event-data";
import { equals, race, rounds, type Setting, type Timings, timed, timesOf } from "../measure";
import { untilIdle } from "../memory";

const STEPS = ["view", "cart", "buy"];
const HOUR_MS = 3_600_000;

/** The cases on stored events. Whichever runs first loads them. */
export class Events {
  private importMs: number[] | undefined;

  constructor(private readonly setting: Setting) {}

  async load(): Promise<Timings> {
    this.importMs ??= await this.importEvents();
    return { corral: this.importMs, baselines: {} };
  }

  /** Who viewed at least three times in 30 days, for other days each round. */
  async count(): Promise<Timings> {
    await this.load();
    const { corral } = this.setting;
    let end = EVENT_DAYS;
    return rounds(15, async (timings) => {
      const [from, to] = [dayOfEvents(end - 30), dayOfEvents(end)];
      end -= 2;
      const { count } = await timed(timings.corral, () =>
        corral.estimate({ type: "event", event: "view", from, to, gte: 3 }),
      );
      const statement = `
        SELECT count(*) FROM (
          SELECT person FROM events WHERE event = 'view' AND time >= '${from}' AND time < '${to}'
          GROUP BY person HAVING count(*) >= 3)`;
      await race(this.setting, timings, () => statement, equals([[count]]), [
        "ClickHouse",
        "DuckDB",
      ]);
    });
  }

  /** Three steps over all the events, with another conversion window each round. */
  async funnel(): Promise<Timings> {
    await this.load();
    const { corral, baselines } = this.setting;
    let hours = 7 * 24;
    return rounds(5, async (timings) => {
      const query = { steps: STEPS.map((event) => ({ event })), within: `${++hours}h` };
      const { series } = await timed(timings.corral, () =>
        corral.api.post<Funnel>("/analyses/funnel", query),
      );
      const statement = `
        SELECT ${STEPS.map((_, index) => `countIf(level > ${index})`)} FROM (
          SELECT windowFunnel(${hours * HOUR_MS})(toUInt64(toUnixTimestamp64Milli(time)), ${STEPS.map((event) => `event = '${event}'`)}) AS level
          FROM events WHERE event IN ('${STEPS.join("', '")}') GROUP BY person)`;
      const expected = await timed(timesOf(timings, "ClickHouse"), () =>
        baselines.numbers("ClickHouse", statement),
      );
      equals(expected)(series.map(({ steps }) => steps.map(({ users }) => users)));
    });
  }

  private async importEvents(): Promise<number[]> {
    const { corral, baselines, directory, users } = this.setting;
    console.error("Preparing the events…");
    const csv = await writeEvents(baselines.clickhouse, join(directory, "events.csv"), users);
    await baselines.loadEvents(users);
    const times: number[] = [];
    const { events, newUsers } = await timed(times, async () => {
      const { id: uploadId } = await uploadFile(corral.api, csv);
      const request = { uploadId, id: "id", time: "time", event: "event" };
      return corral.resultOf<EventImportResult>(await corral.api.post("/imports/events", request));
    });
    equals([users * EVENTS_PER_USER, 0])([events, newUsers]);
    await untilIdle(corral.process.pid);
    return times;
  }
}
