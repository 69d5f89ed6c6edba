import { z } from "zod";
import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import type { Catalog } from "../catalog/catalog";
import type { Source as SourceRow } from "../db/generated/client";
import { publishImport } from "../imports/job";
import { loadStaged } from "../imports/load-staged";
import { defineJob, type JobContext, type JobDefinition } from "../jobs/define";
import { enqueueJob } from "../jobs/enqueue";
import { Workbench } from "../segments/workbench";
import { CorralError } from "../shared/errors";
import type { ImportResult } from "../shared/imports";
import { DEFAULT_ROWS_PER_CHUNK } from "../shared/sources";
import type { Stores } from "../stores";
import { withDraftVersion } from "../versions/draft";
import { sql } from "../warehouse/sql";
import { Arrangement } from "./arrange";
import { checkSource } from "./check";
import { TableCopy } from "./copy";
import { type Key, keysSchema, planFields, planImport, tagNameOf, warnOfMapping } from "./fields";
import type { Input } from "./inputs";
import { definitionOf, findSource, lockSource } from "./read";
import { surveyCopy } from "./survey";

const MOST_SLICES_FOR_CHUNKS = 20;

/** A key that has gone from the table is still this source's tag, and its old values must go too. */
function earlierKeys(catalog: Catalog, source: SourceRow, inputs: readonly Input[]): Key[] {
  return keysSchema.parse(source.knownKeys).filter(({ column, key }) => {
    const input = inputs.find((each) => each.form === "keyed" && each.column === column);
    return input && catalog.findTag(tagNameOf(input, key))?.source.id === source.id;
  });
}

async function loadSource(context: JobContext, sourceId: string): Promise<ImportResult> {
  const { stores, signal, progress, jobId } = context;
  // An old job that is retried becomes the latest load again.
  await stores.db.source.updateMany({ where: { id: sourceId }, data: { jobId } });
  const source = await findSource(stores.db, sourceId);
  const { origin, mapping } = definitionOf(source);
  const catalog = await stores.catalog.read();
  const { table, inputs } = await checkSource(stores, catalog, { origin, mapping });

  return withDraftVersion(stores, "segment", async (version) => {
    const bench = new Workbench(stores, catalog, version, signal, progress);
    const copied = await new TableCopy(bench, table, inputs).run(origin);
    const survey = await surveyCopy(bench, table.label, inputs);
    const keys = [...survey.keys, ...earlierKeys(catalog, source, inputs)];
    const fields = planFields(catalog, table.label, mapping, inputs, keys);

    const arrangement = new Arrangement(bench, fields, inputs);
    const chunks = Math.ceil(copied / (origin.rowsPerChunk ?? DEFAULT_ROWS_PER_CHUNK));
    const split = await arrangement.measure(
      survey.values,
      Math.min(chunks, MOST_SLICES_FOR_CHUNKS),
    );
    const plan = planImport(catalog, mapping, fields, split, survey.separator);
    const rows = await arrangement.stage(plan, survey.separator);
    await bench.run(sql`DROP TABLE ${bench.table("copy")} SYNC`, { max_table_size_to_drop: 0 });

    const { dateOrder, country, replace } = mapping;
    const loaded = await loadStaged(bench, plan, rows, { decimalMark: ".", dateOrder, country });
    loaded.warnings.unshift(...survey.warnings, ...warnOfMapping(source.id, mapping, plan));
    const publication = {
      replace,
      source: { type: origin.type, name: table.label, id: source.id },
    };
    return publishImport(context, loaded, publication, async (transaction) => {
      const knownKeys = fields.flatMap(({ input, keys: [key] }) =>
        key === undefined ? [] : [{ column: input.column, key }],
      );
      const { count } = await transaction.source.updateMany({
        where: { id: source.id, revision: source.revision, jobId },
        data: { loadedAt: new Date(), knownKeys },
      });
      if (count === 0) throw new CorralError("source.superseded");
    });
  });
}

const loadSourceJob = defineJob({
  kind: "load-source",
  lane: "bulk",
  scope: "imports:write",
  input: z.object({ sourceId: z.string() }),
  run: (context, { sourceId }) => loadSource(context, sourceId),
});

export const sourceJobs: readonly JobDefinition[] = [loadSourceJob];

export async function startSourceLoad(
  stores: Stores,
  actor: Actor,
  reference: string,
): Promise<{ jobId: string }> {
  const started = await stores.db.$transaction(async (transaction) => {
    const { id, name, jobId } = await lockSource(transaction, reference);
    const underWay = { id: jobId ?? "", state: { in: ["queued", "running"] } };
    if ((await transaction.job.count({ where: underWay })) > 0) {
      throw new CorralError("source.alreadyLoading", { name });
    }
    const job = await enqueueJob(transaction, actor, loadSourceJob, { sourceId: id }, name);
    await transaction.source.update({ where: { id }, data: job });
    await recordAudit(transaction, actor, {
      action: "source.load",
      subjectType: "source",
      subjectId: id,
      after: job,
    });
    return job;
  });
  stores.jobs.wake();
  return started;
}
