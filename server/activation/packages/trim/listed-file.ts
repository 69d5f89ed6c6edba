// A file's address outlasts the list that gave it, and someone may have opted out in between.
import pLimit from "p-limit";
import { withRun } from "#engine/layers/run";
import { GRACE_MS } from "#kernel/allocations/draft";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { databaseTimeIn } from "#platform/db/lease";
import { raw, sql } from "#platform/warehouse/sql";
import type { StoredFile } from "../files/store";
import { refreshConsentTags } from "./consent-tags";
import { honours, inspectPackage } from "./current";
import { cutFiles } from "./cut";

/** A hash of a line that was cut out, too short to identify anyone. At worst, another line with that hash is sent again. */
export const GAP_OF_LINE = raw("toUInt32(cityHash64(line) % 1048576)");

export interface Listing {
  readonly packageId: string;
  /** The opt-outs that the file is known to honour. */
  readonly optOutState: string | null;
  readonly hasColumns: boolean;
}

export interface CheckedFile {
  readonly file: StoredFile;
  /** A `GAP_OF_LINE` for each line that was taken out. None if the file is as it was listed. */
  readonly gaps: readonly number[];
}

const cutting = pLimit(2);

/** The file as it was listed or, if it holds someone who has opted out, a temporary copy without them. */
export async function checkListedFile(
  stores: Stores,
  { packageId, optOutState, hasColumns }: Listing,
  file: StoredFile,
): Promise<CheckedFile> {
  const unchanged = { file, gaps: [] };
  await refreshConsentTags(stores, packageId);
  return withRun(unattended(stores), async (run) => {
    const { contents, optOuts } = await inspectPackage(run, packageId);
    if (file.lines === 0 || honours(optOutState, optOuts)) return unchanged;
    return cutting(async () => {
      const cut = await cutFiles(run, contents, optOuts, [file], hasColumns);
      if (cut.dropped === 0) return unchanged;
      const [copy] = await cut.write();
      if (!copy) throw new Error("A file was cut to no file");
      const { gaps } = await stores.warehouse.home.row<{ gaps: number[] }>(
        sql`SELECT groupUniqArray(${GAP_OF_LINE}) AS gaps FROM (${cut.selectDropped})`,
      );
      await run.files.keepUntil(stores.db, await databaseTimeIn(stores.db, GRACE_MS));
      return { file: copy, gaps };
    });
  });
}
