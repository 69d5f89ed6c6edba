// Random values of tags, and random rules on them.
import { hash } from "node:crypto";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import type { Stores } from "#kernel/stores";
import { CALENDAR_UNITS } from "#shared/relative-days";
import type { Bound, RuleNode } from "#shared/rule";
import { dayOf, type Population, type Value } from "../population";
import { sample } from "../random";
import { importCsv } from "../stores";

const skewed = (size: number) =>
  fc.tuple(fc.nat(size - 1), fc.nat(size - 1)).map((pair) => Math.min(...pair));

/** More values than get a bitmap each, negatives, decimals and one value that half the users have. */
const VALUES: Record<string, fc.Arbitrary<Value>> = {
  colour: fc.constantFrom("Red", "green", "蓝色", 'it\'s, "blue"'),
  shop: skewed(150).map((rank) => `shop ${rank}`),
  likes: skewed(110).map((rank) => `topic ${rank}`),
  score: fc.oneof(
    fc.constant(0),
    fc.integer({ min: -520, max: 520 }).map((quarters) => quarters / 4),
  ),
  level: fc.integer({ min: 1, max: 5 }),
  seen: fc.nat(200).map(dayOf),
  vip: fc.boolean(),
};
const TAGS = Object.keys(VALUES);

/** Imports random values of `tags` for `ids`, and makes the same change to the population. */
export async function importRandomUsers(
  stores: Stores,
  population: Population,
  {
    ids,
    stream,
    tags = TAGS,
    replace = false,
  }: { ids: string[]; stream: number; tags?: string[]; replace?: boolean },
) {
  const cellOf = (tag: string) =>
    fc.oneof(
      { weight: 1, arbitrary: fc.constant([]) },
      {
        weight: 6,
        arbitrary: fc.array(VALUES[tag], { minLength: 1, maxLength: tag === "likes" ? 4 : 1 }),
      },
    );
  const rows = sample(fc.tuple(...tags.map(cellOf)), ids.length, stream);
  // No two users are worth the same, so that the interpreter can rank them.
  if (tags.includes("score")) {
    for (const [index, row] of rows.entries()) {
      const worth = hash("md5", `${stream} ${ids[index]}`, "buffer").readIntLE(0, 6);
      row.push(row[tags.indexOf("score")].length > 0 ? [worth / 4] : []);
    }
    tags = [...tags, "worth"];
  }
  if (replace) for (const traits of population.values()) for (const tag of tags) traits[tag] = [];
  for (const [index, id] of ids.entries()) {
    population.set(id, {
      ...population.get(id),
      ...Object.fromEntries(tags.map((tag, column) => [tag, rows[index][column]])),
    });
  }
  const csv = stringify([
    ["id", ...tags],
    ...ids.map((id, index) => [id, ...rows[index].map((cell) => cell.join("|"))]),
  ]);
  return importCsv(stores, csv, { multi: tags.filter((tag) => tag === "likes"), replace });
}

function rangeOn(tag: string, bound: fc.Arbitrary<Bound>) {
  return fc
    .dictionary(fc.constantFrom("gt", "gte", "lt", "lte"), bound, {
      minKeys: 1,
      maxKeys: 2,
      noNullPrototype: true,
    })
    .map((bounds): RuleNode => ({ type: "range", tag, ...bounds }));
}

function valuesOf(tag: string) {
  const respelled = VALUES[tag].map((value) => ` ${String(value).toUpperCase()} `);
  const value = fc.oneof(
    { weight: 8, arbitrary: VALUES[tag] },
    { weight: 2, arbitrary: respelled },
    fc.constant("nobody has this"),
  );
  return fc
    .array(value, { minLength: 1, maxLength: 12 })
    .map((values): RuleNode => ({ type: "tag", tag, in: values }));
}

const relativeDay = fc.oneof(
  fc.record({ daysAgo: fc.nat(220) }),
  fc.record({ daysAhead: fc.integer({ min: -220, max: 3 }) }),
  fc.record({
    startOf: fc.constantFrom(...CALENDAR_UNITS),
    offset: fc.integer({ min: -3, max: 1 }),
  }),
);

const onText = fc.constantFrom<RuleNode>(
  ...[
    { tag: "shop", contains: "P 1" },
    { tag: "shop", startsWith: "SHOP 2" },
    { tag: "likes", endsWith: "0" },
    { tag: "likes", contains: "c 1" },
    { tag: "colour", contains: "'s, \"" },
    { tag: "colour", startsWith: "蓝" },
    { tag: "colour", contains: "r_d" },
  ].map((test): RuleNode => ({ type: "text", ...test })),
);

const onAnniversary = fc
  .integer({ min: 150, max: 370 })
  .map((withinDays): RuleNode => ({ type: "anniversary", tag: "seen", withinDays }));

function comparing(child: fc.Arbitrary<RuleNode>): fc.Arbitrary<RuleNode> {
  const size = fc.constantFrom(
    { count: 1 },
    { count: 3 },
    { count: 150 },
    { percent: 10 },
    { percent: 62.5 },
  );
  const order = fc.constantFrom({}, { order: "asc" });
  const per = fc.constantFrom({}, { per: "colour" }, { per: "shop" });
  const tag = fc.constantFrom("shop", "shop", "likes", "score", "seen", "worth");
  const top = fc
    .tuple(child, size, order, per)
    .map(([of, ...rest]) => Object.assign({ type: "top", of, by: "worth" }, ...rest));
  return fc.oneof(
    top,
    fc
      .tuple(tag, fc.oneof(child, top))
      .map(([key, users]) => ({ type: "sharing", tag: key, with: users })),
  );
}

/** About half of the nodes get an `id`. Only some rules may have nodes that search, since their number is limited. */
export function randomRules(
  count: number,
  stream: number,
  audiences: string[] = [],
  onEvents?: fc.Arbitrary<RuleNode>,
  maySearch = count < 100,
): RuleNode[] {
  const onTags = fc.oneof(
    ...TAGS.map(valuesOf),
    rangeOn(
      "score",
      fc.integer({ min: -1200, max: 1200 }).map((eighths) => eighths / 8),
    ),
    rangeOn("score", fc.constantFrom(0, -0.25, 64, -128, 1e30)),
    rangeOn("level", fc.nat(6)),
    rangeOn("seen", fc.oneof(fc.nat(220).map(dayOf), relativeDay)),
    ...(maySearch ? [onText, onAnniversary] : []),
    fc.constantFrom<RuleNode>(
      { type: "all" },
      ...TAGS.map((tag): RuleNode => ({ type: "has", tag })),
    ),
    ...audiences.map((audience) => fc.constant<RuleNode>({ type: "audience", audience })),
  );
  // The tags' relative dates are in UTC, which the events' zone is not.
  const condition = onEvents
    ? fc.oneof(onEvents, onEvents, valuesOf("colour"), valuesOf("likes"))
    : onTags;
  const nodeOf = (depth: number): fc.Arbitrary<RuleNode> => {
    if (depth === 0) return condition;
    const child = nodeOf(depth - 1);
    const children = fc.array(child, { minLength: 1, maxLength: 3 });
    return fc.oneof(
      condition,
      ...(maySearch ? [comparing(child)] : []),
      children.map((nodes): RuleNode => ({ type: "and", children: nodes })),
      children.map((nodes): RuleNode => ({ type: "or", children: nodes })),
      fc
        .tuple(child, child)
        .map(([include, exclude]): RuleNode => ({ type: "except", include, exclude })),
      child.map((node): RuleNode => ({ type: "not", child: node })),
      fc
        .tuple(
          fc.array(fc.oneof(condition, condition, child), { minLength: 1, maxLength: 7 }),
          fc.nat(),
        )
        .map(
          ([nodes, pick]): RuleNode => ({
            type: "atLeast",
            count: 1 + (pick % nodes.length),
            children: nodes,
          }),
        ),
    );
  };
  const flips = sample(fc.boolean(), 1009, stream);
  let next = 0;
  return sample(nodeOf(onEvents ? 2 : 3), count, stream).map((root) =>
    JSON.parse(JSON.stringify(root), (_, value) =>
      value?.type && flips[next++ % flips.length] ? { ...value, id: `n${next}` } : value,
    ),
  );
}
