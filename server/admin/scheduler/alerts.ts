import type { Actor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { describeAlert } from "#kernel/webhooks/incidents";
import type { Alert } from "#shared/tasks";
import { visibilityTo } from "./read";

const LATEST_RESOLVED = 100;

export async function listAlerts(stores: Stores, actor: Actor): Promise<Alert[]> {
  const { alert } = stores.db;
  const orderBy = { openedAt: "desc" } as const;
  const rows = [
    ...(await alert.findMany({ where: { resolvedAt: null }, orderBy })),
    ...(await alert.findMany({
      where: { resolvedAt: { not: null } },
      orderBy,
      take: LATEST_RESOLVED,
    })),
  ];
  const isVisible = await visibilityTo(stores, actor);
  return rows
    .map(describeAlert)
    .filter(({ subject, name, reason }) =>
      isVisible(subject, [name, ...Object.values(reason.params)]),
    );
}
