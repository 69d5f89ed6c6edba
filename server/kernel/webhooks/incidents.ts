// An incident has one alert from its beginning to its end, and webhooks hear of each of those once.
import type { Alert as AlertRow } from "#platform/db/generated/client";
import { toJson, toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import type { Notice } from "#shared/notices";
import type { Alert } from "#shared/tasks";
import { announce } from "./announce";

export interface Incident extends Pick<Alert, "subject" | "name" | "severity" | "reason"> {
  /** Identifies the incident, so that it opens one alert however often it is seen. */
  readonly key: string;
}

export function describeAlert(row: AlertRow): Alert {
  return {
    id: row.id,
    subject: row.subject,
    name: row.name,
    severity: row.severity as Alert["severity"],
    reason: row.reason as Notice,
    openedAt: row.openedAt.toISOString(),
    resolvedAt: row.resolvedAt?.toISOString() ?? null,
  };
}

function tell(
  transaction: Transaction,
  type: "alert.opened" | "alert.resolved",
  row: AlertRow,
): Promise<void> {
  const { id, reason, ...rest } = describeAlert(row);
  const data = { alertId: id, ...rest, reason: { code: reason.code, message: reason.message } };
  return announce(transaction, type, `${type} ${id}`, data);
}

/** An alert that is open already only has its name and reason brought up to date. */
export async function openAlert(
  transaction: Transaction,
  { key, subject, name, severity, reason }: Incident,
): Promise<void> {
  const data = { subject, name: toStorableText(name), severity, reason: toJson(reason) };
  const [opened] = await transaction.alert.createManyAndReturn({
    data: { ...data, openKey: key },
    skipDuplicates: true,
  });
  if (opened) await tell(transaction, "alert.opened", opened);
  else await transaction.alert.updateMany({ where: { openKey: key }, data });
}

export async function resolveAlerts(
  transaction: Transaction,
  keys: readonly string[],
): Promise<void> {
  if (keys.length === 0) return;
  const resolved = await transaction.alert.updateManyAndReturn({
    where: { openKey: { in: [...keys] } },
    data: { openKey: null, resolvedAt: new Date() },
  });
  for (const row of resolved) await tell(transaction, "alert.resolved", row);
}
