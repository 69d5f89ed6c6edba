// Merges by e-mail address where one user in fifty repeats another's, on top of all the tags and events.
import { join } from "node:path";
import type { MergeResult, UndoResult } from "../../server/shared/identity";
import type { JobList } from "../../server/shared/jobs";
import { writeOnce } from "../data-set";
import { dayOfEvents, EVENT_DAYS, userIdOf } from "../event-data";
import { equals, noTimings, rounds, type Setting, type Timings, timed } from "../measure";
import { untilIdle, watchMemory } from "../memory";
import { RuleDealer } from "../rules";
import type { Events } from "./events";

const ONE_IN = 50;

/** A duplicate is at the other end of the file, so that the two are seldom in one bucket. */
function ownerOf(number: string, users: number): string {
  return `if(${number} % ${ONE_IN} = ${ONE_IN - 1} AND ${number} < ${users - (users % ONE_IN)}, ${users - (users % ONE_IN)} - 1 - ${number}, ${number})`;
}

/** Sends one event after another until `work` ends, and gives the longest that one waited. */
async function amidTracking<Result>(
  { corral }: Setting,
  waits: number[],
  work: () => Promise<Result>,
): Promise<Result> {
  let isOver = false;
  const working = work().finally(() => {
    isOver = true;
  });
  const times: number[] = [];
  const authorization = `Basic ${btoa(`${corral.key}:`)}`;
  const body = JSON.stringify({ anonymousId: "visitor", event: "ping" });
  while (!isOver) {
    const response = await timed(times, () =>
      fetch(`${corral.url}/v1/track`, { method: "POST", headers: { authorization }, body }),
    );
    equals(true)(response.ok);
  }
  waits.push(Math.max(...times));
  return working;
}

async function timeCounts({ corral }: Setting): Promise<Record<"tags" | "events", Timings>> {
  // A large merge is followed by a compaction.
  for (const { id: jobId, state } of (await corral.api.get<JobList>("/jobs")).jobs)
    if (state === "queued" || state === "running") await corral.resultOf({ jobId });
  await corral.untilWarm();
  await untilIdle(corral.process.pid);
  const dealer = new RuleDealer("merges");
  const period = { from: dayOfEvents(EVENT_DAYS - 30), to: dayOfEvents(EVENT_DAYS) };
  const timeEach = (rule: () => Parameters<typeof corral.estimate>[0]): Promise<Timings> =>
    rounds(15, async (timings) => {
      await corral.forgetResults();
      await timed(timings.corral, () => corral.estimate(rule()));
    });
  return {
    tags: await timeEach(() => dealer.tenth().node),
    events: await timeEach(() => ({ type: "event", event: "view", ...period, gte: 3 })),
  };
}

export async function merges(
  setting: Setting & { events: Events },
): Promise<Record<string, Timings>> {
  const { corral, baselines, directory, users, events } = setting;
  await events.load();
  const select = `SELECT ${userIdOf("number")} AS id,
    concat('person.', ${ownerOf("number", users)}, '@example.com') AS email FROM numbers_mt(${users})`;
  const csv = await writeOnce(baselines.clickhouse, join(directory, "duplicates.csv"), select);
  await corral.import(csv, { id: "id", identifiers: [{ type: "email", column: "email" }] });
  const before = await timeCounts(setting);

  async function expectBuyers(person: string): Promise<void> {
    const statement = `SELECT count() FROM (SELECT 1 FROM events WHERE event = 'buy' GROUP BY ${person} HAVING count() >= 2)`;
    const { count } = await corral.estimate({ type: "event", event: "buy", gte: 2 });
    equals([[count]])(await baselines.numbers("ClickHouse", statement));
  }
  const [preview, merge, wait, undo] = [noTimings(), noTimings(), noTimings(), noTimings()];
  const run = async <Result>(
    { corral: times }: Timings,
    path: string,
    body = {},
  ): Promise<Result> =>
    timed(times, async () => corral.resultOf<Result>(await corral.api.post(path, body)));
  const audience = await corral.saveAudience(new RuleDealer("merges").tenth().node);
  const duplicates = Math.floor(users / ONE_IN);
  const peak = await watchMemory(corral.process.pid);
  const { id, merged } = await amidTracking(setting, wait.corral, () =>
    run<MergeResult>(merge, "/merges", { by: ["email"] }),
  );
  const memory = await peak();
  equals(duplicates)(merged);
  await expectBuyers(ownerOf("person", users));
  const after = await timeCounts(setting);

  equals(duplicates)((await run<UndoResult>(undo, `/merges/${id}/undo`)).restored);
  await expectBuyers("person");
  equals(duplicates)(
    (await run<MergeResult>(preview, "/merges", { by: ["email"], dryRun: true })).merged,
  );
  await corral.delete(`/audiences/${audience}`);
  return {
    "merge-preview": preview,
    merge: { ...merge, memory },
    "merge-tracking-wait": wait,
    "merge-undo": undo,
    "merged-estimate": {
      ...after.tags,
      baselines: { "Corral before the merge": before.tags.corral },
    },
    "merged-events-count": {
      ...after.events,
      baselines: { "Corral before the merge": before.events.corral },
    },
  };
}
