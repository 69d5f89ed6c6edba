// The cases that change the data. They run last.
import { ok } from "node:assert";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { JobList } from "../../server/shared/jobs";
import {
  IMPORT_OPTIONS,
  MANY_TAGS,
  manyTagCell,
  selectUpdatedUsers,
  writeManyTags,
  writeUpdate,
} from "../data-set";
import { equals, noTimings, rounds, type Setting, type Timings, timed } from "../measure";
import { type Condition, combine, RuleDealer } from "../rules";
import { withIds } from "./estimates";
import { buildPackage } from "./packages";

const LAYERS = 20;
const EDITORS = 20;
const PAUSE_BETWEEN_EDITS_MS = 2000;

export class Updates {
  private applied = 0;

  constructor(private readonly setting: Setting) {}

  /** From the start of the upload until a count shows the change. */
  async update(): Promise<Timings> {
    const dealer = new RuleDealer("update");
    const timings = noTimings();
    for (let round = 0; round < 3; round++) {
      const [rule, file] = [dealer.typical(), await this.nextFile()];
      const { count } = await timed(timings.corral, async () => {
        await this.setting.corral.import(file, IMPORT_OPTIONS);
        return this.setting.corral.estimate(rule.node);
      });
      equals([count])(await this.expectedCounts([rule]));
    }
    return timings;
  }

  async estimateThroughLayers(): Promise<Timings> {
    await this.pileUpLayers();
    const timings = await this.estimateCold();
    const { total } = await this.setting.corral.api.get<JobList>("/jobs?kind=compact");
    ok(total === 0, "The layers were compacted before they were measured");
    return timings;
  }

  async compact(): Promise<Record<string, Timings>> {
    const { corral } = this.setting;
    await this.pileUpLayers();
    const compaction = noTimings();
    await timed(compaction.corral, async () =>
      corral.resultOf(await corral.api.post("/workspace/compaction", {})),
    );
    return { compaction, "estimate-compacted": await this.estimateCold() };
  }

  private async pileUpLayers(): Promise<void> {
    while (this.applied < LAYERS)
      await this.setting.corral.import(await this.nextFile(), IMPORT_OPTIONS);
  }

  private async estimateCold(): Promise<Timings> {
    const { corral } = this.setting;
    await corral.untilWarm();
    const dealer = new RuleDealer("cold");
    const counts = new Map<Condition, number>();
    const timings = await rounds(20, async ({ corral: times }) => {
      const rule = dealer.typical();
      counts.set(rule, (await timed(times, () => corral.estimate(rule.node))).count);
    });
    equals([...counts.values()])(await this.expectedCounts([...counts.keys()]));
    return timings;
  }

  /** A load of 200 tags for every user, which replaces one that had only a few of them. */
  async reloadManyTags(): Promise<Timings> {
    const { corral, baselines, users } = this.setting;
    const file = await this.manyTagsFile(users);
    await corral.import(await this.manyTagsFile(Math.ceil(users / 100)), { id: "id" });
    const timings = noTimings();
    await timed(timings.corral, () => corral.import(file, { id: "id", replace: true }));
    const { count } = await corral.estimate({ type: "tag", tag: `trait${MANY_TAGS}`, in: [7] });
    const statement = `SELECT countIf(${manyTagCell(MANY_TAGS)} = 7) FROM numbers_mt(${users})`;
    equals([[count]])(await baselines.numbers("ClickHouse", statement));
    return timings;
  }

  /** While `file` is imported, twenty people edit, one asks for a package, and a monitor polls. */
  async underLoad(file: string): Promise<Record<string, Timings>> {
    const { corral } = this.setting;
    const audience = await corral.saveAudience(new RuleDealer("waiting").typical().node);
    const [edits, health, waiting] = [noTimings(), noTimings(), noTimings()];
    const counts = new Map<Condition, number>();
    let importing = true;

    const edit = async (dealer: RuleDealer): Promise<void> => {
      const tags = ["age", "city", "level", "interests"] as const;
      const conditions = tags.map((tag) => dealer.condition(tag, 3));
      await sleep(dealer.random() * PAUSE_BETWEEN_EDITS_MS);
      while (importing) {
        const position = Math.floor(dealer.random() * tags.length);
        conditions[position] = dealer.condition(tags[position] ?? "age", 3);
        const { count } = await timed(edits.corral, () => corral.estimate(withIds(conditions)));
        if (counts.size < 50) counts.set(combine("and", [...conditions]), count);
        await sleep(PAUSE_BETWEEN_EDITS_MS);
      }
    };
    const poll = async (): Promise<void> => {
      while (importing) {
        await timed(health.corral, async () => (await fetch(`${corral.url}/api/health`)).text());
      }
    };
    await Promise.all([
      // Without the tags being edited, so that each count has one right answer.
      corral
        .import(file, { ...IMPORT_OPTIONS, skip: ["age", "city", "level", "interests"] })
        .finally(() => {
          importing = false;
        }),
      sleep(PAUSE_BETWEEN_EDITS_MS).then(() =>
        timed(waiting.corral, () => buildPackage(corral, audience)),
      ),
      poll(),
      ...Array.from({ length: EDITORS }, (_, editor) => edit(new RuleDealer(`editor ${editor}`))),
    ]);
    equals([...counts.values()])(await this.expectedCounts([...counts.keys()]));
    return { "busy-edit": edits, "busy-health": health, "busy-package": waiting };
  }

  private manyTagsFile(users: number): Promise<string> {
    const { baselines, directory } = this.setting;
    return writeManyTags(baselines.clickhouse, join(directory, `many-tags-${users}.csv`), users);
  }

  private nextFile(): Promise<string> {
    const { baselines, directory, users } = this.setting;
    const path = join(directory, `update-${++this.applied}.csv`);
    return writeUpdate(baselines.clickhouse, path, users, this.applied);
  }

  /** From the generator itself, which knows each user's latest values. */
  private async expectedCounts(rules: readonly Condition[]): Promise<number[]> {
    if (rules.length === 0) return [];
    const { baselines, users } = this.setting;
    const counts = rules.map(
      ({ where }, index) => `countIf(${where("ClickHouse")}) AS count${index}`,
    );
    const statement = `SELECT ${counts.join(", ")} FROM (${selectUpdatedUsers(users, this.applied)})`;
    return (await baselines.numbers("ClickHouse", statement)).flat();
  }
}
