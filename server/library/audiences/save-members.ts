import { countOnShards } from "#engine/counts/count";
import { storeSet } from "#engine/counts/evaluate";
import { SetBuilder, type SetNode } from "#engine/rules/sets";
import { readKept } from "#engine/searches/kept";
import { keepAllocation, withAllocation } from "#kernel/allocations/draft";
import type { CatalogAudience, StoredSet } from "#kernel/catalog/catalog";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import type { JobContext } from "#kernel/jobs/context";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Origin } from "#shared/audiences";
import { isCorralError } from "#shared/errors";
import {
  findTarget,
  type NewVersion,
  type Target,
  type WrittenVersion,
  writeVersion,
} from "./write-version";

type Keeper = (set: StoredSet | undefined) => Promise<SetNode>;

export interface MembersDraft<Extra> extends Target, Pick<NewVersion, "tagIds" | "holdoutIds"> {
  origin: Origin;
  /** The members, which must be users or their parts. It is asked again if somebody saves the audience meanwhile. */
  choose(
    sets: SetBuilder,
    existing: CatalogAudience | undefined,
    kept: Keeper,
  ): SetNode | Promise<SetNode>;
  /** Further fields for the job's result. */
  extra: Extra;
}

async function trySaving<Extra extends object>(
  context: JobContext,
  draft: MembersDraft<Extra>,
): Promise<WrittenVersion & { count: number } & Extra> {
  const { stores, actor, signal } = context;
  const { origin, choose, extra, ...target } = draft;
  const catalog = await stores.catalog.read();
  const { existing } = findTarget(catalog, target);
  const { everyone, codeEnd } = catalog.workspace;
  const sets = new SetBuilder(everyone);
  const kept: Keeper = (stored) => readKept({ stores, catalog, sets, options: { signal } }, stored);
  const set = await choose(sets, existing, kept);
  try {
    return await withAllocation(stores, "members", async (allocation) => {
      const members = await storeSet(stores.warehouse, set, allocation, codeEnd, { signal });
      const [count = members.users] = everyone.merged
        ? await countOnShards(stores, catalog, sets.everyone, [await kept(members)], signal)
        : [];
      return finishByChangingCatalog(context, async (transaction) => {
        await keepAllocation(transaction, allocation, members.users);
        const written = await writeVersion(transaction, actor, {
          ...target,
          expectedVersion: target.expectedVersion ?? existing?.version ?? 0,
          content: { members, origin },
          count,
          countedOn: catalog,
        });
        return { ...written, count, ...extra };
      });
    });
  } catch (error) {
    // Someone else saved it meanwhile. Unless the caller named a version, the members are worked out on top of theirs.
    const isConflict =
      isCorralError(error) && ["audience.conflict", "audience.nameTaken"].includes(error.code);
    throw isConflict && target.expectedVersion === undefined ? new Overtaken() : error;
  }
}

/** Ends a job by saving a set of users as an audience's stored members, however the set was found. */
export function finishBySavingMembers<Extra extends object>(
  context: JobContext,
  draft: MembersDraft<Extra>,
): Promise<WrittenVersion & { count: number } & Extra> {
  return retryIfOvertaken(context.stores, () => trySaving(context, draft));
}
