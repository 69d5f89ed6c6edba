import { isDeepStrictEqual } from "node:util";
import type { Destination as DestinationRow, Sync } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { placeOf } from "./settings";

/** The destination's syncs, and those of any other that leads to the same place. */
export async function listSyncsAt(db: Transaction, destination: DestinationRow): Promise<Sync[]> {
  const syncs = await db.sync.findMany({
    where: { destination: { type: destination.type } },
    include: { destination: true },
  });
  const place = placeOf(destination);
  return syncs.filter((sync) => isDeepStrictEqual(placeOf(sync.destination), place));
}
