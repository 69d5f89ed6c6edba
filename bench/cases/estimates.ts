import type { RuleNode } from "../../server/shared/rule";
import { CHOICES } from "../data-set";
import { equals, noTimings, race, rounds, type Setting, type Timings, timed } from "../measure";
import { anyOf, type Condition, combine, RuleDealer } from "../rules";

const ROUNDS = 20;

function coldEstimates(setting: Setting, deal: () => Condition, count = ROUNDS): Promise<Timings> {
  return rounds(count, async (timings) => {
    const rule = deal();
    await setting.corral.emptyCache();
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

/** With an ID, as from the canvas, the bitmaps are fetched into the cache. The baselines count the same. */
export function estimateCanvas(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("canvas");
  return coldEstimates(
    setting,
    () => {
      const { node, where } = dealer.typical();
      return { node: { ...node, id: "result" }, where };
    },
    ROUNDS / 2,
  );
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

export async function estimateEdit(setting: Setting): Promise<Timings> {
  const { corral } = setting;
  const dealer = new RuleDealer("edit");
  const shape = [
    ["gender", 1],
    ["age", 3],
    ["city", 4],
    ["interests", 2],
  ] as const;
  const alternatives = shape.map(([tag, values]) =>
    Array.from({ length: Math.min(4, CHOICES[tag].values) }, () =>
      dealer.fresh(() => dealer.condition(tag, values)),
    ),
  );
  await corral.emptyCache();
  for (const condition of alternatives.flat()) await corral.estimate(withIds([condition]));

  const pick = <Item>(items: readonly Item[]): Item =>
    items[Math.floor(dealer.random() * items.length)] as Item;
  let conditions = alternatives.map(pick);
  return rounds(ROUNDS, async (timings) => {
    const before = conditions;
    const rule = dealer.fresh(() => {
      const position = pick([...shape.keys()]);
      conditions = before.with(position, pick(alternatives[position] ?? []));
      return combine("and", conditions);
    });
    const { nodes } = await timed(timings.corral, () => corral.estimate(withIds(conditions)));
    await race(
      setting,
      timings,
      (dialect) => {
        const countIf = dialect === "DuckDB" ? "count_if" : "countIf";
        const counts = [rule, ...conditions].map(
          (each, index) => `${countIf}(${each.where(dialect)}) AS count${index}`,
        );
        return `SELECT ${counts.join(", ")} FROM users`;
      },
      equals([[nodes.result, ...conditions.map((_, index) => nodes[`condition${index}`])]]),
    );
  });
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
    await corral.emptyCache();
    const { count } = await timed(timings.corral, () => corral.estimate(root));
    const statement = `SELECT count() FROM users WHERE ${own.where("ClickHouse")} AND ${inAny}`;
    equals([[count]])(await baselines.numbers("ClickHouse", statement));
  }
  for (const node of references) {
    if (node.type === "audience") await corral.delete(`/audiences/${node.audience}`);
  }
  return timings;
}
