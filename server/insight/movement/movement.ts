// Each flow is counted as the rule that it opens as, so the chart and the canvas cannot disagree.
import { whileWaiting } from "#engine/counts/options";
import { asOfDay, dayOfAsOf, tagAsOf } from "#engine/rules/conditions/as-of";
import type { CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { refuseGuardedTags } from "#library/personal/tags";
import { countNodes } from "#library/tags/computed";
import { CorralError } from "#shared/errors";
import type { Movement, MovementQuery } from "#shared/movement";
import { notice } from "#shared/notices";
import type { RuleNode } from "#shared/rule";
import { isoDay, today } from "#shared/values";
import { listMovementRows } from "./rows";

export async function measureMovement(
  stores: Stores,
  { from, to, ...query }: MovementQuery,
  signal?: AbortSignal,
): Promise<Movement> {
  const catalog = await stores.catalog.read();
  const tag = catalog.requirePlainTag(query.tag);
  await refuseGuardedTags(stores, catalog, [tag]);
  const day = today(new Date(), catalog.workspace.timeZone);
  const states: CatalogTag[] = [from, to].map((asOf) =>
    asOf ? tagAsOf(catalog, tag, asOf, day) : tag,
  );
  const days = { from: isoDay(dayOfAsOf(from, day)), to: isoDay(to ? dayOfAsOf(to, day) : day) };
  if (days.from >= days.to) throw new CorralError("history.badPeriod", days);
  const audience = query.audience === undefined ? [] : [catalog.requireAudience(query.audience)];
  const within = audience.map(({ id }): RuleNode => ({ type: "audience", audience: id }));

  const rows = await listMovementRows(stores, tag, states, whileWaiting(signal));
  const sources = rows.map(({ node }) => asOfDay(node, from));
  const targets = rows.map(({ node }) => (to ? asOfDay(node, to) : node));
  // Those who had no value on either day did not move, and would dwarf those who did.
  const blank = rows.findIndex(({ value, isOther }) => value === null && !isOther);
  const pairs = sources.flatMap((source, start) =>
    targets.flatMap((target, end) => {
      const root: RuleNode = { type: "and", children: [...within, source, target] };
      return start === blank && end === blank ? [] : { start, end, root };
    }),
  );
  const roots = pairs.map(({ root }) => root);
  const counts = await countNodes(stores, catalog, roots, { signal });
  const found = pairs.flatMap((pair, index) => {
    const [users = 0] = counts[index] ?? [];
    return users > 0 ? { ...pair, users } : [];
  });

  const used = [...rows.entries()].filter(([place]) =>
    found.some(({ start, end }) => start === place || end === place),
  );
  const positionOf = (place: number): number => used.findIndex(([own]) => own === place);
  return {
    ...days,
    values: used.map(([, { node, ...value }]) => value),
    flows: found.map(({ start, end, users, root }) => ({
      from: positionOf(start),
      to: positionOf(end),
      users,
      rule: { version: 1, root },
    })),
    warnings: tag.multiple ? [notice("history.severalValues", { tag: tag.key })] : [],
  };
}
