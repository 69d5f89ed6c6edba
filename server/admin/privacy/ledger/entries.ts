// The stores have all that the ledger has, so any instance can write it again from the start.
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { digestOf, toHex } from "#engine/identifiers/digests";
import { batchOfIdentifiers } from "#ingest/imports/matching/erased";
import type { Stores } from "#kernel/stores";
import { readList, selectSuppressed } from "#library/suppression/list";
import type { LedgerEntry } from "#platform/db/generated/client";
import { linesOf } from "#platform/warehouse/lines";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import { USER_ID_TYPE } from "#shared/identifiers";
import { headingOf, type LedgerKind, ledgerKindSchema, type Piece } from "./format";

const ROWS_PER_PIECE = 10_000;

async function selectRows(
  { db, warehouse }: Stores,
  kind: LedgerKind,
  batch: number,
): Promise<Sql> {
  switch (kind) {
    case "erase":
      return sql`SELECT concat(${toHex(raw("hash"))}, if(batch = ${batch}, '', ' identifier')) FROM erased_ids
        WHERE batch IN ${among("UInt32", [batch, batchOfIdentifiers(batch)])} ORDER BY batch, hash`;
    case "withdraw":
    case "regain":
      return sql`SELECT ${toHex(raw("hash"))} FROM consent_changes WHERE batch = ${batch}`;
    case "add":
    case "remove":
      return sql`SELECT concat(${toHex(raw("digest"))}, ' ', toString(toUInt8(given))) FROM suppressed_ids WHERE change = ${batch}`;
    case "follow": {
      const found = sql`(SELECT * FROM (${selectSuppressed(await readList(db))}) WHERE batch = ${batch})`;
      const user = toHex(digestOf("sha256", raw("id")));
      return sql`SELECT text FROM ${warehouse.gathered(sql`
        SELECT concat(${user}, ' ', type, ' ', ${toHex(raw("digest"))}) AS text
        FROM (SELECT id, code FROM dictionary WHERE code IN (SELECT code FROM ${found})) AS named
        JOIN ${found} AS listed USING code
        WHERE type != ${USER_ID_TYPE} OR digest != concat(${digestOf("sha256", raw("id"))}, '')`)}`;
    }
  }
}

/** The entry's lines in the ledger. */
export async function* linesOfEntry(stores: Stores, entry: LedgerEntry): AsyncIterable<string> {
  const { key, subject, batch, jobId } = entry;
  const kind = ledgerKindSchema.parse(entry.kind);
  const at = entry.createdAt.toISOString();
  const isChange = batch !== null && (kind === "add" || kind === "remove");
  const change =
    isChange && (await stores.db.suppressionChange.findUnique({ where: { id: batch } }));
  const ids = change ? Number(change.entries) : undefined;
  const lineOf = (rows: string[], isLast: boolean): string =>
    `${JSON.stringify({ key, kind, subject, at, jobId, ids, rows, isLast } satisfies Piece)}\n`;
  const rows: string[] = [];
  if (batch !== null) {
    const text = new PassThrough();
    const select = sql`${await selectRows(stores, kind, batch)} FORMAT LineAsString`;
    stores.warehouse.home
      .read(select, (bytes) => pipeline(bytes, text))
      .catch((error: Error) => text.destroy(error));
    for await (const row of linesOf(text)) {
      if (rows.push(row) === ROWS_PER_PIECE) yield lineOf(rows.splice(0), false);
    }
  }
  yield lineOf(rows, true);
}

export async function* linesOfLedger(stores: Stores): AsyncIterable<string> {
  yield headingOf((await stores.db.workspace.findFirstOrThrow()).identity);
  for (const entry of await stores.db.ledgerEntry.findMany({ orderBy: { id: "asc" } })) {
    yield* linesOfEntry(stores, entry);
  }
}
