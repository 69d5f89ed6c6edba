// Undoing a merge, or splitting a part off, takes links away. They are kept as undone, for the rule to respect.

import { z } from "zod";
import { findIds } from "#engine/dictionary/ids";
import { type Run, withRunOn } from "#engine/layers/run";
import { readPersons } from "#engine/persons/persons";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { loadCatalog } from "#kernel/catalog/load";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import { retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { requirePart } from "#library/users/user";
import type { Merge as MergeRow } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { UndoResult } from "#shared/identity";
import { publishedLinks } from "./grouping";
import { type Committed, publishRegrouping } from "./publish";
import { refreshBehaviours } from "./refresh";
import type { Regrouping } from "./regroup";

interface Separation extends Pick<Regrouping, "links" | "since" | "name"> {
  readonly restored: number;
  /** Part of the transaction. */
  record(transaction: Transaction, committed: Committed): Promise<void>;
}

const overrideSchema = z.object({ override: z.boolean().optional() });

async function separate(
  context: JobContext,
  { override }: z.infer<typeof overrideSchema>,
  plan: (run: Run) => Promise<Separation>,
): Promise<UndoResult> {
  const { stores, actor } = context;
  if (override) requireScope(actor, "data:write");
  const attempt = async (): Promise<UndoResult> =>
    withRunOn(context, await loadCatalog(stores.db), async (run) => {
      const { restored, record, ...regrouping } = await plan(run);
      const quality = override ? "override" : undefined;
      async function conclude(transaction: Transaction, committed: Committed): Promise<UndoResult> {
        await record(transaction, committed);
        const refreshJobIds = await refreshBehaviours(transaction, committed.before);
        return { restored, refreshJobIds, warnings: [...committed.warnings] };
      }
      return publishRegrouping(
        context,
        { ...regrouping, plannedOn: run.catalog, quality },
        async () => conclude,
      );
    });
  return retryIfOvertaken(stores, attempt).finally(() => stores.jobs.wake());
}

async function requireUndoable(db: Transaction, id: string): Promise<MergeRow> {
  const merge = await db.merge.findUnique({ where: { id: toStorableText(id) } });
  if (!merge || merge.kind === "split") throw new CorralError("merge.notFound", { id });
  if (merge.undoneAt) throw new CorralError("merge.undone", { id });
  return merge;
}

async function planUndo(run: Run, id: string): Promise<Separation> {
  const { actor, stores, options } = run;
  const { batch, lastBatch, fileName, by } = await requireUndoable(stores.db, id);
  const own = sql`${publishedLinks(run)} WHERE batch = ${batch} AND NOT isUndone`;
  const restored = await stores.warehouse.home.countRows(own, options);
  return {
    restored,
    since: lastBatch,
    name: id,
    links: (published) =>
      sql`SELECT * REPLACE (isUndone OR batch = ${batch} AS isUndone) FROM ${published}`,
    async record(transaction) {
      await requireUndoable(transaction, id);
      await transaction.merge.update({
        where: { id },
        data: { undoneAt: new Date(), undoneBy: actor.name },
      });
      await recordAudit(transaction, actor, {
        action: "merge.undo",
        subjectId: id,
        after: { restored, name: fileName ?? by.join(", ") },
      });
    },
  };
}

/** The part's first link is undone, and its others pass to that link's other end, so the rest stay together. */
async function planSplit(run: Run, part: number): Promise<Separation> {
  const { actor, stores, options, jobId } = run;
  const [first] = await stores.warehouse.home.rows<Record<"batch" | "turn" | "other", number>>(
    sql`SELECT batch, turn, if(code = ${part}, target, code) AS other FROM ${publishedLinks(run)}
      WHERE ${part} IN (code, target) AND NOT isUndone ORDER BY batch, turn LIMIT 1`,
    options,
  );
  const id = (await findIds(stores.warehouse, [part]))(part) ?? "";
  if (!first) throw new CorralError("merge.notMerged");
  const endOf = (end: Sql): Sql => sql`if(${end} = ${part} AND NOT isOver, ${first.other}, ${end})`;
  return {
    restored: 1,
    since: (await stores.db.merge.findUniqueOrThrow({ where: { batch: first.batch } })).lastBatch,
    name: "Users",
    links: (published) => sql`
      SELECT batch, turn, ${endOf(sql`code`)}, ${endOf(sql`target`)}, type, value, isOver
      FROM (SELECT *, isUndone OR (batch = ${first.batch} AND turn = ${first.turn}) AS isOver FROM ${published})`,
    async record(transaction, { batches }) {
      await transaction.merge.create({
        data: { kind: "split", users: 1, ...batches, jobId, createdBy: actor.name },
      });
      await recordAudit(transaction, actor, {
        action: "user.split",
        subjectId: id,
        after: { name: id },
      });
    },
  };
}

export const undoMergeJob = defineJob({
  kind: "undo-merge",
  lane: "bulk",
  scope: "users:merge",
  input: overrideSchema.extend({ id: z.string() }),
  run: (context, input) => separate(context, input, (run) => planUndo(run, input.id)),
});

export const splitUserJob = defineJob({
  kind: "split-user",
  lane: "bulk",
  scope: "users:merge",
  // The code stands for nobody once its user is erased, whereas their ID would stay in the job.
  input: overrideSchema.extend({ code: z.int() }),
  run: (context, input) => separate(context, input, (run) => planSplit(run, input.code)),
});

type Request = { id: string } & z.infer<typeof overrideSchema>;

export async function startUndo(
  stores: Stores,
  actor: Actor,
  request: Request,
): Promise<{ jobId: string }> {
  const { fileName, by } = await requireUndoable(stores.db, request.id);
  return startJob(stores, actor, undoMergeJob, request, fileName ?? (by.join(", ") || "Users"));
}

export async function startSplit(
  stores: Stores,
  actor: Actor,
  { id, override }: Request,
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  const code = await requirePart(stores.warehouse, catalog, id, {});
  const persons = await readPersons(stores.warehouse, catalog.workspace);
  if (!persons.has(code)) throw new CorralError("merge.notMerged");
  return startJob(stores, actor, splitUserJob, { code, override }, "Users");
}
