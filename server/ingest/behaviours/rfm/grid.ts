// Each figure is the count of the very rule that it opens as.

import type { Stores } from "#kernel/stores";
import { countNodes } from "#library/tags/computed";
import { CorralError } from "#shared/errors";
import { RFM_SCORES, RFM_TIERS, type RfmGrid, type RfmQuery, withScores } from "#shared/rfm";
import type { RuleContent, RuleNode } from "#shared/rule";
import { RFM_SOURCE } from "#shared/tags";

function allOf(children: RuleNode[]): RuleNode {
  const [only] = children;
  return only && children.length === 1 ? only : { type: "and", children };
}

function usualTier(recency: number, frequency: number): string | undefined {
  return RFM_TIERS.find(
    (tier) => tier.recency.includes(recency) && tier.frequency.includes(frequency),
  )?.value;
}

export async function readGrid(
  stores: Stores,
  { key: given, leastMonetary }: RfmQuery,
  signal?: AbortSignal,
): Promise<RfmGrid> {
  const catalog = await stores.catalog.read();
  const { key, source, definition } = catalog.requireTag(given);
  if (source.type !== RFM_SOURCE || !definition)
    throw new CorralError("rfm.notFound", { tag: key });
  const count = async (nodes: RuleNode[]): Promise<number[]> =>
    (await countNodes(stores, catalog, nodes, { signal })).map(([own = 0]) => own);
  const ruleOf = (root: RuleNode): RuleContent => ({ version: 1, root });

  const spenders = leastMonetary > 1 ? [withScores(key, "monetary", [leastMonetary, 5])] : [];
  const values = definition.values.map(({ value }) => value);
  const isInTier = (value: string): RuleNode => ({ type: "tag", tag: key, in: [value] });
  const tiers = values.map((value) => ({ value, root: allOf([isInTier(value), ...spenders]) }));
  const cells = RFM_SCORES.flatMap((recency) =>
    RFM_SCORES.map((frequency) => {
      const scores = [
        withScores(key, "recency", [recency]),
        withScores(key, "frequency", [frequency]),
      ];
      return { recency, frequency, root: allOf([...scores, ...spenders]) };
    }),
  );
  const tierCounts = await count(tiers.map(({ root }) => root));
  const cellCounts = await count(cells.map(({ root }) => root));
  // The tiers' rules can be changed like any derived tag's, so the users say which tier a cell is in.
  const shares = await count(
    cells.flatMap(({ root }) => values.map((value) => allOf([root, isInTier(value)]))),
  );

  return {
    tiers: tiers.map(({ value, root }, place) => ({
      value,
      count: tierCounts[place] ?? 0,
      rule: ruleOf(root),
    })),
    cells: cells.map(({ recency, frequency, root }, place) => {
      const users = cellCounts[place] ?? 0;
      const tier = values.find((value, turn) =>
        users > 0
          ? shares[place * values.length + turn] === users
          : value === usualTier(recency, frequency),
      );
      return { recency, frequency, tier: tier ?? null, count: users, rule: ruleOf(root) };
    }),
  };
}
