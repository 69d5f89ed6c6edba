// Each everyday audience, counted with no result in any cache, and then again after an edit elsewhere in its graph.
import { join } from "node:path";
import { uploadFile } from "../../server/main/cli/client/transfer";
import type { PriorityGroup } from "../../server/shared/priorities";
import type { RuleNode } from "../../server/shared/rule";
import { type Everyday, everydayRules } from "../everyday-rules";
import { equals, noTimings, race, rounds, type Setting, type Timings, timed } from "../measure";
import { untilIdle } from "../memory";
import { PEOPLE, PEOPLE_OPTIONS, writePeople, writeProducts } from "../people";
import type { Events } from "./events";

const ROUNDS = 5;

async function loadPeople({ corral, baselines, directory, users }: Setting): Promise<void> {
  console.error("Preparing the people…");
  const csv = await writePeople(baselines.clickhouse, join(directory, "people.csv"), users);
  if (!(await baselines.hasClickHouseTable(PEOPLE.name))) {
    await baselines.prepareClickHouseLoad(PEOPLE);
    await baselines.loadClickHouse(PEOPLE, csv);
    await baselines.settle();
  }
  await corral.import(csv, PEOPLE_OPTIONS);
  const products = await writeProducts(baselines.clickhouse, join(directory, "products.csv"));
  const { id: uploadId } = await uploadFile(corral.api, products);
  await corral.resultOf(
    await corral.api.post("/imports/lookups", { uploadId, name: "products", key: "product" }),
  );
}

async function measure(
  setting: Setting,
  [rule, statement]: Everyday,
  edits: number[],
): Promise<Timings> {
  const { corral } = setting;
  const beside = (age: number): RuleNode => ({
    type: "and",
    children: [
      { ...rule, id: "own" },
      { type: "tag", tag: "age", in: [age], id: "edited" },
    ],
  });
  const timings = await rounds(ROUNDS, async (own) => {
    await corral.forgetResults();
    const { count } = await timed(own.corral, () => corral.estimate(rule));
    await race(setting, own, () => statement, equals([[count]]), ["ClickHouse"]);
  });
  const { nodes } = await corral.estimate(beside(1));
  equals(nodes.own)((await timed(edits, () => corral.estimate(beside(2)))).nodes.own);
  return timings;
}

/** Five campaigns that each want a third of everyone or more, and have a budget for a twentieth. */
async function measurePriorities({ corral, users }: Setting): Promise<Timings> {
  const cap = Math.floor(users / 20);
  const places = [];
  for (const age of [1, 2, 3, 4, 5])
    places.push({
      audience: await corral.saveAudience({ type: "tag", tag: "age", in: [age, age + 1, age + 2] }),
      cap,
    });
  const { id } = await corral.api.post<PriorityGroup>("/priority-groups", { name: "Week", places });
  return rounds(ROUNDS, async (timings) => {
    await corral.forgetResults();
    const group = await timed(timings.corral, () =>
      corral.api.get<PriorityGroup>(`/priority-groups/${id}`),
    );
    const children = group.places.map(
      ({ place }): RuleNode => ({ type: "audience", audience: place.id }),
    );
    equals(5 * cap)((await corral.estimate({ type: "or", children })).count);
  });
}

export async function everyday(
  setting: Setting & { events: Events },
): Promise<Record<string, Timings>> {
  const { corral, events } = setting;
  await events.load();
  await loadPeople(setting);
  await untilIdle(corral.process.pid);
  await corral.untilWarm();
  const edits = noTimings();
  const measured: Record<string, Timings> = {};
  for (const [name, audience] of Object.entries(everydayRules()))
    measured[`everyday-${name}`] = await measure(setting, audience, edits.corral);
  return {
    ...measured,
    "everyday-priorities": await measurePriorities(setting),
    "everyday-edit": edits,
  };
}
