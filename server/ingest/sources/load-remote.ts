import {
  type Draft,
  keepAllocation,
  retireAllocation,
  withDrafts,
} from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import type { JobContext } from "#kernel/jobs/context";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { type Copy, copyOf, createCopyTable } from "#platform/warehouse/copy-table";
import { CorralError } from "#shared/errors";
import { allColumns, isCumulative, isStream } from "#shared/origins";
import { inboxOf } from "../source-records/kafka-position";
import type { RemoteDefinition } from "../source-records/read";
import { type Load, recordLoad, recordRejections } from "../source-records/record";
import { carryOver, identityOf, makerOf, messageKeysOf } from "./copies/carry-over";
import { MisshapenRows } from "./copies/misshapen";
import { claimTurn } from "./copies/upkeep";
import { CopyWriter } from "./copies/writer";
import { releaseOrigin } from "./origins/follow";
import { type Read, readOrigin } from "./origins/load";
import { requireReady } from "./origins/ready";
import { publishCopy } from "./publish/publish";
import type { Result } from "./publish/update";

async function beginCopy(
  context: JobContext,
  source: SourceRow,
  definition: RemoteDefinition,
  draft: Draft,
): Promise<CopyWriter> {
  const { stores, signal } = context;
  const { origin } = definition;
  const earlier = copyOf(source);
  const copy: Copy = {
    version: await draft("copy"),
    revision: source.revision,
    identity: identityOf(origin),
    maker: makerOf(definition),
    columns: allColumns(origin),
    ...(definition.mapping.type === "lookup" && { lookupKey: definition.mapping.key }),
    ...(origin.type === "kafka" && { messageKeys: messageKeysOf(earlier, definition) }),
    received: 0,
    published: 0,
    voided: [],
    firstRows: 0,
    rows: 0,
  };
  await createCopyTable(stores.warehouse.home, copy, { signal });
  const writer = await CopyWriter.open(stores, definition, copy, 1, signal);
  if (earlier) await carryOver(context, earlier, definition, writer);
  return writer;
}

async function keepRead(
  transaction: Transaction,
  sourceId: string,
  read: Read,
  isWhole: boolean,
): Promise<void> {
  const { files = [], rejections = [], position = null } = read;
  const inbox = inboxOf({ position });
  if (inbox !== undefined) await keepAllocation(transaction, inbox, 0);
  if (isWhole) await transaction.sourceFile.deleteMany({ where: { sourceId } });
  await transaction.$executeRaw`
    INSERT INTO "SourceFile" ("sourceId", key, etag)
    SELECT ${sourceId}, key, etag FROM jsonb_to_recordset(${JSON.stringify(files)}::jsonb) AS file(key text, etag text)
    ON CONFLICT ("sourceId", key) DO UPDATE SET etag = excluded.etag`;
  await recordRejections(transaction, sourceId, rejections);
}

async function loadInto(
  context: JobContext,
  source: SourceRow,
  definition: RemoteDefinition,
  load: Load,
  draft: Draft,
): Promise<Result> {
  const { stores, signal, actor, jobId } = context;
  const { origin } = definition;
  const earlier = copyOf(source);
  const isAdding = isCumulative(origin) && !isStream(origin) && !load.isReload;
  const continued = isAdding && earlier?.revision === source.revision ? earlier : undefined;
  const isWhole = !continued;
  const writer = continued
    ? await CopyWriter.open(
        stores,
        definition,
        continued,
        await claimTurn(stores, source.id, continued),
        signal,
      )
    : await beginCopy(context, source, definition, draft);
  const misshapen = new MisshapenRows(definition);
  const read = await readOrigin(
    { context, sourceId: source.id, load, writer, misshapen, draft, isWhole },
    origin,
  );
  const copy = await writer.finishTurn();
  // A stream's table may well begin empty, but an empty full load has more likely gone wrong.
  if (copy.rows === 0 && !isStream(origin) && !isCumulative(origin)) {
    throw new CorralError("source.empty", { table: source.name });
  }

  const unread = (read.rejections ?? []).reduce((total, { count }) => total + count, 0);
  return publishCopy(context, {
    source,
    definition,
    copy,
    isWhole,
    earlier,
    isContinuous: false,
    placeholders: load.placeholders,
    misshapen: await misshapen.store(context, copy, draft),
    async commit(transaction, outcome) {
      const published = {
        ...copy,
        published: copy.received,
        links: outcome.links,
        ...(isWhole && { firstRows: copy.rows }),
      };
      const data = {
        ...outcome.data,
        copy: published,
        lastTurn: copy.received,
        position: toJson(read.position),
      };
      const rejected = outcome.rejected + unread;
      await recordLoad(transaction, source, load, writer.changes, { ...outcome, rejected, data });
      await keepRead(transaction, source.id, read, isWhole);
      if (isWhole) await keepAllocation(transaction, copy.version, 0);
      if (isWhole && earlier) await retireAllocation(transaction, earlier.version);
      if (earlier?.links && !outcome.links)
        await retireAllocation(transaction, earlier.links.version);
      await recordAudit(transaction, actor, {
        action: "import.publish",
        subjectType: "job",
        subjectId: jobId,
        after: { rows: writer.changes, rejected, source: { type: origin.type, name: source.name } },
      });
    },
  });
}

export async function loadRemote(
  context: JobContext,
  source: SourceRow,
  definition: RemoteDefinition,
  load: Load,
): Promise<Result> {
  const { stores } = context;
  const { origin } = definition;
  if (!isStream(origin)) await requireReady(stores, origin.ready, load.placeholders);
  try {
    return await withDrafts(stores, (draft) => loadInto(context, source, definition, load, draft));
  } catch (error) {
    // A slot that nobody reads would fill the database's disk. A later load may have made its own, though.
    const isLatest =
      (await stores.db.source.count({ where: { id: source.id, jobId: { not: load.jobId } } })) ===
      0;
    if (isLatest)
      await releaseOrigin(stores, source).catch(() =>
        log.warn({ source: source.id }, "A source was not released"),
      );
    throw error;
  }
}
