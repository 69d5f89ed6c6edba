// Retyping writes the tag's values out and imports them again, so they are read exactly as a file's are.
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ordinalList } from "#engine/layers/table";
import { ownerOf, selectOwn } from "#engine/persons/own-values";
import { overriddenIn } from "#engine/rules/layers";
import { isMemberIn, isOutside } from "#engine/rules/membership";
import { SetBuilder } from "#engine/rules/sets";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag, Layer } from "#kernel/catalog/catalog";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { storeUpload } from "#kernel/uploads/uploads";
import { refuseIfTagInRules } from "#library/lineage/refusals";
import { refuseReservedKey } from "#library/tags/importable";
import type { Transaction } from "#platform/db/types";
import { layerRows } from "#platform/warehouse/schema";
import { sql, unionAll } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { type ImportResult, type Upload, userImportSchema } from "#shared/imports";
import { notice } from "#shared/notices";
import { type Retype, retypeSchema } from "#shared/tag-edits";
import { isWorkedOut } from "#shared/tags";
import { type Addition, importUsers } from "./job";

const CODES_PER_STATEMENT = 4_000_000;

function requireRetypable(catalog: Catalog, { key, kind }: Retype): CatalogTag {
  const tag = catalog.requirePlainTag(key);
  refuseIfTagInRules(catalog, tag, "tag.inUse");
  if (isWorkedOut(tag.source)) refuseReservedKey(catalog, tag.key);
  const reason =
    (tag.derived && "derived") ||
    (tag.multiple && "multiple") ||
    (tag.kind === kind && "same") ||
    (tag.users === 0 && "empty");
  if (reason) throw new CorralError("tag.notRetypable", { tag: tag.key, reason });
  return tag;
}

/** A line of CSV for each user who has a value: the ID, then the value. */
async function exportValues(
  { stores, signal }: JobContext,
  catalog: Catalog,
  tag: CatalogTag,
): Promise<Upload> {
  const { workspace } = catalog;
  const { warehouse } = stores;
  const sets = new SetBuilder(workspace.everyone);
  // It may fail before the upload starts to read it, which then meets the error itself.
  const lines = new PassThrough().on("error", () => {});

  async function write(): Promise<void> {
    for (const { from, to } of warehouse.buckets.chunks(workspace.codeEnd, CODES_PER_STATEMENT)) {
      const inChunk = sql`code >= ${from} AND code < ${to}`;
      const selects = tag.layers.map((layer) => {
        const shown = sets.not(sets.or([overriddenIn(sets, tag.layers, layer), sets.grouped]));
        const current = isMemberIn(sets, layer, shown, warehouse.buckets);
        const holders = warehouse.gathered(sql`
          SELECT id, ordinal FROM (SELECT id, code FROM dictionary WHERE ${inChunk}) AS known
          JOIN (
            SELECT code, arrayJoin(${ordinalList(layer.field)}) AS ordinal
            FROM ${layerRows(layer)} WHERE ${inChunk} AND ${current}
          ) AS held USING code`);
        return sql`SELECT id, label FROM ${holders} AS holders
          JOIN (
            SELECT ordinal, label FROM tag_values WHERE version = ${layer.allocation} AND field = ${layer.field}
          ) AS spellings USING ordinal`;
      });
      // The parts of merged users are imported again with their own values.
      const isPart = sql`${inChunk} AND ${isOutside(sets, sets.erased, warehouse.buckets)}`;
      const ofParts = warehouse.gathered(sql`
        SELECT id, cell.3 AS label FROM (SELECT id, code FROM dictionary WHERE ${inChunk}) AS known
        JOIN (${selectOwn(catalog, [ownerOf(tag)], isPart)}) AS own USING code ARRAY JOIN cells AS cell`);
      if (workspace.everyone.merged) selects.push(sql`SELECT id, label FROM ${ofParts}`);
      await warehouse.home.read(
        sql`SELECT id, label FROM (${unionAll(selects)}) FORMAT CSV`,
        (bytes) => pipeline(bytes, lines, { end: false }),
        { signal },
      );
    }
  }

  // A failed statement breaks the stream, and so the upload.
  write().then(
    () => lines.end(),
    (error: Error) => lines.destroy(error),
  );
  return storeUpload(stores, tag.key, lines);
}

/** A test of layers: those of `before` that were loaded after `read` was the catalog. */
function loadedSince(read: Catalog, { whole: before }: Catalog): object {
  const layers = [...before.tags, ...before.identifierTypes].flatMap(
    (own): readonly Layer[] => own.layers,
  );
  return {
    revision: { gt: read.workspace.revision },
    allocationId: { in: [...new Set(layers.map(({ allocation }) => allocation))] },
  };
}

/**
 * Converting values does not make them fresher, so the time of the last load is put back, unless an import was
 * published meanwhile.
 */
async function keepFreshness(
  transaction: Transaction,
  { workspace }: Catalog,
  where: object,
): Promise<void> {
  const layers =
    (await transaction.tagLayer.count({ where })) +
    (await transaction.identifierLayer.count({ where }));
  if (layers > 0) return;
  await transaction.workspace.updateMany({
    where: { everyoneCount: workspace.everyone.users },
    data: { publishedAt: workspace.publishedAt },
  });
}

async function retypeTag(context: JobContext, request: Retype): Promise<ImportResult> {
  const catalog = await context.stores.catalog.read();
  const tag = requireRetypable(catalog, request);
  context.progress(0, notice("tag.readingValues", { tag: tag.key }));
  const upload = await exportValues(context, catalog, tag);
  const id = `${tag.key} id`;
  const input = userImportSchema.parse({
    uploadId: upload.id,
    encoding: "utf-8",
    delimiter: ",",
    quotes: "doubled",
    decimalMark: ".",
    dateOrder: request.dateOrder,
    columns: [id, tag.key],
    id,
    kinds: [{ column: tag.key, kind: request.kind }],
    replace: true,
  });

  const conclude: Addition = async (transaction, { rejected, warnings }, before) => {
    if (rejected > 0) {
      const example = warnings.find(({ code }) => code === "import.rejectedRows")?.params.value;
      throw new CorralError("tag.valuesDoNotFit", { users: rejected, value: example ?? "" });
    }
    // The exported values know nothing of those.
    const newer = loadedSince(catalog, before);
    if ((await transaction.tagLayer.count({ where: { ...newer, tagId: tag.id } })) > 0)
      throw new CorralError("tag.changedMeanwhile", { tag: tag.key });
    const { count } = await transaction.tag.updateMany({
      where: { id: tag.id, deletedAt: null },
      data: { source: tag.source, loadedAt: new Date(tag.loadedAt), merges: [], bins: [] },
    });
    if (count === 0) throw new CorralError("tag.notFound", { tag: tag.key });
    await keepFreshness(transaction, catalog, newer);
    await recordAudit(transaction, context.actor, {
      action: "tag.retype",
      subjectId: tag.key,
      before: { name: tag.name, kind: tag.kind, merges: tag.merges, bins: tag.bins },
      after: { name: tag.name, kind: request.kind },
    });
  };
  // The quality rules are skipped, since they have let these values through before.
  return importUsers(context, input, { alongside: conclude, quality: "skip", hasStoredIds: true });
}

export const retypeTagJob = defineJob({
  kind: "retype-tag",
  lane: "bulk",
  scope: "tags:write",
  input: retypeSchema,
  run: retypeTag,
});

export async function startRetype(
  stores: Stores,
  actor: Actor,
  request: Retype,
): Promise<{ jobId: string }> {
  const { key, name } = requireRetypable(await stores.catalog.read(), request);
  return startJob(stores, actor, retypeTagJob, { ...request, key }, name);
}
