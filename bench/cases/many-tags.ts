// Rules and reports over 200 tags, in a workspace of their own.
import { join } from "node:path";
import { Corral } from "../corral";
import { equals, race, rounds, type Setting, type Timings, timed } from "../measure";
import { MIXED_IMPORT_OPTIONS, MIXED_TAGS, writeMixedUsers } from "../mixed-tags";
import { type Condition, combine, RuleDealer, without } from "../rules";
import { MIXED } from "../wide-tables";
import { KeptWorkspace } from "../workspace";
import { rankEverything } from "./tgi";

/** Up to three of the values of a tag that is drawn at random, and fewer than half. */
function dealCondition(dealer: RuleDealer, tags = MIXED_TAGS): Condition {
  const { key, ...shape } = dealer.pick(tags);
  const values = dealer.valuesOf(shape, Math.min(3, Math.floor(shape.values / 2)));
  return {
    node: { type: "tag", tag: key, in: values.map(String) },
    where: () => `${key} IN (${values.join(", ")})`,
  };
}

const FULL_TAGS = MIXED_TAGS.filter(({ fill }) => fill === 1);

function count(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("many-tags-count");
  const any = (): Condition => dealCondition(dealer);
  return rounds(20, async (timings) => {
    // Sparse tags would leave nobody if they all had to hold.
    const rule = dealer.fresh(() =>
      without(
        combine("and", [dealCondition(dealer, FULL_TAGS), any(), combine("or", [any(), any()])]),
        any(),
      ),
    );
    const { count } = await timed(timings.corral, () => setting.corral.estimate(rule.node));
    await race(
      setting,
      timings,
      (dialect) => `SELECT count(*) FROM ${MIXED.name} WHERE ${rule.where(dialect)}`,
      equals([[count]]),
    );
  });
}

function tgi(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("many-tags-tgi");
  const tags = MIXED_TAGS.map(({ key }) => ({ key, multiple: false }));
  const deal = (): Condition =>
    dealer.fresh(() =>
      combine(
        "and",
        Array.from({ length: 3 }, () => dealCondition(dealer, FULL_TAGS)),
      ),
    );
  return rankEverything(setting, { table: MIXED.name, tags, ranges: 0 }, deal);
}

export const MANY_TAGS_CASES = { "many-tags-count": count, "many-tags-tgi": tgi };

/** Starts Corral on the 200 tags, after importing them if that has not been done. */
export async function startOnManyTags({
  baselines,
  directory,
  users,
}: Omit<Setting, "corral">): Promise<Corral> {
  console.error("Preparing the 200 tags…");
  const csv = await writeMixedUsers(baselines.clickhouse, join(directory, "mixed.csv"), users);
  if (!(await baselines.hasClickHouseTable(MIXED.name))) {
    await baselines.prepareClickHouseLoad(MIXED);
    await baselines.loadClickHouse(MIXED, csv);
  }
  await baselines.complete(MIXED, csv);
  const workspace = new KeptWorkspace(directory, "mixed-workspace");
  if (!workspace.exists) {
    await workspace.discard();
    const fresh = await Corral.start(workspace.path);
    await fresh.import(csv, MIXED_IMPORT_OPTIONS).finally(() => fresh.stop());
    await workspace.keep();
  }
  await workspace.restore();
  return Corral.start(workspace.path);
}
