import { toJson, toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import type { Actor } from "../actor/actor";

export interface AuditEvent {
  /** Subject and verb, such as `key.revoke`. */
  action: string;
  /** By default, the subject that `action` names. */
  subjectType?: string;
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
      subjectType: subjectType ?? action.slice(0, action.indexOf(".")),
      subjectId: toStorableText(subjectId),
      before: toJson(before),
      after: toJson(after),
    },
    select: { id: true },
  });
}
