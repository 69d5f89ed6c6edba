// Decides from a load's findings whether it is published or held.
import { hash } from "node:crypto";
import { recordAudit } from "#kernel/audit/record";
import type { WriteContext } from "#kernel/jobs/context";
import { openAlert, resolveAlerts } from "#kernel/webhooks/incidents";
import type { QualityHold } from "#platform/db/generated/client";
import { toJson, toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { type Failure, failuresSchema, isDrift } from "#shared/quality";
import type { Examination } from "./data";
import type { Finding } from "./judge";
import {
  type Evidence,
  findOpen,
  gatherEvidence,
  holdKey,
  recordFindings,
  rowOf,
  stillAsked,
  trimHistory,
  warningKey,
} from "./record";
import { failureOf, isWaived } from "./waivers";

const FILE_PREFIX = "file ";

export interface Load {
  /** The source or behaviour tag whose load it is. A file has none. */
  readonly owner?: string | undefined;
  /** Tells apart those of the owner's loads that do not make up for one another. */
  readonly part?: string | undefined;
  readonly name: string;
  /** The tags that it writes. */
  readonly tags: readonly string[];
  readonly isContinuous: boolean;
  /** Whoever started it has asked for it to be published whatever the rules say. */
  readonly isOverridden?: boolean | undefined;
}

export interface Passage {
  readonly warnings: readonly Notice[];
  /** Part of the transaction that publishes the load. */
  commit(transaction: Transaction): Promise<void>;
}

export const UNCHECKED: Passage = { warnings: [], async commit() {} };

function keyOf({ owner, part }: Load): string | undefined {
  return owner && [owner, ...(part ? [part] : [])].join(" ");
}

async function findWaivers({ stores, jobId }: WriteContext, load: Load): Promise<Failure[]> {
  const own = await stores.db.qualityHold.findFirst({
    where: jobId ? { jobId } : { key: keyOf(load) ?? "", jobId: null },
  });
  return failuresSchema.parse(own?.waivers ?? []);
}

export async function removeHolds(transaction: Transaction, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  await transaction.qualityHold.deleteMany({ where: { id: { in: [...ids] } } });
  await resolveAlerts(transaction, ids.map(holdKey));
}

/** A stream is held again every few seconds, which is still one result. */
async function attach(
  transaction: Transaction,
  { id: holdId }: QualityHold,
  blocked: readonly Evidence[],
  isRepeat: boolean,
): Promise<void> {
  const { qualityResult } = transaction;
  const kept: bigint[] = [];
  for (const finding of blocked) {
    const data = { ...rowOf(finding, "load"), holdId };
    const where = { holdId, ruleId: data.ruleId, subject: data.subject };
    const select = { id: true } as const;
    const [same] = isRepeat ? await qualityResult.updateManyAndReturn({ where, data, select }) : [];
    kept.push((same ?? (await qualityResult.create({ data, select }))).id);
  }
  await qualityResult.updateMany({
    where: { holdId, id: { notIn: kept } },
    data: { holdId: null },
  });
  await trimHistory(transaction, blocked);
}

/** Files that fail on the same tags count as attempts at one load, and only the latest is held. */
async function hold(
  transaction: Transaction,
  jobId: string | null,
  load: Load,
  blocked: readonly [Evidence, ...Evidence[]],
): Promise<Notice> {
  const [first] = blocked;
  const subjects = load.owner ? [load.owner] : [...new Set(blocked.map((own) => own.subject))];
  const key = keyOf(load) ?? FILE_PREFIX + hash("sha256", subjects.toSorted().join(), "base64url");
  const { qualityHold } = transaction;
  const others = jobId ? await qualityHold.findMany({ where: { jobId, key: { not: key } } }) : [];
  await removeHolds(
    transaction,
    others.map(({ id }) => id),
  );
  const earlier = await qualityHold.findUnique({ where: { key } });
  const isRepeat = earlier?.jobId === jobId;
  const params = { ...first.reason.params, others: blocked.length - 1 };
  const reason = notice("quality.blocked", params);
  const data = {
    subjects,
    tags: [...load.tags],
    jobId,
    name: toStorableText(load.name),
    reason: toJson(reason),
    isReleased: false,
    ...(!isRepeat && { waivers: others[0]?.waivers ?? [], heldAt: new Date() }),
  };
  const row = await qualityHold.upsert({ where: { key }, create: { key, ...data }, update: data });
  await attach(transaction, row, await stillAsked(transaction, blocked), isRepeat && !jobId);
  const [subject = first.subject] = subjects;
  await openAlert(transaction, {
    key: holdKey(row.id),
    subject,
    reason,
    severity: "broken",
    name: load.name,
  });
  return reason;
}

/** A held file would overwrite what has been loaded into its tags since. */
async function endHolds(transaction: Transaction, jobId: string | null, load: Load): Promise<void> {
  const holds = await transaction.qualityHold.findMany({
    select: { id: true, key: true, jobId: true, tags: true },
  });
  const isOutdated = ({ key, tags }: Pick<QualityHold, "key" | "tags">): boolean =>
    key.startsWith(FILE_PREFIX) &&
    !load.isContinuous &&
    tags.some((tag) => load.tags.includes(tag));
  const over = holds.filter(
    (own) => own.key === keyOf(load) || (jobId !== null && own.jobId === jobId) || isOutdated(own),
  );
  await removeHolds(
    transaction,
    over.map(({ id }) => id),
  );
}

/** A stream's updates would flood the history, so only what begins or ends an incident is kept. */
async function worthKeeping(db: Transaction, findings: readonly Finding[]): Promise<Finding[]> {
  const keyOfWarning = ({ rule, subject }: Finding): string => warningKey(rule.id, subject);
  const drifts = findings.filter(({ rule }) => isDrift(rule.test));
  const open = await findOpen(db, drifts.map(keyOfWarning));
  return findings.filter(
    (own) =>
      own.outcome === "overridden" ||
      (drifts.includes(own) && (own.outcome === "warned") !== open.has(keyOfWarning(own))),
  );
}

/** Throws `quality.blocked`, having recorded the hold, unless the load may be published. */
export async function passGate(
  context: WriteContext,
  examination: Examination,
  load: Load,
  given: readonly Finding[],
): Promise<Passage> {
  const { stores, actor, jobId } = context;
  const isBlocked = ({ outcome }: Finding): boolean => outcome === "blocked";
  const waivers = given.some(isBlocked) ? await findWaivers(context, load) : [];
  const findings = given.map(
    (own): Finding =>
      isBlocked(own) && (load.isOverridden || isWaived(failureOf(own.rule.id, own), waivers))
        ? { ...own, outcome: "overridden" }
        : own,
  );

  const [first, ...rest] = await gatherEvidence(examination, findings.filter(isBlocked));
  if (first) {
    context.signal.throwIfAborted();
    const { params } = await stores.db.$transaction((transaction) =>
      hold(transaction, jobId, load, [first, ...rest]),
    );
    throw new CorralError("quality.blocked", params);
  }

  const kept = load.isContinuous ? await worthKeeping(stores.db, findings) : findings;
  const evidence = await gatherEvidence(examination, kept);
  const overridden = findings.filter(({ outcome }) => outcome === "overridden");
  return {
    warnings: findings.flatMap(({ outcome, reason }) => (outcome === "passed" ? [] : reason)),
    async commit(transaction) {
      await endHolds(transaction, jobId, load);
      await recordFindings(transaction, evidence, "load");
      if (jobId === null || !load.isOverridden || overridden.length === 0) return;
      await recordAudit(transaction, actor, {
        action: "quality.override",
        subjectType: "job",
        subjectId: jobId,
        after: { name: load.name, failures: overridden.map(({ reason }) => reason.message) },
      });
    },
  };
}
