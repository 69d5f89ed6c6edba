import type { Readable } from "node:stream";
import { z } from "zod";
import type { Workbench } from "#engine/layers/workbench";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { storeUpload, uploadKey } from "#kernel/uploads/uploads";
import { findVersion } from "#library/audiences/versions";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";

/** The record of the unmatched entries. It is stored in the list's origin, and never shown. */
const keptSchema = z.object({
  unmatchedFile: z.object({ uploadId: z.string(), uploaderId: z.string() }),
});
export type KeptUnmatched = z.infer<typeof keptSchema>;

/** Keeps the entries as an upload, so that they expire along with the file that they came from. */
export async function keepUnmatched(
  { stores, options }: Workbench,
  actor: Actor,
  unmatched: Sql,
): Promise<KeptUnmatched> {
  async function* withHeader(rows: Readable): AsyncIterable<Uint8Array> {
    // Without the mark, Excel reads UTF-8 as the local code page.
    yield Buffer.from("\uFEFFrow,entry\n");
    yield* rows;
  }
  // A spreadsheet would run a cell that starts with = or @, but a phone number is only a number.
  const isFormula = sql`match(entry, '^[-=+@]') AND NOT match(entry, '^[-+][-0-9 ().]+$')`;
  const upload = await stores.warehouse.home.read(
    sql`SELECT line, if(${isFormula}, concat(${"'"}, entry), entry) FROM ${unmatched} ORDER BY line FORMAT CSV`,
    (rows) => storeUpload(stores, "unmatched.csv", withHeader(rows)),
    options,
  );
  return { unmatchedFile: { uploadId: upload.id, uploaderId: actor.accountId ?? actor.id } };
}

/** The entries may be raw identifiers, so for anyone but their uploader this is an export of those. */
export async function readUnmatched(
  stores: Stores,
  actor: Actor,
  audience: string,
  version: number,
): Promise<Readable> {
  const found = (await stores.catalog.read()).requireAudience(audience);
  const { origin } = await findVersion(stores, found, version);
  const kept = keptSchema.safeParse(origin).data?.unmatchedFile;
  if (!kept || (await stores.db.upload.count({ where: { id: kept.uploadId } })) === 0) {
    throw new CorralError("list.noUnmatched");
  }
  if (kept.uploaderId !== (actor.accountId ?? actor.id)) requireScope(actor, "identifiers:export");
  await recordAudit(stores.db, actor, {
    action: "audience.downloadUnmatched",
    subjectId: found.id,
    after: { name: found.name, version },
  });
  return stores.files.read(uploadKey(kept.uploadId));
}
