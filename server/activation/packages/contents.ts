import type { SetBuilder } from "#engine/rules/sets";
import { type StoredSet, storedSetOf } from "#kernel/catalog/catalog";
import type { Prisma } from "#platform/db/generated/client";
import { formatSchema } from "#shared/packages";
import { armSets, WITH_ARMS } from "../snapshots/arms";
import type { HoldoutsBehind } from "../snapshots/holdouts";
import type { Contents } from "./recipients";

export const WITH_SOURCES = {
  snapshot: { include: { allocation: true } },
  output: { include: { delivery: { include: WITH_ARMS } } },
} as const;

export type PackageWithSources = Prisma.PackageGetPayload<{ include: typeof WITH_SOURCES }>;

/** What the package takes from its snapshot. */
export function contentsOf(
  sets: SetBuilder,
  { format, output }: PackageWithSources,
  snapshot: StoredSet,
  behind: HoldoutsBehind,
): Contents {
  const arms = output?.delivery.arms.map(({ audienceId, holdout, audience }) => ({
    audienceId,
    holdout,
    assigned: audience.members ? sets.kept(storedSetOf(audience.members)) : sets.nobody,
  }));
  return {
    format: formatSchema.parse(format),
    ...armSets(sets, sets.kept(snapshot), arms ?? [], output?.arms ?? []),
    behind,
  };
}
