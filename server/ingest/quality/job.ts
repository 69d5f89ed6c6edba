// Checks a rule between loads, against what is being served.
import { z } from "zod";
import { type Run, withRunOn } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import type { Actor } from "#kernel/actor/actor";
import { withoutProgress } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import { lastWindow } from "#kernel/tasks/windows";
import type { Transaction } from "#platform/db/types";
import { copyOf, rowsAt } from "#platform/warehouse/copy-table";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { isLoadAge } from "#shared/quality";
import { nodeId } from "#shared/tasks";
import { findLatest } from "../connectors/latest-partition";
import { placeholdersOf } from "../connectors/placeholders";
import { openTable } from "../connectors/warehouse-table";
import { definitionOf } from "../source-records/read";
import { type Data, type Examination, type Subject, unfit } from "./data";
import { isTimely, judge } from "./judge";
import { gatherEvidence, recordFindings } from "./record";
import { loadRules, type Rule } from "./rules";
import {
  awaitWatermark,
  isStreamed,
  loadedAtOf,
  loadTargets,
  scheduleOf,
  type Target,
} from "./subjects";
import { TableData } from "./table-data";
import { examine } from "./table-gate";
import { TagData } from "./tag-data";
import { dataOfTable, freezeTable } from "./warehouse-table";

/** Corral keeps no copy of a warehouse table, so that is judged as it is now. */
async function servedData(
  examination: Examination,
  target: Target,
  rule: Rule,
  run: Run,
): Promise<Data> {
  const { stores, catalog, signal = new AbortController().signal } = examination;
  const { tag, source } = target;
  if (tag) return TagData.served(examination, catalog.requireTag(tag.key));
  if (isLoadAge(rule.test)) return TableData.empty(examination, source, []);
  const { origin, mapping } = definitionOf(source);
  if (origin.type === "warehouse" && mapping.type === "users") {
    const table = await openTable(stores, origin);
    const latest =
      origin.latest === undefined
        ? undefined
        : await findLatest(stores, table, origin.latest, signal);
    const bench = await openWorkbench(run, "scratch");
    const frozen = await freezeTable(bench, table, mapping, latest, [rule]);
    return dataOfTable(examination, source, frozen, mapping);
  }
  const copy = copyOf(source);
  if (!copy) throw unfit("unloaded", source.name);
  return TableData.of(examination, source, copy.columns, rowsAt(copy, copy.published));
}

async function servedSubject(
  examination: Examination,
  target: Target,
  rule: Rule,
  run: Run,
): Promise<Subject> {
  const { stores, catalog, signal } = examination;
  const { id, source } = target;
  const { timeZone } = catalog.workspace;
  const data = await servedData(examination, target, rule, run);
  async function caughtUp(moment: Date): Promise<Data> {
    await awaitWatermark(stores, source?.id ?? "", moment, signal);
    const current = (await loadTargets(stores)).get(id) ?? target;
    return servedData(await examine(examination), current, rule, run);
  }
  const window = lastWindow(source?.cron ?? null, timeZone, source?.watermark ?? new Date());
  return {
    id,
    data,
    before: data,
    loadedAt: loadedAtOf(target),
    placeholders: placeholdersOf(window, timeZone),
    caughtUp: isStreamed(target) ? caughtUp : undefined,
  };
}

/** Equal for as long as the rule would find the same. Nothing if that cannot be told without judging. */
function stampOf(
  { catalog }: Examination,
  { test, updatedAt }: Rule,
  target: Target,
  now: Date,
): string | null {
  const { everyoneStamp, lookups } = catalog.workspace;
  const copy = target.tag ? undefined : copyOf(target.source);
  const state = target.tag?.layers.at(-1)?.allocation ?? (copy && [copy.version, copy.published]);
  if (test.type === "fresh" && isLoadAge(test)) {
    const age = now.getTime() - (loadedAtOf(target)?.getTime() ?? 0);
    return JSON.stringify([updatedAt, age > test.minutes * 60_000]);
  }
  if (isTimely(test) || test.type === "sql" || state === undefined) return null;
  const lookup = test.type === "lookup" && lookups.get(test.table)?.state;
  return JSON.stringify([updatedAt, state, everyoneStamp, lookup]);
}

export const checkQualityJob = defineJob({
  kind: "check-quality",
  lane: "refresh",
  scope: "data:write",
  // `name` lets the job be hidden from those who may not see a restricted tag.
  input: z.object({ ruleId: z.string(), name: z.string() }),
  async run(context, { ruleId }): Promise<unknown> {
    const { stores } = context;
    const examination = await examine(context);
    const rule = (await loadRules(stores.db)).find(({ id }) => id === ruleId);
    const target = rule && (await loadTargets(stores)).get(rule.subject);
    if (!rule || !target) throw new CorralError("quality.ruleNotFound", { id: ruleId });
    context.progress(0, notice("quality.checking", { name: target.name }));
    const ranAt = new Date();
    const evidence = await withRunOn(withoutProgress(context), examination.catalog, async (run) => {
      const subject = await servedSubject(examination, target, rule, run);
      return gatherEvidence(examination, [await judge(examination, rule, subject, "check")]);
    });
    return context.finish(async (transaction) => {
      await recordFindings(transaction, evidence, "check");
      const stamp = stampOf(examination, rule, target, ranAt);
      await transaction.qualityRule.updateMany({ where: { id: ruleId }, data: { ranAt, stamp } });
      return { outcome: evidence[0]?.outcome, reason: evidence[0]?.reason };
    });
  },
});

export function enqueueCheck(
  transaction: Transaction,
  actor: Actor,
  { id: ruleId }: Rule,
  { name }: Target,
): Promise<{ jobId: string }> {
  return enqueueJob(transaction, actor, checkQualityJob, { ruleId, name }, name);
}

/** Checks are not nodes of the lineage graph, so that a check on freshness does not wait for its late source. */
export async function qualityTasks(stores: Stores, now: Date): Promise<TaskEntry[]> {
  const rules = (await loadRules(stores.db)).filter(
    ({ enabled, subject }) => enabled && !subject.endsWith("*"),
  );
  if (rules.length === 0) return [];
  const targets = await loadTargets(stores);
  return rules.flatMap((rule): TaskEntry[] => {
    const target = targets.get(rule.subject);
    const cron = scheduleOf(rule, target);
    if (!target || cron === null) return [];
    return [
      {
        id: nodeId("check", rule.id),
        name: `${target.name} · ${rule.name || rule.test.type}`,
        kind: "check",
        cron,
        paused: false,
        windows: "latest",
        scheduledAt: rule.updatedAt,
        succeededAt: rule.ranAt,
        async prepare() {
          if (!target.tag && target.source.loadedAt === null && !isLoadAge(rule.test))
            return "skip";
          const stamp = stampOf(await examine({ stores }), rule, target, now);
          return stamp !== null && stamp === rule.stamp ? "skip" : undefined;
        },
        enqueue: (transaction, actor) => enqueueCheck(transaction, actor, rule, target),
      },
    ];
  });
}
