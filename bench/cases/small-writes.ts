// Small writes in a workspace with 1,000 tags and 3,000 audiences. It changes users, so it runs last.
import { randomUUID } from "node:crypto";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { raw } from "../../server/platform/warehouse/sql";
import { RULE_LIMITS, type RuleNode } from "../../server/shared/rule";
import { userIdOf } from "../event-data";
import { equals, type Setting, type Timings } from "../measure";
import { isVisitor, matches, TraitDealer, type Traits, VISIT, WIDE_TAGS } from "../traits";

const AUDIENCES = 3000;
const CALLS_PER_SECOND = 100;
const NEWCOMER_EVERY = 10;
const USERS_DRAWN = 100_000;
const ROUNDS = 20;
const COUNT_PAUSE_MS = 330;
const FOOTPRINTS = 10;

async function timeInto<Result>(times: number[], work: () => Promise<Result>): Promise<Result> {
  const start = performance.now();
  const result = await work();
  times.push(performance.now() - start);
  return result;
}

class SmallWrites {
  readonly times: Record<string, number[]> = {};
  private readonly dealer = new TraitDealer("small-writes");
  /** By ID, what has been acknowledged. */
  private readonly written = new Map<string, Traits>();
  private readonly audiences: { id: string; root: RuleNode }[] = [];
  private calls = 0;
  private newcomers = 0;

  constructor(
    private readonly setting: Setting,
    private readonly ids: readonly string[],
  ) {}

  time<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    this.times[name] ??= [];
    return timeInto(this.times[name], work);
  }

  /** From the start of the upload until it is published. */
  async importTen(name: string, tags: readonly string[]): Promise<void> {
    const rows = Array.from(
      { length: 10 },
      () => [this.nextId(), this.dealer.cells(tags)] as const,
    );
    const lines = [["id", ...tags], ...rows.map(([id, cells]) => [id, ...Object.values(cells)])];
    const path = join(this.setting.directory, "ten-rows.csv");
    await writeFile(path, lines.join("\n"));
    const result = await this.time(name, () => this.setting.corral.import(path, { id: "id" }));
    equals([10, 0, tags.length])([result.users, result.rejected, result.tags.length]);
    for (const [id, cells] of rows) this.record(id, cells);
  }

  /** Each rule has a condition on a tag that only these writes have filled, so the record knows its members. */
  async saveAudience(name: string, existing?: string): Promise<void> {
    const tag = WIDE_TAGS[4 * Math.floor(this.dealer.random() * 249) + 2] ?? "";
    const own: RuleNode = { type: "range", tag, gte: Math.floor(this.dealer.random() * 1000) };
    const isPlain = this.audiences.length % 10 === 0;
    const root: RuleNode = isPlain
      ? own
      : { type: "and", children: [own, this.dealer.typical().node] };
    const audience = {
      name: existing ?? `Audience ${this.audiences.length}`,
      rule: { version: 1, root },
    };
    const { id, count } = await this.time(name, () =>
      this.setting.corral.api.post<{ id: string; count: number }>("/audiences", audience),
    );
    if (isPlain) equals(this.countOf(root))(count);
    if (!existing) this.audiences.push({ id, root });
  }

  async identify(name: string): Promise<{ id: string; traits: Traits }> {
    const { url, key } = this.setting.corral;
    const [id, traits] = [this.nextId(), this.dealer.traits()];
    const body = JSON.stringify({ userId: id, traits, messageId: randomUUID(), writeKey: key });
    const answer = await this.time(name, async () =>
      (await fetch(`${url}/v1/identify`, { method: "POST", body })).json(),
    );
    equals({ success: true })(answer);
    this.record(id, traits);
    return { id, traits };
  }

  /** The record must know the user's values of the tags that the audience reads. */
  async lookUp(name: string, id: string, audience: { id: string; root: RuleNode }): Promise<void> {
    const { member } = await this.time(name, () =>
      this.setting.corral.api.get<{ member: boolean }>(`/memberships/${audience.id}?id=${id}`),
    );
    equals(matches(this.written.get(id) ?? {}, audience.root))(member);
  }

  async lookUpAfterWrites(): Promise<void> {
    for (let round = 0; round <= ROUNDS; round++) {
      const { node } = this.dealer.condition("age", 4);
      const root: RuleNode = {
        type: "and",
        children: [node, this.dealer.condition("city", 40).node],
      };
      const audience = { id: await this.setting.corral.saveAudience(root), root };
      const { id } = await this.identify("identify-alone");
      await this.lookUp(round === 0 ? "membership-cold" : "membership-written", id, audience);
      await sleep(COUNT_PAUSE_MS);
    }
  }

  /** Rules that were never asked, on the tags that `identify` writes. */
  async countUntil(name: string, end: number): Promise<void> {
    while (performance.now() < end) {
      const { node } = this.dealer.typical();
      await this.time(name, () => this.setting.corral.estimate(node));
      await sleep(COUNT_PAUSE_MS * 2 * this.dealer.random());
    }
  }

  /** Calls start on the clock, whether or not the earlier ones have been answered. */
  async identifyUntil(end: number): Promise<void> {
    const calls: Promise<unknown>[] = [];
    for (let due = performance.now(); due < end; due += 1000 / CALLS_PER_SECOND) {
      if (due > performance.now()) await sleep(due - performance.now());
      const isChecked = calls.length % CALLS_PER_SECOND === 0;
      const call = this.identify("identify").then(async ({ traits }) => {
        if (!isChecked) return;
        const root: RuleNode = { type: "tag", tag: VISIT, in: [String(traits[VISIT])] };
        equals(1)((await this.setting.corral.estimate(root)).count);
      });
      // A failure is reported below, once the others have been answered.
      call.catch(() => undefined);
      calls.push(call);
    }
    await Promise.all(calls);
  }

  async reportFootprint(seconds: number): Promise<void> {
    const engine = join(this.setting.directory, "workspace/clickhouse");
    for (let step = 1; step <= FOOTPRINTS; step++) {
      await sleep((1000 * seconds) / FOOTPRINTS);
      const tables = await readdir(join(engine, "data/corral"));
      const files = await countFiles(join(engine, "store"));
      console.error(
        `After ${(step * seconds) / FOOTPRINTS} s: ${tables.length} tables, ${files} files`,
      );
    }
  }

  async checkAll(usersBefore: number): Promise<void> {
    const { corral } = this.setting;
    equals(usersBefore + this.newcomers)((await corral.estimate({ type: "all" })).count);
    const isIdentified: RuleNode = { type: "has", tag: "trait_1" };
    const visitors = [...this.written.values()].filter(isVisitor);
    const visits = visitors.map((traits) => String(traits[VISIT]));
    for (const { node } of [
      this.dealer.condition("city", 9),
      this.dealer.condition("interests", 9),
    ]) {
      const root: RuleNode = {
        type: "and",
        children: [isIdentified, { type: "tag", tag: VISIT, in: visits }, node],
      };
      const expected = visitors.filter((traits) => matches(traits, node));
      equals(expected.length)((await corral.estimate(root)).count);
    }
    for (const key of WIDE_TAGS.slice(0, 4)) {
      const values = [...this.written.values()].flatMap((traits) => traits[key] ?? []);
      const tag = await corral.api.get<{ users: number; valueCount: number }>(`/tags/${key}`);
      equals([values.length, new Set(values).size])([tag.users, tag.valueCount]);
    }
  }

  /** The heaviest requests that the limits allow, for the health route to be watched beside. */
  async askTheMost(): Promise<void> {
    const { corral } = this.setting;
    const values = Array.from({ length: RULE_LIMITS.values }, (_, index) => String(index + 1));
    await this.time("estimate-most-values", () =>
      corral.estimate({ type: "tag", tag: "topics", in: values }),
    );
    await this.time("membership-all", () => corral.api.get(`/memberships?id=${this.ids[0]}`));
  }

  private nextId(): string {
    if (++this.calls % NEWCOMER_EVERY === 0) return `newcomer${this.newcomers++}`;
    return this.ids[this.calls % this.ids.length] ?? "";
  }

  private record(id: string, traits: Traits): void {
    this.written.set(id, { ...this.written.get(id), ...traits });
  }

  private countOf(root: RuleNode): number {
    return [...this.written.values()].filter((traits) => matches(traits, root)).length;
  }
}

/** Parts come and go meanwhile. */
async function countFiles(directory: string): Promise<number> {
  let files = 0;
  for (const entry of await readdir(directory, { withFileTypes: true }).catch(() => []))
    files += entry.isDirectory() ? await countFiles(join(directory, entry.name)) : 1;
  return files;
}

/** The longest that the health route takes while `work` runs. */
async function worstHealth(
  { corral }: Setting,
  step: string,
  work: () => Promise<unknown>,
): Promise<number> {
  const times: number[] = [];
  let isOver = false;
  async function watch(): Promise<void> {
    for (; !isOver; await sleep(20))
      await timeInto(times, async () => (await fetch(`${corral.url}/api/health`)).text());
  }
  await Promise.all([
    watch(),
    work().finally(() => {
      isOver = true;
    }),
  ]);
  const worst = times.reduce((most, time) => Math.max(most, time));
  console.error(`${step}: the health route took up to ${Math.round(worst)} ms`);
  return worst;
}

export async function smallWrites(
  setting: Setting,
  { seconds = 600, audiences = AUDIENCES } = {},
): Promise<Record<string, Timings>> {
  const { corral, baselines, users } = setting;
  const drawn = await baselines.clickhouse.rows<{ id: string }>(
    raw(
      `SELECT DISTINCT ${userIdOf(`sipHash64(number) % ${users}`)} AS id FROM numbers(${USERS_DRAWN})`,
    ),
  );
  const writes = new SmallWrites(
    setting,
    drawn.map(({ id }) => id),
  );
  const usersBefore = (await corral.estimate({ type: "all" })).count;
  async function repeat(rounds: number, work: (round: number) => Promise<void>): Promise<void> {
    for (let round = 0; round < rounds; round++) await work(round);
  }
  const after = (wait: number): number => performance.now() + wait * 1000;
  const steps: Record<string, () => Promise<unknown>> = {
    "Wide files": () => repeat(3, () => writes.importTen("import-10-wide", WIDE_TAGS)),
    Warming: () => corral.untilWarm(),
    Audiences: async () => {
      await repeat(audiences - 5 * ROUNDS, () => writes.saveAudience("audience-filling"));
      await repeat(5 * ROUNDS, () => writes.saveAudience("audience-save"));
      await repeat(ROUNDS, (round) => writes.saveAudience("audience-edit", `Audience ${round}`));
    },
    "Quiet counts": () => writes.countUntil("estimate-quiet", after(seconds / 20)),
    "Look-ups": () => writes.lookUpAfterWrites(),
    Identify: () =>
      Promise.all([
        writes.identifyUntil(after(seconds)),
        writes.countUntil("estimate-identify", after(seconds)),
        writes.reportFootprint(seconds),
      ]),
    // The layers that the calls have left, without the calls themselves.
    "Later counts": () => writes.countUntil("estimate-afterwards", after(seconds / 20)),
    "Small files": () =>
      repeat(ROUNDS, () => writes.importTen("import-10", WIDE_TAGS.slice(0, 10))),
    "The largest requests": () => writes.askTheMost(),
  };
  const stalls: number[] = [];
  for (const [step, work] of Object.entries(steps))
    stalls.push(await worstHealth(setting, step, work));
  await writes.checkAll(usersBefore);

  const times = { ...writes.times, "health-worst": [Math.max(...stalls)] };
  return Object.fromEntries(
    Object.entries(times).map(([name, own]) => [name, { corral: own, baselines: {} }]),
  );
}
