import { isRefusal } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { isDrift, isLoadAge, type QualityTest } from "#shared/quality";
import { measureSql } from "./custom-sql";
import type { Examination, Measurement, Subject } from "./data";
import { measureDistribution, measureVolume } from "./drift";
import type { Rule } from "./rules";
import { measureTally } from "./tallies";
import { measureConsistency, measureFreshness } from "./timely";

export interface Finding extends Omit<Measurement, "params" | "isFailed"> {
  readonly rule: Rule;
  readonly subject: string;
  readonly name: string;
  readonly outcome: "passed" | "warned" | "blocked" | "overridden";
  readonly reason: Notice;
}

/** A warehouse table's earlier size is known only from the rule's own history. */
async function sizeBefore(
  { stores }: Examination,
  ruleId: string,
  { id: subject, before }: Subject,
): Promise<number | undefined> {
  if (before) return before.size();
  const last = await stores.db.qualityResult.findFirst({
    where: { ruleId, subject, outcome: { not: "blocked" }, total: { not: null } },
    orderBy: { id: "desc" },
    select: { total: true },
  });
  return last?.total ?? undefined;
}

export async function measure(
  examination: Examination,
  { id, test }: Pick<Rule, "id" | "test">,
  subject: Subject,
): Promise<Measurement> {
  switch (test.type) {
    case "volume":
      return measureVolume(subject, await sizeBefore(examination, id, subject), test);
    case "distribution":
      return measureDistribution(examination, subject, test);
    case "fresh":
      return measureFreshness(examination, subject, test, new Date());
    case "consistent":
      return measureConsistency(examination, subject, test, new Date());
    case "sql":
      return measureSql(examination, subject.data, subject.before, test);
    default:
      return measureTally(examination, subject.data, test);
  }
}

/** A stream's updates wait only for what can stop them or needs both sides. A schedule sees to the rest. */
export function runsWithLoad({ test, action }: Rule, isContinuous: boolean): boolean {
  if (!isContinuous) return !isLoadAge(test);
  return isDrift(test) || (action === "block" && !isTimely(test));
}

export function isTimely({ type }: QualityTest): boolean {
  return type === "fresh" || type === "consistent";
}

/** An update is not held for the failing rows that were there before it. */
async function isToBlame(
  examination: Examination,
  rule: Rule,
  { id, before, isPartial }: Subject,
  { failing = 0, digests = [] }: Measurement,
): Promise<boolean> {
  if (!isPartial || !before || isDrift(rule.test) || isTimely(rule.test)) return true;
  const earlier = await measure(examination, rule, { id, data: before, before });
  const known = earlier.digests && new Set(earlier.digests);
  // One row of a query's result can stand for any number of users.
  return failing > (earlier.failing ?? 0) || digests.some((digest) => known && !known.has(digest));
}

/** A rule that cannot be checked has failed. Outside a load there is nothing to block. */
export async function judge(
  examination: Examination,
  rule: Rule,
  subject: Subject,
  occasion: "load" | "check",
): Promise<Finding> {
  const { name } = subject.data;
  const about = { rule, subject: subject.id, name };
  const mayBlock = occasion === "load" && rule.action === "block";
  try {
    const measured = await measure(examination, rule, subject);
    const { isFailed, params, ...figures } = measured;
    const blocks = isFailed && mayBlock && (await isToBlame(examination, rule, subject, measured));
    const outcome = blocks ? "blocked" : isFailed ? "warned" : "passed";
    return { ...about, ...figures, outcome, reason: notice("quality.found", { name, ...params }) };
  } catch (error) {
    examination.signal?.throwIfAborted();
    if (!isRefusal(error)) throw error;
    const reason = notice("quality.found", { name, finding: "error", reason: error.message });
    return { ...about, outcome: mayBlock ? "blocked" : "warned", reason };
  }
}
