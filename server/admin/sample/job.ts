import { z } from "zod";
import { importEvents } from "#ingest/events/import/job";
import { importUsers } from "#ingest/imports/job";
import type { Actor } from "#kernel/actor/actor";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { commitJobs, enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { storeUpload } from "#kernel/uploads/uploads";
import { saveAudience } from "#library/audiences/save";
import { saveGroup } from "#library/priorities/save";
import type { Transaction } from "#platform/db/types";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { eventImportSchema } from "#shared/events";
import { type ImportResult, type Upload, userImportSchema } from "#shared/imports";
import { notice } from "#shared/notices";
import { isoDay, today } from "#shared/values";
import { SAMPLE_AUDIENCES, SAMPLE_GROUP } from "./audiences";
import { defineSampleBehaviours } from "./behaviours";
import { selectSampleEvents } from "./events";
import { loadSampleHistory } from "./history";
import { loadSampleLookup } from "./lookups";
import { chance, type SampleTag, sampleTags } from "./tags";

const USERS = 200_000;

function deviceId(seed: string): Sql {
  return sql`toString(reinterpretAsUUID(sipHash128(number, ${seed})))`;
}

// The e-mail domains, the 555-01 numbers and Berlin's 23125 numbers are reserved for fiction, so none reaches a person.
const IDENTIFIERS: Record<string, Sql> = {
  idfa: sql`if(os = 'iOS' AND ${chance("idfa")} < 0.55, upper(${deviceId("idfa")}), '')`,
  oaid: sql`if(os != 'iOS' AND ${chance("oaid")} < 0.9, ${deviceId("oaid")}, '')`,
  email: sql`if(${chance("email")} < 0.6, concat('user', number + 1, if(number % 50 = 7, '@example.org', '@example.com')), '')`,
  phone: sql`if(number % 4 = 0, concat('+1', 200 + intDiv(number, 400), '55501', leftPad(toString(intDiv(number, 4) % 100), 2, '0')),
    if(number % 200 = 1, concat('+493023125', leftPad(toString(intDiv(number, 200)), 3, '0')), ''))`,
};

/** A SELECT per tag, so that a tag which uses another reads its value and does not repeat its expression. */
function selectUsers(tags: readonly SampleTag[]): Sql {
  return tags.reduce(
    (below, { key, value }) => sql`(SELECT *, ${value} AS ${raw(key)} FROM ${below})`,
    sql`(SELECT number, concat('synthetic-', leftPad(toString(number + 1), 6, '0')) AS user_id FROM numbers(${USERS}))`,
  );
}

function selectSample(tags: readonly SampleTag[]): Sql {
  const identifiers = Object.entries(IDENTIFIERS).map(
    ([type, value]) => sql`${value} AS ${raw(type)}`,
  );
  return sql`
    SELECT user_id, ${join(identifiers)}, * EXCEPT (number, user_id)
    FROM ${selectUsers(tags)} FORMAT CSVWithNames`;
}

async function describeTags(transaction: Transaction, tags: readonly SampleTag[]): Promise<void> {
  for (const { key, name, category, description } of tags) {
    const source = { type: "sample", name: "Synthetic sample" };
    await transaction.tag.update({
      where: { foldedKey: key },
      data: { name, category, description, source },
    });
  }
  await transaction.workspace.updateMany({ data: { synthetic: true } });
}

function uploadRows({ stores, signal }: JobContext, name: string, select: Sql): Promise<Upload> {
  return stores.warehouse.home.read(select, (bytes) => storeUpload(stores, name, bytes), {
    signal,
  });
}

/** One part of the load, which fills the progress bar from `from` to `to`. Publishing it must not end the job. */
function partOf(context: JobContext, from: number, to: number): JobContext {
  return {
    ...context,
    progress: (fraction, step) => context.progress(from + (to - from) * fraction, step),
    finish(work) {
      context.signal.throwIfAborted();
      return context.stores.db.$transaction(work);
    },
  };
}

async function loadUsers(context: JobContext, day: string): Promise<void> {
  const { workspace } = await context.stores.catalog.read();
  // An earlier attempt may have got this far.
  if (workspace.synthetic) return;
  if (workspace.everyone.users > 0) throw new CorralError("workspace.notEmpty");

  context.progress(0, notice("sample.generating"));
  const tags = sampleTags(day);
  const upload = await uploadRows(context, "synthetic-sample.csv", selectSample(tags));
  const input = userImportSchema.parse({
    uploadId: upload.id,
    encoding: "utf-8",
    id: "user_id",
    identifiers: Object.keys(IDENTIFIERS).map((type) => ({ type, column: type })),
    multi: tags.filter(({ multiple }) => multiple).map(({ key }) => key),
  });
  await importUsers(context, input, {
    alongside: (transaction) => describeTags(transaction, tags),
  });
}

async function loadEvents(context: JobContext, day: string): Promise<void> {
  if ((await context.stores.db.eventImport.count()) > 0) return;
  const select = selectSampleEvents(selectUsers(sampleTags(day)), day);
  const upload = await uploadRows(context, "synthetic-events.csv", select);
  const columns = { id: "user_id", time: "time", event: "event" };
  await importEvents(
    context,
    eventImportSchema.parse({ uploadId: upload.id, encoding: "utf-8", ...columns }),
  );
}

export const loadSampleJob = defineJob({
  kind: "load-sample",
  lane: "bulk",
  scope: "imports:write",
  input: z.object({}),
  async run(context): Promise<Pick<ImportResult, "users">> {
    const { stores, actor } = context;
    const day = isoDay(today(new Date(), (await stores.catalog.read()).workspace.timeZone));
    await loadUsers(partOf(context, 0, 0.7), day);
    await loadEvents(partOf(context, 0.7, 0.9), day);
    await loadSampleLookup(partOf(context, 0.9, 0.9));
    const members = selectUsers(sampleTags(day));
    await loadSampleHistory(partOf(context, 0.9, 0.9), members, (name, select) =>
      uploadRows(context, name, select),
    );
    await defineSampleBehaviours(partOf(context, 0.9, 1));
    for (const { name, description, root } of SAMPLE_AUDIENCES) {
      if ((await stores.catalog.read()).findAudience(name)) continue;
      await saveAudience(stores, actor, { name, description, rule: { version: 1, root } });
    }
    if ((await stores.db.priorityGroup.count()) === 0) await saveGroup(stores, actor, SAMPLE_GROUP);
    return { users: USERS };
  },
});

export async function startSampleLoad(stores: Stores, actor: Actor): Promise<{ jobId: string }> {
  const { workspace } = await stores.catalog.read();
  if (workspace.everyone.users > 0) throw new CorralError("workspace.notEmpty");
  return commitJobs(stores, async (transaction) => {
    const underWay = await transaction.job.findFirst({
      where: { kind: loadSampleJob.kind, state: { in: ["queued", "running"] } },
    });
    return underWay
      ? { jobId: underWay.id }
      : enqueueJob(transaction, actor, loadSampleJob, {}, "Synthetic sample");
  });
}
