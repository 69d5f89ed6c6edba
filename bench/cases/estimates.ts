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
  const audiences = Array.from({ length: AUDIENCES }, () =>
    dealer.fresh(() =>
      combine("and", [
        dealer.condition("age", 2),
        dealer.condition("city", 2),
        anyOf("interests", [1 + Math.floor(dealer.random() * CHOICES.interests.values)]),
      ]),
    ),
  );
  const references: Condition[] = [];
  for (const { node, where } of audiences) {
    references.push({
      node: { type: "audience", audience: await corral.saveAudience(node) },
      where,
    });
  }

  const timings = noTimings();
  const rules = Array.from({ length: 5 }, () =>
    combine("and", [combine("or", references), dealer.fresh(() => dealer.condition("level", 3))]),
  );
  for (const rule of rules) {
    await corral.emptyCache();
    const { count } = await timed(timings.corral, () => corral.estimate(rule.node));
    const statement = `SELECT count() FROM users WHERE ${rule.where("ClickHouse")}`;
    equals([[count]])(await baselines.numbers("ClickHouse", statement));
  }
  for (const { node } of references) {
    if (node.type === "audience") await corral.delete(`/audiences/${node.audience}`);
  }
  return timings;
}
