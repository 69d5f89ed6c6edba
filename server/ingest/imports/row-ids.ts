// With row numbers as IDs, row 1 of any file is the user “1”. A second such file would be joined to strangers, so
// it is refused.

import { shareCodes } from "#engine/layers/held";
import type { Workbench } from "#engine/layers/workbench";
import { isMember } from "#engine/rules/membership";
import { join, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { UserImport } from "#shared/imports";
import { findCodes } from "./codes";
import { cellColumn, type Staged } from "./staged";

export interface Numbering {
  /** Kept with the file's tags, so that the same rows are known when they come again. */
  readonly digest: string;
  /** Whether none of the numbers may be a user yet. */
  readonly mustBeNew: boolean;
}

export function refuseTakenNumbers(users: number): void {
  if (users > 0) throw new CorralError("import.rowIdsTaken", { users });
}

export async function checkNumbering(
  bench: Workbench,
  { plan, rows }: Staged,
  { rowIds, sameRows }: UserImport,
): Promise<Numbering | undefined> {
  if (!rowIds) return undefined;
  const { warehouse } = bench.stores;
  const staged = sql`(SELECT * FROM ${bench.table("staged")} WHERE row <= ${rows})`;
  const cells = plan.names.map((_, index) => cellColumn(index));
  const { digest } = await bench.row<{ digest: string }>(
    sql`SELECT hex(groupBitXor(sipHash64(row, ${join(cells)}))) AS digest FROM ${staged}`,
  );
  const isSameFile = plan.tags.some(({ existing }) => existing?.source.digest === digest);
  if (sameRows || isSameFile) return { digest, mustBeNew: false };

  // The dictionary also has IDs that were never published, so a code alone does not make a user.
  const coded = await findCodes(bench, "numbered", staged);
  const codes = await shareCodes(bench, "numbered_codes", sql`SELECT code FROM ${coded}`);
  const { sets } = bench;
  const taken = sql`${codes} WHERE ${isMember(sets.named, warehouse.buckets)}`;
  refuseTakenNumbers(await warehouse.countOnEveryShard(taken, bench.options));
  return { digest, mustBeNew: true };
}
