import { z } from "zod";
import { saveAudience } from "../audiences/save";
import type { Actor } from "../auth/actor";
import type { Transaction } from "../db/types";
import { importUsers } from "../imports/job";
import { defineJob, type JobContext } from "../jobs/define";
import { enqueueJob } from "../jobs/enqueue";
import { CorralError } from "../shared/errors";
import { type ImportResult, userImportSchema } from "../shared/imports";
import { notice } from "../shared/notices";
import { isoDay, today } from "../shared/values";
import type { Stores } from "../stores";
import { storeUpload } from "../uploads/uploads";
import { join, raw, type Sql, sql } from "../warehouse/sql";
import { SAMPLE_AUDIENCES } from "./audiences";
import { chance, type SampleTag, sampleTags } from "./tags";

const USERS = 200_000;

function deviceId(seed: string): Sql {
  return sql`toString(reinterpretAsUUID(sipHash128(number, ${seed})))`;
}

// The e-mail domain and the 555-01 numbers are reserved for fiction, so none reaches a person.
const IDENTIFIERS: Record<string, Sql> = {
  idfa: sql`if(os = 'iOS' AND ${chance("idfa")} < 0.55, upper(${deviceId("idfa")}), '')`,
  oaid: sql`if(os != 'iOS' AND ${chance("oaid")} < 0.9, ${deviceId("oaid")}, '')`,
  email: sql`if(${chance("email")} < 0.6, concat('user', number + 1, '@example.com'), '')`,
  phone: sql`if(number % 4 = 0, concat('+1', 200 + intDiv(number, 400), '55501', leftPad(toString(intDiv(number, 4) % 100), 2, '0')), '')`,
};

/** A SELECT per tag, so that a tag which uses another reads its value and does not repeat its expression. */
function selectSample(tags: readonly SampleTag[]): Sql {
  const users = tags.reduce(
    (below, { key, value }) => sql`(SELECT *, ${value} AS ${raw(key)} FROM ${below})`,
    sql`numbers(${USERS})`,
  );
  const identifiers = Object.entries(IDENTIFIERS).map(
    ([type, value]) => sql`${value} AS ${raw(type)}`,
  );
  return sql`
    SELECT concat('synthetic-', leftPad(toString(number + 1), 6, '0')) AS user_id, ${join(identifiers)}, * EXCEPT number
    FROM ${users} FORMAT CSVWithNames`;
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

async function loadUsers(context: JobContext): Promise<void> {
  const { stores, signal } = context;
  const { workspace } = await stores.catalog.read();
  // An earlier attempt may have got this far.
  if (workspace.synthetic) return;
  if (workspace.everyone.users > 0) throw new CorralError("workspace.notEmpty");

  context.progress(0, notice("sample.generating"));
  const tags = sampleTags(isoDay(today(new Date(), workspace.timeZone)));
  const upload = await stores.warehouse.home.read(
    selectSample(tags),
    (bytes) => storeUpload(stores, "synthetic-sample.csv", bytes),
    { signal },
  );
  const input = userImportSchema.parse({
    uploadId: upload.id,
    encoding: "utf-8",
    id: "user_id",
    identifiers: Object.keys(IDENTIFIERS).map((type) => ({ type, column: type })),
    multi: tags.filter(({ multiple }) => multiple).map(({ key }) => key),
  });
  // Publishing must not end this job, which still has the audiences to save.
  const finish: JobContext["finish"] = (work) => {
    signal.throwIfAborted();
    return stores.db.$transaction(work);
  };
  await importUsers({ ...context, finish }, input, (transaction) =>
    describeTags(transaction, tags),
  );
}

export const loadSampleJob = defineJob({
  kind: "load-sample",
  lane: "bulk",
  scope: "imports:write",
  input: z.object({}),
  async run(context): Promise<Pick<ImportResult, "users">> {
    const { stores, actor } = context;
    await loadUsers(context);
    for (const { name, description, root } of SAMPLE_AUDIENCES) {
      if ((await stores.catalog.read()).findAudience(name)) continue;
      await saveAudience(stores, actor, { name, description, rule: { version: 1, root } });
    }
    return { users: USERS };
  },
});

export async function startSampleLoad(stores: Stores, actor: Actor): Promise<{ jobId: string }> {
  const { workspace } = await stores.catalog.read();
  if (workspace.everyone.users > 0) throw new CorralError("workspace.notEmpty");
  const job = await stores.db.$transaction(async (transaction) => {
    const underWay = await transaction.job.findFirst({
      where: { kind: loadSampleJob.kind, state: { in: ["queued", "running"] } },
    });
    return underWay
      ? { jobId: underWay.id }
      : enqueueJob(transaction, actor, loadSampleJob, {}, "Synthetic sample");
  });
  stores.jobs.wake();
  return job;
}
