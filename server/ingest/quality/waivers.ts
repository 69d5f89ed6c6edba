// An override lets through the failures that were shown, and none that is different or much worse.
import type { Notice } from "#shared/notices";
import type { Failure } from "#shared/quality";

/** An overridden load reads its origin again, which may have moved a little, but not this much. */
const WORSENING = 0.05;

interface Found {
  readonly subject: string;
  readonly reason: Notice;
  readonly share?: number | null | undefined;
  readonly failing?: number | null | undefined;
}

export function failureOf(ruleId: string, { subject, reason, share, failing }: Found): Failure {
  const { finding, before, after } = reason.params;
  const kind =
    finding === "volume" ? (Number(after) < Number(before) ? "fall" : "rise") : String(finding);
  return { ruleId, subject, kind, share: share ?? null, failing: failing ?? null };
}

export function isWaived(failure: Failure, waivers: readonly Failure[]): boolean {
  const { ruleId, subject, kind, share, failing } = failure;
  return waivers.some(
    (waiver) =>
      waiver.ruleId === ruleId &&
      waiver.subject === subject &&
      waiver.kind === kind &&
      (share === null
        ? (failing ?? 0) <= (waiver.failing ?? 0) * (1 + WORSENING)
        : share <= (waiver.share ?? 0) + WORSENING),
  );
}
