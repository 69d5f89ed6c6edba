import type { Actor } from "../auth/actor";
import { toJson, toStorableText } from "../db/json";
import type { Transaction } from "../db/types";

export interface AuditEvent {
  /** Subject and verb, such as `key.revoke`. */
  action: string;
  subjectType: string;
  subjectId: string;
  before?: unknown;
  after?: unknown;
}

/** Takes the change's own transaction, so that neither is ever stored without the other. */
export async function recordAudit(
  transaction: Transaction,
  actor: Actor,
  { action, subjectType, subjectId, before, after }: AuditEvent,
): Promise<void> {
  await transaction.auditEntry.create({
    data: {
      actorId: actor.id,
      actorName: actor.name,
      actorKind: actor.kind,
      action,
      subjectType,
      subjectId: toStorableText(subjectId),
      before: toJson(before),
      after: toJson(after),
    },
    select: { id: true },
  });
}
