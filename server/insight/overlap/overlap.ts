import { scheduler } from "node:timers/promises";
import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import { readMembers } from "#engine/rules/read-members";
import type { Actor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { saveAudience } from "#library/audiences/save";
import type { Bitmap } from "#platform/warehouse/bitmap-states";
import type { SavedAudience } from "#shared/audiences";
import { CorralError } from "#shared/errors";
import type { Overlap, OverlapQuery, RegionSaving } from "#shared/overlap";
import type { RuleNode } from "#shared/rule";

const CODES_PER_STATEMENT = 2 ** 22;

/**
 * Adds each user to the count of their region, whose number has a bit for each audience that they are in.
 * That is one step a member, where ten audiences would take a thousand intersections.
 */
async function tallyRegions(
  counts: number[],
  bitmaps: readonly (Bitmap | undefined)[],
  { from, to }: { from: number; to: number },
): Promise<void> {
  const regions = new Uint16Array(to - from);
  for (const [position, bitmap] of bitmaps.entries()) {
    for (const code of bitmap?.toUint32Array() ?? [])
      (regions[code - from] as number) |= 1 << position;
    await scheduler.yield();
  }
  for (const region of regions) if (region > 0) (counts[region] as number)++;
}

export async function measureOverlap(
  stores: Stores,
  query: OverlapQuery,
  signal?: AbortSignal,
): Promise<Overlap> {
  const { warehouse } = stores;
  const catalog = await stores.catalog.read();
  const { everyone, codeEnd } = catalog.workspace;
  const chosen = query.audiences.map((name) => catalog.requireAudience(name));
  const twice = chosen.find((audience, position) => chosen.indexOf(audience) < position);
  if (twice) throw new CorralError("overlap.twice", { audience: twice.name });

  const roots = chosen.map(({ rule }) => rule.root);
  const { sets, toSet, warnings } = await planRules(stores, catalog, roots, whileWaiting(signal));
  const members = roots.map(toSet);
  const wanted = [...new Set([sets.everyone, ...members])];
  const counts = Array.from({ length: 2 ** chosen.length }, () => 0);
  const step = Math.max(CODES_PER_STATEMENT, warehouse.buckets.size);
  let found = 0;
  for (let from = 0; from < codeEnd; from += step) {
    const bitmaps = await readMembers(warehouse, wanted, { from, to: from + step }, signal);
    found += bitmaps.get(sets.everyone.key)?.size ?? 0;
    const own = members.map(({ key }) => bitmaps.get(key));
    await tallyRegions(counts, own, { from, to: Math.min(codeEnd, from + step) });
    for (const bitmap of bitmaps.values()) bitmap.clear();
  }
  if (found !== everyone.users) {
    throw new CorralError("warehouse.incomplete", { found, expected: everyone.users });
  }

  const positions = [...chosen.keys()];
  const regions = counts.flatMap((count, region) =>
    count > 0 ? { audiences: positions.filter((bit) => (region >> bit) & 1), count } : [],
  );
  const inAllOf = (...own: number[]): number =>
    regions
      .filter(({ audiences }) => own.every((position) => audiences.includes(position)))
      .reduce((total, { count }) => total + count, 0);
  return {
    audiences: chosen.map(({ id, name }, position) => ({ id, name, count: inAllOf(position) })),
    everyone: everyone.users,
    union: inAllOf(),
    regions: regions.sort((left, right) => right.count - left.count),
    matrix: positions.map((row) => positions.map((column) => inAllOf(row, column))),
    warnings,
  };
}

/** The new audience is a rule on the others, so it follows them. */
export function saveRegion(
  stores: Stores,
  actor: Actor,
  { name, inside, outside }: RegionSaving,
): Promise<SavedAudience> {
  if (inside.length + outside.length === 0) throw new CorralError("overlap.noRegion");
  const combine = (type: "and" | "or", audiences: readonly string[]): RuleNode => {
    const children = audiences.map((audience): RuleNode => ({ type: "audience", audience }));
    return children.length > 1 ? { type, children } : (children[0] ?? { type: "all" });
  };
  const include = combine("and", inside);
  const root: RuleNode =
    outside.length > 0 ? { type: "except", include, exclude: combine("or", outside) } : include;
  return saveAudience(stores, actor, { name, expectedVersion: 0, rule: { version: 1, root } });
}
