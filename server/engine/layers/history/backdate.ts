import { changeCatalog } from "#kernel/catalog/change";
import { editHistory } from "#kernel/catalog/days";
import type { Stores } from "#kernel/stores";

/** Makes all that has happened to the tag so far `days` older, for the sample and the benchmark, which cannot wait. */
export async function backdateHistory(stores: Stores, key: string, days: number): Promise<void> {
  const tagId = (await stores.catalog.read()).requireTag(key).id;
  const earlier = { decrement: days };
  await changeCatalog(stores, async (transaction) => {
    await transaction.tagDay.updateMany({ where: { tagId }, data: { day: earlier } });
    await editHistory(transaction, tagId, { since: earlier, openedOn: earlier });
  });
}
