import { chunk } from "es-toolkit";
import { openAlert, resolveAlerts } from "#kernel/webhooks/incidents";
import { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { type FailingRows, QUALITY_LIMITS } from "#shared/quality";
import type { Examination } from "./data";
import type { Finding } from "./judge";

export const ALERT_PREFIX = "quality ";
/** How many keep their failing rows: of one load's findings, and of one rule's results. */
const SAMPLED = { findings: 20, results: 5 };
const CELL_CHARACTERS = 200;
const RESULTS_PER_STATEMENT = 100;

export function warningKey(ruleId: string, subject = ""): string {
  return `${ALERT_PREFIX}rule ${ruleId} ${subject}`;
}

export function holdKey(holdId: string): string {
  return `${ALERT_PREFIX}hold ${holdId}`;
}

/** Ends the open alerts that match. */
export async function endAlerts(
  transaction: Transaction,
  where: Prisma.AlertWhereInput,
): Promise<void> {
  const open = await transaction.alert.findMany({ where });
  await resolveAlerts(
    transaction,
    open.flatMap(({ openKey }) => openKey ?? []),
  );
}

/** Those of the keys under which an alert is open. */
export async function findOpen(db: Transaction, keys: string[]): Promise<Set<string | null>> {
  if (keys.length === 0) return new Set();
  const open = await db.alert.findMany({ where: { openKey: { in: keys } } });
  return new Set(open.map(({ openKey }) => openKey));
}

/** A finding with its failing rows, which can only be read while the data is there. */
export type Evidence = Finding & {
  readonly rows: FailingRows | undefined;
  readonly erasures: number;
};

export async function gatherEvidence(
  { catalog }: Examination,
  findings: readonly Finding[],
): Promise<Evidence[]> {
  const failed = findings.filter(({ outcome }) => outcome !== "passed").slice(0, SAMPLED.findings);
  const gathered: Evidence[] = [];
  for (const finding of findings) {
    const sample = failed.includes(finding) ? await finding.sample?.() : undefined;
    const rows = sample?.rows.map((row) =>
      row.map((cell) => cell?.slice(0, CELL_CHARACTERS) ?? null),
    );
    gathered.push({
      ...finding,
      rows: sample && rows?.length ? { columns: sample.columns, rows } : undefined,
      erasures: catalog.workspace.erasures,
    });
  }
  return gathered;
}

export function rowOf(
  { rule, subject, outcome, reason, rows, erasures, failing, total, share }: Evidence,
  occasion: "load" | "check",
): Prisma.QualityResultCreateManyInput {
  return {
    ruleId: rule.id,
    subject,
    outcome,
    occasion,
    erasures,
    at: new Date(),
    failing: failing ?? null,
    total: total ?? null,
    share: share ?? null,
    reason: toJson(reason),
    sample: toJson(rows),
  };
}

/** The findings whose rule has not been removed or changed since. A lock keeps those rules until the transaction ends. */
export async function stillAsked<Own extends Finding>(
  transaction: Transaction,
  findings: readonly Own[],
): Promise<Own[]> {
  if (findings.length === 0) return [];
  const rules = await transaction.$queryRaw<{ id: string; updatedAt: Date }[]>`
    SELECT id, "updatedAt" FROM "QualityRule"
    WHERE id = ANY(${findings.map(({ rule }) => rule.id)}::text[]) FOR KEY SHARE`;
  const changes = new Map(rules.map(({ id, updatedAt }) => [id, updatedAt.getTime()]));
  return findings.filter(({ rule }) => changes.get(rule.id) === rule.updatedAt.getTime());
}

export async function trimHistory(
  transaction: Transaction,
  findings: readonly Finding[],
): Promise<void> {
  const ranked = Prisma.sql`
    SELECT id, "holdId", sample IS NOT NULL AS sampled,
      row_number() OVER (PARTITION BY "ruleId", subject ORDER BY id DESC) AS place,
      count(sample) OVER (PARTITION BY "ruleId", subject ORDER BY id DESC) AS samples
    FROM "QualityResult"
    WHERE "ruleId" = ANY(${[...new Set(findings.map(({ rule }) => rule.id))]}::text[])
      AND subject = ANY(${findings.map(({ subject }) => subject)}::text[])`;
  await transaction.$executeRaw`
    WITH ranked AS (SELECT * FROM (${ranked}) own WHERE "holdId" IS NULL),
      removed AS (DELETE FROM "QualityResult" WHERE id IN (SELECT id FROM ranked WHERE place > ${QUALITY_LIMITS.results}))
    UPDATE "QualityResult" SET sample = NULL
    WHERE id IN (SELECT id FROM ranked WHERE sampled AND samples > ${SAMPLED.results} AND place <= ${QUALITY_LIMITS.results})`;
}

/** For data that is served. A warning is an incident until the same rule passes. */
export async function recordFindings(
  transaction: Transaction,
  given: readonly Evidence[],
  occasion: "load" | "check",
): Promise<void> {
  const findings = await stillAsked(transaction, given);
  if (findings.length === 0) return;
  // A wide file has a finding for each of its tags.
  for (const some of chunk(findings, RESULTS_PER_STATEMENT))
    await transaction.qualityResult.createMany({ data: some.map((own) => rowOf(own, occasion)) });
  await trimHistory(transaction, findings);
  for (const { rule, subject, name, reason, outcome } of findings) {
    if (outcome !== "warned") continue;
    const key = warningKey(rule.id, subject);
    await openAlert(transaction, { key, subject, name, severity: "warning", reason });
  }
  await resolveAlerts(
    transaction,
    findings.flatMap(({ rule, subject, outcome }) =>
      outcome === "passed" ? warningKey(rule.id, subject) : [],
    ),
  );
}

/** Failing rows may be those of users who have been erased since. */
export async function dropOutdatedSamples(db: Transaction): Promise<void> {
  await db.$executeRaw`
    UPDATE "QualityResult" SET sample = NULL
    WHERE sample IS NOT NULL AND erasures < (SELECT erasures FROM "Workspace")`;
}
