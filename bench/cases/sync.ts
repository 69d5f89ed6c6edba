// A table of the workspace's own users, followed in each database's log. The database runs on the same cores.
import { setTimeout as sleep } from "node:timers/promises";
import { raw } from "../../server/platform/warehouse/sql";
import type { Source } from "../../server/shared/sources";
import {
  type OriginDatabase,
  startOriginMariadb,
  startOriginPostgres,
} from "../../server/testing/origin-databases";
import { userIdOf } from "../event-data";
import { equals, type Setting, type Timings, timed } from "../measure";

const MOST_ROWS = 1_000_000;
const ROWS_PER_INSERT = 10_000;
const PER_TRANSACTION = { updates: 80, deletes: 10, all: 100 };
const STEADY = { perSecond: 5000, seconds: 60 };
const BACKLOG = 300_000;
const PLANS = 8;
/** A prime, so that one step after another visits every row, far from the last. */
const STRIDE = 611_953;

class Table {
  private turn = 0;
  private place = 0;

  constructor(
    private readonly database: OriginDatabase,
    private readonly ids: string[],
  ) {}

  private rowsOf(ids: readonly string[]): string {
    return ids
      .map((id, at) => `('${id}', 'p${at % PLANS}', ${(at * 37) % 1000}.5, '2024-03-05')`)
      .join();
  }

  private nextPlaces(count: number): number[] {
    return Array.from({ length: count }, () => {
      this.place = (this.place + STRIDE) % this.ids.length;
      return this.place;
    });
  }

  async fill(): Promise<void> {
    await this.database.run(
      "CREATE TABLE accounts (id varchar(40) PRIMARY KEY, plan varchar(9), credit decimal(9, 2), renewed date)",
    );
    for (let from = 0; from < this.ids.length; from += ROWS_PER_INSERT) {
      await this.database.run(
        `INSERT INTO accounts VALUES ${this.rowsOf(this.ids.slice(from, from + ROWS_PER_INSERT))}`,
      );
    }
  }

  /** Each row that is deleted makes way for a new user's. */
  async change(): Promise<void> {
    const turn = ++this.turn;
    const listed = (places: number[]): string => places.map((at) => `'${this.ids[at]}'`).join();
    const updated = listed(this.nextPlaces(PER_TRANSACTION.updates));
    const places = this.nextPlaces(PER_TRANSACTION.deletes);
    const deleted = listed(places);
    for (const at of places) this.ids[at] = `${this.database.connection.name}-${turn}-${at}`;
    await this.database.run(`BEGIN;
      UPDATE accounts SET plan = 'p${turn % PLANS}', credit = credit + 1 WHERE id IN (${updated});
      DELETE FROM accounts WHERE id IN (${deleted});
      INSERT INTO accounts VALUES ${this.rowsOf(places.map((at) => this.ids[at] ?? ""))};
      COMMIT`);
  }
}

async function follow(
  { corral, baselines, users }: Setting,
  database: OriginDatabase,
): Promise<Record<string, Timings>> {
  const { api } = corral;
  const { name } = database.connection;
  const rows = Math.min(users, MOST_ROWS);
  const drawn = await baselines.clickhouse.rows<{ id: string }>(
    raw(`SELECT ${userIdOf(`number * ${Math.floor(users / rows)}`)} AS id FROM numbers(${rows})`),
  );
  const table = new Table(
    database,
    drawn.map(({ id }) => id),
  );
  await table.fill();
  const tags = ["plan", "credit", "renewed"].map((column) => ({
    type: "column",
    column,
    tag: `${name} ${column}`,
  }));
  await api.post("/connections", database.connection);
  await api.post("/sources", {
    name,
    origin: { type: "table", connection: name, table: "accounts" },
    mapping: { type: "users", id: "id", tags },
  });
  const read = (): Promise<Source> => api.get(`/sources/${name}`);

  async function untilPublished(): Promise<void> {
    const now = Date.now();
    for (
      let source = await read();
      Date.parse(source.watermark ?? "") < now;
      source = await read()
    ) {
      if (source.problem) throw new Error(source.problem.message);
      await sleep(100);
    }
  }

  async function checkCounts(): Promise<void> {
    const found = await database.run(
      "SELECT plan, count(*) AS users FROM accounts WHERE credit >= 500 GROUP BY plan",
    );
    for (const { plan, users } of found) {
      const { count } = await corral.estimate({
        type: "and",
        children: [
          { type: "tag", tag: `${name} plan`, in: [plan] },
          { type: "range", tag: `${name} credit`, gte: 500 },
        ],
      });
      equals(Number(users))(count);
    }
  }

  const loads: number[] = [];
  await timed(loads, async () => corral.resultOf(await api.post(`/sources/${name}/loads`, {})));
  await untilPublished();

  const lags: number[] = [];
  const began = performance.now();
  for (let second = 0; second < STEADY.seconds; second++) {
    for (let made = 0; made < STEADY.perSecond; made += PER_TRANSACTION.all) await table.change();
    await sleep(began + 1000 * (second + 1) - performance.now());
    lags.push(1000 * ((await read()).lagSeconds ?? 0));
  }
  const writtenPerSecond = (1000 * STEADY.perSecond * STEADY.seconds) / (performance.now() - began);
  await untilPublished();
  await checkCounts();

  await api.post(`/sources/${name}/pause`, {});
  for (let made = 0; made < BACKLOG; made += PER_TRANSACTION.all) await table.change();
  const catchUps: number[] = [];
  await timed(catchUps, () => api.post(`/sources/${name}/resume`, {}).then(untilPublished));
  await checkCounts();
  equals(rows + STEADY.perSecond * STEADY.seconds + BACKLOG)((await read()).changes);
  await corral.delete(`/sources/${name}`);

  const rate = (changes: number, [ms = 0]: number[]): number => Math.round((1000 * changes) / ms);
  return {
    [`${name}-load`]: { corral: loads, baselines: {}, perSecond: rate(rows, loads) },
    [`${name}-lag`]: { corral: lags, baselines: {}, perSecond: Math.round(writtenPerSecond) },
    [`${name}-backlog`]: { corral: catchUps, baselines: {}, perSecond: rate(BACKLOG, catchUps) },
  };
}

export async function sync(setting: Setting): Promise<Record<string, Timings>> {
  const timings: Record<string, Timings> = {};
  for (const start of [startOriginPostgres, startOriginMariadb]) {
    const database = await start();
    Object.assign(timings, await follow(setting, database).finally(database.stop));
  }
  return timings;
}
