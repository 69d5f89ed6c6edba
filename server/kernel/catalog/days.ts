// Writes the records of tags' pasts. All of it belongs in a transaction that changes the catalog.
import type { Prisma } from "#platform/db/generated/client";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { shapeOf } from "./history";

/** Has the next catalog read the tag's past again. */
export async function editHistory(
  transaction: Transaction,
  tagId: number,
  data: Prisma.TagHistoryUpdateManyMutationInput = {},
): Promise<void> {
  const { revision } = await transaction.workspace.findFirstOrThrow({ select: { revision: true } });
  await transaction.tagHistory.updateMany({ where: { tagId }, data: { ...data, revision } });
}

/** Leaves the days' layers to the collector, which gives their readers time from now on. */
export async function dropDays(
  transaction: Transaction,
  where: Prisma.TagDayWhereInput,
): Promise<void> {
  await transaction.tagLayer.updateMany({
    where: { retiredAt: { not: null }, days: { some: { day: where } } },
    data: { retiredAt: await databaseNow(transaction) },
  });
  await transaction.tagDay.deleteMany({ where });
}

export async function dropHistory(transaction: Transaction, tagId: number): Promise<void> {
  await dropDays(transaction, { tagId });
  await transaction.tagHistory.deleteMany({ where: { tagId } });
}

function allocationsOf(layers: readonly { allocationId: number }[]): string {
  return layers
    .map(({ allocationId }) => allocationId)
    .sort()
    .join();
}

/**
 * Holds on to the layers that each tag with a history has, before the day's first change. Layers never change, so
 * they are yesterday's closing values, whoever writes the tag next and however they do it.
 */
export async function openDay(transaction: Transaction, day: number): Promise<void> {
  const select = { allocationId: true };
  const histories = await transaction.tagHistory.findMany({
    where: { openedOn: { lt: day } },
    include: {
      tag: { include: { layers: { where: { retiredAt: null }, select } } },
      days: { where: { isWhole: true }, orderBy: { day: "asc" }, include: { layers: { select } } },
    },
  });
  for (const { tagId, tag, days } of histories) {
    const shape = shapeOf(tag);
    const last = days.at(-1);
    if (last?.shape === shape && allocationsOf(last.layers) === allocationsOf(tag.layers)) {
      // Nothing has changed since that day began, so it serves for this one.
      await transaction.tagDay.update({ where: { id: last.id }, data: { day } });
    } else {
      const data = tag.layers.map(({ allocationId }) => ({ tagId, allocationId }));
      await transaction.tagDay.create({
        data: { tagId, day, isWhole: true, shape, layers: { createMany: { data } } },
      });
    }
    await editHistory(transaction, tagId, { openedOn: day });
  }
}
