import type { Database, Transaction } from "#platform/db/types";
import type { WriteContext } from "../jobs/context";
import type { CatalogReader } from "./cache";

type Change<Result> = (transaction: Transaction) => Promise<Result>;

/** Raising the revision locks the workspace's row, so changes happen one at a time. */
function raisingRevision<Result>(change: Change<Result>): Change<Result> {
  return async (transaction) => {
    await transaction.workspace.updateMany({ data: { revision: { increment: 1 } } });
    return change(transaction);
  };
}

/** The transaction for every write to what the catalog holds. */
export function changeCatalog<Result>(
  stores: { db: Database; catalog: CatalogReader },
  change: Change<Result>,
): Promise<Result> {
  return stores.db.$transaction(raisingRevision(change)).finally(() => stores.catalog.invalidate());
}

/** As `changeCatalog`, through the context's `finish`, so that the change and a job's success commit together. */
export function finishByChangingCatalog<Result>(
  context: WriteContext,
  change: Change<Result>,
): Promise<Result> {
  return context.finish(raisingRevision(change)).finally(() => context.stores.catalog.invalidate());
}
