import { ReadableStream } from "node:stream/web";
import { recordAudit } from "#kernel/audit/record";
import { defineStreamRoute } from "#kernel/procedure/stream-route";
import { uploadRoute } from "#kernel/uploads/routes";
import { linesOfLedger } from "./ledger/entries";
import { updateLedger } from "./ledger/keeper";

/** A key that handles privacy requests need not be allowed to import. */
export const privacyUploadRoute = defineStreamRoute({
  ...uploadRoute,
  path: "/privacy/uploads",
  scope: "privacy:write",
  summary: "Upload IDs to erase or suppress, as the request's body",
});

export const ledgerRoute = defineStreamRoute({
  method: "GET",
  path: "/ledger",
  scope: "backups:write",
  summary: "Download the ledger of erasures and opt-outs, which a restore applies",
  responseType: "application/jsonl",
  async handle({ stores, actor }) {
    // The download comes from the stores, and is wanted all the more if a file cannot be written.
    await updateLedger(stores).catch(() => undefined);
    await recordAudit(stores.db, actor, {
      action: "ledger.download",
      subjectType: "workspace",
      subjectId: "1",
    });
    async function* bytes(): AsyncIterable<Buffer> {
      for await (const line of linesOfLedger(stores)) yield Buffer.from(line);
    }
    return new Response(ReadableStream.from(bytes()) as BodyInit, {
      headers: {
        "content-type": "application/jsonl",
        "content-disposition": 'attachment; filename="ledger.jsonl"',
        "cache-control": "private, no-store",
      },
    });
  },
});
