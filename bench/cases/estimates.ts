import type { RuleNode } from "../../server/shared/rule";
import { CHOICES } from "../data-set";
import { equals, noTimings, race, rounds, type Setting, type Timings, timed } from "../measure";
import { anyOf, type Condition, combine, RuleDealer, TYPICAL_SHAPE } from "../rules";

const ROUNDS = 20;

function coldEstimates(setting: Setting, deal: () => Condition, count = ROUNDS): Promise<Timings> {
  return rounds(count, async (timings) => {
    const rule = deal();
    const { count } = await timed(timings.corral, () => setting.corral.estimate(rule.node));
    await race(
      setting,
      timings,
      (dialect) => `SELECT count(*) FROM users WHERE ${rule.where(dialect)}`,
      equals([[count]]),
    );
  });
}

export function estimateCold(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("cold");
  return coldEstimates(setting, () => dealer.typical());
}

export function estimateWide(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("wide");
  return coldEstimates(setting, () => dealer.wide(), ROUNDS / 2);
}

export function estimateRange(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("range");
  return coldEstimates(setting, () => dealer.ranges());
}

/** As the canvas asks: with an ID on every node. */
export function withIds(conditions: readonly Condition[]): Condition["node"] {
  const children = conditions.map(({ node }, index) => ({ ...node, id: `condition${index}` }));
  return { type: "and", id: "result", children };
}

/** Both sides count the rule and each of its conditions. */
async function countEveryNode(
  setting: Setting,
  timings: Timings,
  conditions: readonly Condition[],
): Promise<void> {
  const { nodes } = await timed(timings.corral, () => setting.corral.estimate(withIds(conditions)));
  await race(
    setting,
    timings,
    (dialect) => {
      const countIf = dialect === "DuckDB" ? "count_if" : "countIf";
      const counts = [combine("and", conditions), ...conditions].map(
        (each, index) => `${countIf}(${each.where(dialect)}) AS count${index}`,
      );
      return `SELECT ${counts.join(", ")} FROM users`;
    },
    equals([[nodes.result, ...conditions.map((_, index) => nodes[`condition${index}`])]]),
  );
}

export function estimateCanvas(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("canvas");
  return rounds(ROUNDS, async (timings) => {
    await setting.corral.forgetResults();
    let conditions: Condition[] = [];
    dealer.fresh(() => {
      conditions = dealer.typicalConditions();
      return combine("and", conditions);
    });
    return countEveryNode(setting, timings, conditions);
  });
}

export async function estimateEdit(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("edit");
  const alternatives = TYPICAL_SHAPE.map(([tag, values]) =>
    Array.from({ length: Math.min(4, CHOICES[tag].values) }, () =>
      dealer.fresh(() => dealer.condition(tag, values)),
    ),
  );
  for (const condition of alternatives.flat()) await setting.corral.estimate(withIds([condition]));

  let conditions = alternatives.map((own) => dealer.pick(own));
  return rounds(ROUNDS, (timings) => {
    const before = conditions;
    dealer.fresh(() => {
      const position = dealer.pick([...alternatives.keys()]);
      conditions = before.with(position, dealer.pick(alternatives[position] ?? []));
      return combine("and", conditions);
    });
    return countEveryNode(setting, timings, conditions);
  });
}

/** Call it as soon as Corral has started: the first count, and the time until its tags are in memory. */
export async function afterRestart({
  corral,
  baselines,
}: Setting): Promise<Record<string, Timings>> {
  const rule = new RuleDealer("restart").typical();
  const start = performance.now();
  const { count } = await corral.estimate(rule.node);
  const countedMs = performance.now() - start;
  await corral.untilWarm();
  const warmMs = performance.now() - start;
  const statement = `SELECT count() FROM users WHERE ${rule.where("ClickHouse")}`;
  equals([[count]])(await baselines.numbers("ClickHouse", statement));
  return {
    "restart-first-count": { corral: [countedMs], baselines: {} },
    "restart-until-warm": { corral: [warmMs], baselines: {} },
  };
}

const AUDIENCES = 1000;

/** Each rule unites 1,000 saved audiences and narrows them by a condition of its own. */
export async function estimateAudiences(setting: Setting): Promise<Timings> {
  const { corral, baselines } = setting;
  const dealer = new RuleDealer("audiences");
  const references: RuleNode[] = [];
  const combinations: string[] = [];
  for (let saved = 0; saved < AUDIENCES; saved++) {
    const [ages, cities] = [dealer.values("age", 2), dealer.values("city", 2)];
    const interest = 1 + Math.floor(dealer.random() * CHOICES.interests.values);
    const conditions = [anyOf("age", ages), anyOf("city", cities), anyOf("interests", [interest])];
    const audience = await corral.saveAudience(combine("and", conditions).node);
    references.push({ type: "audience", audience });
    combinations.push(
      ...ages.flatMap((age) => cities.map((city) => `(${age}, ${city}, ${interest})`)),
    );
  }

  // The wide table would take minutes over the rules as they are written, so it only checks the answer.
  const inAny = `arrayExists(interest -> (age, city, interest) IN (${combinations.join(", ")}), interests)`;
  const timings = noTimings();
  for (let round = 0; round < 5; round++) {
    const own = dealer.fresh(() => dealer.condition("level", 3));
    const root: RuleNode = {
      type: "and",
      children: [{ type: "or", children: references }, own.node],
    };
    const { count } = await timed(timings.corral, () => corral.estimate(root));
    const statement = `SELECT count() FROM users WHERE ${own.where("ClickHouse")} AND ${inAny}`;
    equals([[count]])(await baselines.numbers("ClickHouse", statement));
  }
  for (const node of references) {
    if (node.type === "audience") await corral.delete(`/audiences/${node.audience}`);
  }
  return timings;
}
