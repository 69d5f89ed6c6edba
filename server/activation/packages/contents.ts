import type { Run } from "#engine/layers/run";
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
export async function contentsOf(
  run: Run,
  { format, output }: PackageWithSources,
  snapshot: StoredSet,
  behind: HoldoutsBehind,
): Promise<Contents> {
  const reading = (output?.delivery.arms ?? []).map(async ({ audienceId, holdout, audience }) => ({
    audienceId,
    holdout,
    assigned: await run.kept(audience.members && storedSetOf(audience.members)),
  }));
  const arms = await Promise.all(reading);
  return {
    format: formatSchema.parse(format),
    ...armSets(run.sets, await run.kept(snapshot), arms, output?.arms ?? []),
    behind,
  };
}
