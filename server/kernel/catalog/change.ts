import type { Database, Transaction } from "#platform/db/types";
import { today } from "#shared/values";
import type { WriteContext } from "../jobs/context";
import type { CatalogReader } from "./cache";
import { openDay } from "./days";

type Change<Result> = (transaction: Transaction) => Promise<Result>;

interface Raised {
  readonly timeZone: string;
  /** Null unless some tag has a history. */
  readonly openedOn: number | null;
}

/** Raising the revision locks the workspace's row, so changes happen one at a time. */
function raisingRevision<Result>(change: Change<Result>): Change<Result> {
  return async (transaction) => {
    const [{ timeZone, openedOn }] = await transaction.$queryRaw<[Raised]>`
      UPDATE "Workspace" SET revision = revision + 1
      RETURNING "timeZone", (SELECT min("openedOn") FROM "TagHistory") AS "openedOn"`;
    const day = today(new Date(), timeZone);
    if (openedOn !== null && openedOn < day) await openDay(transaction, day);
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
