// Each everyday audience, counted with no result in any cache, and then again after an edit elsewhere in its graph.
import { join } from "node:path";
import { uploadFile } from "../../server/main/cli/client/transfer";
import type { PriorityGroup } from "../../server/shared/priorities";
import type { RuleNode } from "../../server/shared/rule";
import type { TagDetails } from "../../server/shared/tags";
import {
  BEHAVIOURS,
  demotedSince,
  type Everyday,
  everydayRules,
  FORMULAS,
} from "../everyday-rules";
import { equals, noTimings, race, rounds, type Setting, type Timings, timed } from "../measure";
import { untilIdle } from "../memory";
import { PEOPLE, PEOPLE_OPTIONS, writeDemoted, writePeople, writeProducts } from "../people";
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

/** Returns the time of each kind of refresh. */
async function computeTags({ corral }: Setting): Promise<Record<string, Timings>> {
  const [behaviour, formula, rfm] = [noTimings(), noTimings(), noTimings()];
  const define = async (path: string, tag: object): Promise<unknown> =>
    corral.resultOf(await corral.api.post(path, tag));
  for (const [key, definition] of Object.entries(BEHAVIOURS))
    await timed(behaviour.corral, () => define("/behaviour-tags", { key, definition, cron: null }));
  for (const [key, expression] of Object.entries(FORMULAS))
    await timed(formula.corral, () => define("/formula-tags", { key, definition: { expression } }));
  await timed(rfm.corral, async () => {
    const request = { key: "rfm", event: "buy", amount: "amount", cron: null };
    const { jobIds } = await corral.api.post<{ jobIds: string[] }>("/rfm", request);
    for (const jobId of jobIds) await corral.resultOf({ jobId });
  });
  return { "refresh-behaviour": behaviour, "refresh-formula": formula, "refresh-rfm": rfm };
}

/** A day can be ended from outside only by moving the workspace east, so the history has one day of change. */
async function changeTiers({ corral, baselines, directory, users }: Setting): Promise<string> {
  const moveTo = (timeZone: string): Promise<unknown> =>
    corral.change("PATCH", "/workspace", { timeZone });
  await moveTo("Etc/GMT+12");
  const { history } = await corral.change<TagDetails>("PUT", "/tags/tier/history", { days: 60 });
  await moveTo("Pacific/Kiritimati");
  await corral.import(
    await writeDemoted(baselines.clickhouse, join(directory, "demoted.csv"), users),
    { id: "id" },
  );
  return history?.from ?? "";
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
  const refreshes = await computeTags(setting);
  await untilIdle(corral.process.pid);
  await corral.untilWarm();
  const edits = noTimings();
  const measured: Record<string, Timings> = {};
  for (const [name, audience] of Object.entries(everydayRules()))
    measured[`everyday-${name}`] = await measure(setting, audience, edits.corral);
  measured["everyday-priorities"] = await measurePriorities(setting);

  const asOf = await changeTiers(setting);
  await untilIdle(corral.process.pid);
  measured["everyday-history"] = await measure(setting, demotedSince(asOf), edits.corral);
  await corral.change("PATCH", "/workspace", { timeZone: "UTC" });
  return { ...measured, "everyday-edit": edits, ...refreshes };
}
