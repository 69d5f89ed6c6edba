import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import {
  Prisma,
  type QualityHold,
  type QualityResult as ResultRow,
} from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import type { Notice } from "#shared/notices";
import {
  type FailingRows,
  failingRowsSchema,
  type Hold,
  QUALITY_LIMITS,
  type QualityResult,
  type QualityRule,
  type QualitySubject,
} from "#shared/quality";
import { ALERT_PREFIX, warningKey } from "./record";
import { isBuiltIn, loadRules, type Rule } from "./rules";
import { BUILT_IN_SUBJECTS, loadTargets, scheduleOf, type Target } from "./subjects";
import { failureOf } from "./waivers";

type Targets = ReadonlyMap<string, Target>;

function describeSubject(targets: Targets, id: string): QualitySubject | undefined {
  const found = targets.get(id) ?? BUILT_IN_SUBJECTS.find((subject) => subject.id === id);
  return found && { id, type: found.type, name: found.name };
}

/** Newest first, and only those on the targets. */
async function findResults(
  { db, catalog }: Stores,
  targets: Targets,
  where: Prisma.QualityResultWhereInput,
  take?: number,
): Promise<(QualityResult & Pick<ResultRow, "holdId">)[]> {
  const rows = await db.qualityResult.findMany({
    where: { ...where, subject: { in: [...targets.keys()] } },
    omit: { sample: true },
    orderBy: { id: "desc" },
    take,
  });
  const { erasures } = (await catalog.read()).workspace;
  const sampled = await db.qualityResult.findMany({
    where: { id: { in: rows.map(({ id }) => id) }, erasures, sample: { not: Prisma.DbNull } },
    select: { id: true },
  });
  return rows.flatMap(({ id, ruleId, holdId, failing, total, ...row }) => {
    const subject = describeSubject(targets, row.subject);
    if (!subject) return [];
    return {
      id: String(id),
      ruleId,
      holdId,
      subject,
      failing,
      total,
      outcome: row.outcome as QualityResult["outcome"],
      occasion: row.occasion as QualityResult["occasion"],
      reason: row.reason as Notice,
      hasRows: sampled.some((own) => own.id === id),
      at: row.at.toISOString(),
    };
  });
}

export async function listRules(stores: Stores, actor: Actor): Promise<QualityRule[]> {
  const { db } = stores;
  const targets = await loadTargets(stores, actor);
  const subject = { in: [...targets.keys()] };
  const latest = await db.qualityResult.groupBy({
    by: "ruleId",
    where: { subject },
    _max: { id: true },
  });
  const results = await findResults(stores, targets, {
    id: { in: latest.flatMap(({ _max }) => _max.id ?? []) },
  });
  const alerts = await db.alert.findMany({
    where: { openKey: { startsWith: ALERT_PREFIX }, subject },
  });
  return (await loadRules(db)).flatMap((rule) => {
    const { id, name, test, action, enabled, cron } = rule;
    const described = describeSubject(targets, rule.subject);
    if (!described) return [];
    return {
      id,
      subject: described,
      isBuiltIn: isBuiltIn(rule),
      name,
      test,
      action,
      enabled,
      cron,
      schedule: scheduleOf(rule, targets.get(rule.subject)),
      isWarning: alerts.some(({ openKey }) => openKey?.startsWith(warningKey(id))),
      last: results.find(({ ruleId }) => ruleId === id) ?? null,
      updatedAt: rule.updatedAt.toISOString(),
    };
  });
}

/** A built-in rule has no target. */
export async function findRule(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<{ rule: Rule; target: Target | undefined }> {
  const rule = (await loadRules(stores.db)).find((own) => own.id === id);
  const target = rule && (await loadTargets(stores, actor)).get(rule.subject);
  if (!rule || !(target || isBuiltIn(rule))) throw new CorralError("quality.ruleNotFound", { id });
  return { rule, target };
}

export async function readRule(stores: Stores, actor: Actor, id: string): Promise<QualityRule> {
  const rule = (await listRules(stores, actor)).find((own) => own.id === id);
  if (!rule) throw new CorralError("quality.ruleNotFound", { id });
  return rule;
}

export async function listResults(
  stores: Stores,
  actor: Actor,
  { rule, failed }: { rule?: string | undefined; failed: boolean },
): Promise<QualityResult[]> {
  if (rule !== undefined) await findRule(stores, actor, rule);
  const where = { ruleId: rule, outcome: failed ? { not: "passed" } : undefined };
  return findResults(stores, await loadTargets(stores, actor), where, QUALITY_LIMITS.results);
}

/** Whoever may not see one of its failures may not see the hold, nor override it. */
export async function findHolds(
  stores: Stores,
  actor: Actor,
): Promise<(Hold & { row: QualityHold })[]> {
  const { db } = stores;
  const rows = await db.qualityHold.findMany({
    include: { results: { omit: { sample: true } } },
    orderBy: { heldAt: "desc" },
  });
  if (rows.length === 0) return [];
  const targets = await loadTargets(stores, actor);
  const results = await findResults(stores, targets, { holdId: { not: null } });
  const busy = await db.job.findMany({
    where: {
      id: { in: rows.flatMap(({ jobId }) => jobId ?? []) },
      state: { in: ["queued", "running"] },
    },
    select: { id: true },
  });
  return rows
    .filter((row) =>
      [...row.subjects, ...row.results.map(({ subject }) => subject)].every((id) =>
        targets.has(id),
      ),
    )
    .map((row) => {
      const { id, name, jobId } = row;
      const isUnderWay = jobId === null || busy.some((job) => job.id === jobId);
      return {
        id,
        name,
        jobId,
        row,
        reason: row.reason as Notice,
        heldAt: row.heldAt.toISOString(),
        state: row.isReleased && isUnderWay ? "publishing" : "held",
        results: results.filter(({ holdId }) => holdId === id).toReversed(),
        shown: {
          jobId,
          failures: row.results.map((own) =>
            failureOf(own.ruleId, { ...own, reason: own.reason as Notice }),
          ),
        },
      };
    });
}

/** They are rows of single users, so reading them is guarded and audited as looking a user up is. */
export async function readFailingRows(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<FailingRows> {
  requireScope(actor, "users:read");
  const { db } = stores;
  const { erasures } = await db.workspace.findFirstOrThrow({ select: { erasures: true } });
  const row = await db.qualityResult.findUnique({ where: { id: BigInt(id), erasures } });
  const target = row && (await loadTargets(stores, actor)).get(row.subject);
  if (!row?.sample || !target) throw new CorralError("quality.noRows");
  await recordAudit(db, actor, {
    action: "quality.view",
    subjectType: "check",
    subjectId: row.ruleId,
    after: { name: target.name, result: id },
  });
  return failingRowsSchema.parse(row.sample);
}
