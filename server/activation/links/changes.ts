import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { keepAllocation } from "#kernel/allocations/draft";
import { unattended } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import type { ChangeSet, Holding } from "#platform/db/generated/client";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { type Format, formatSchema } from "#shared/packages";
import type { StoredFile } from "../packages/files/store";
import { linesIn, writeFiles } from "../packages/files/write";
import { layoutOf } from "../packages/format";
import { storedLines } from "../packages/lines";
import type { Served } from "../packages/trim/current";
import { addOverlapping, findDifference, NO_LINES } from "./difference";
import { CURRENT, lockLink, settle } from "./holdings";

/** The add and remove files that bring a consumer to the lines of `linesId`, or to nothing if that is null. */
export async function writeChanges(
  run: Run,
  format: Format,
  linesId: number | null,
  holdings: readonly Holding[],
): Promise<{ linesId: number } & Record<"add" | "remove", StoredFile[]>> {
  const bench = await openWorkbench(run, "lines");
  const wanted = linesId === null ? NO_LINES : storedLines(linesId);
  const changes = await findDifference(bench, wanted, holdings);
  if (format.moreIds.length > 0) await addOverlapping(bench, changes, wanted, format, false);
  const write = (stem: string, isAdded: number): Promise<StoredFile[]> =>
    writeFiles(run, {
      layout: layoutOf(format),
      stem,
      lines: sql`(SELECT line FROM ${changes} WHERE isAdded = ${isAdded})`,
    });
  return {
    linesId: bench.allocation,
    add: await write("add", 1),
    remove: await write("remove", 0),
  };
}

function findOrWrite(stores: Stores, linkId: string, target: Served): Promise<ChangeSet> {
  // Not tied to the request: a consumer that gives up waiting finds the files there when it asks again.
  return withRun(unattended(stores), async (run) => {
    const { revision, holdings } = await stores.db.packageLink.findUniqueOrThrow({
      where: { id: linkId },
      include: { holdings: { where: CURRENT } },
    });
    const where = { linkId, packageId: target.id, targetId: target.edition ?? 0, revision };
    const known = await stores.db.changeSet.findFirst({ where, orderBy: { linesId: "asc" } });
    if (known) return known;
    if (target.linesId === null) throw new CorralError("link.rebuilding");

    const [held, another] = holdings;
    const since = held?.certain && !another ? held.linesId : null;
    const written = await writeChanges(
      run,
      formatSchema.parse(target.format),
      target.linesId,
      holdings,
    );
    return stores.db.$transaction(async (transaction) => {
      const link = await lockLink(transaction, linkId);
      if (link.revision !== revision) throw new Overtaken();
      const { count } = await transaction.package.updateMany({
        where: { id: target.id, edition: target.builtEdition },
        data: { edition: target.builtEdition },
      });
      if (count === 0) throw new CorralError("link.rebuilding");
      // With nothing to add or remove, the consumer has the package already.
      const isUpToDate = linesIn([...written.add, ...written.remove]) === 0;
      if (isUpToDate) await settle(transaction, link, target.linesId);
      await keepAllocation(transaction, written.linesId, 0);
      await run.files.keep(transaction);
      return transaction.changeSet.create({
        data: {
          ...where,
          ...written,
          since,
          optOutState: target.optOutState,
          revision: revision + Number(isUpToDate),
        },
      });
    });
  });
}

const underWay = new Map<string, Promise<ChangeSet>>();

/** The add and remove files that bring the link's consumer to the package. They are written when first asked for. */
export function findChanges(stores: Stores, linkId: string, target: Served): Promise<ChangeSet> {
  const key = `${linkId} ${target.edition}`;
  const finding =
    underWay.get(key) ?? findOrWrite(stores, linkId, target).finally(() => underWay.delete(key));
  underWay.set(key, finding);
  return finding;
}
