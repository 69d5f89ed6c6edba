import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { keepAllocation } from "#kernel/allocations/draft";
import { unattended } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import type { ChangeSet, Holding } from "#platform/db/generated/client";
import { among, sql, unionAll } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { formatSchema } from "#shared/packages";
import { linesIn, writeFiles } from "../packages/files/write";
import { layoutOf } from "../packages/format";
import { storedLines } from "../packages/lines";
import type { Served } from "../packages/trim/current";
import { GAP_OF_LINE } from "../packages/trim/listed-file";
import { CURRENT, lockLink, settle } from "./holdings";

/**
 * To add: what the consumer may lack. To remove: what it may have, and should not. Lines are compared
 * as they are written, since the consumer knows an ID only in the spelling that it was sent.
 */
async function writeChanges(
  run: Run,
  target: Served,
  linesId: number,
  holdings: readonly Holding[],
): Promise<{ linesId: number } & Record<"add" | "remove", Awaited<ReturnType<typeof writeFiles>>>> {
  const bench = await openWorkbench(run, "lines");
  const changes = await bench.createTable("changes", sql`line String, isAdded Bool`, "tuple()");
  const rows = unionAll([
    sql`SELECT line, toUInt32(0) AS holding FROM ${storedLines(linesId)}`,
    ...holdings.map(
      (held) => sql`SELECT line, ${held.linesId} AS holding FROM ${storedLines(held.linesId)}`,
    ),
  ]);
  const isInAll =
    holdings.length === 1 ? sql`max(holding) > 0` : sql`uniqExact(holding) > ${holdings.length}`;
  const gaps = holdings.flatMap((held) => held.gaps);
  const wasSent = gaps.length > 0 ? sql`${GAP_OF_LINE} NOT IN ${among("UInt32", gaps)}` : sql`1`;
  const surelyHas = holdings.some(({ certain }) => certain)
    ? sql`(${isInAll} AND ${wasSent})`
    : sql`0`;
  await bench.run(sql`
    INSERT INTO ${changes} SELECT line, min(holding) = 0 AS wanted FROM (${rows})
    GROUP BY line HAVING NOT (wanted AND ${surelyHas})`);

  const layout = layoutOf(formatSchema.parse(target.format));
  const write = (stem: string, isAdded: number): ReturnType<typeof writeFiles> =>
    writeFiles(run, {
      layout,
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
    const written = await writeChanges(run, target, target.linesId, holdings);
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
