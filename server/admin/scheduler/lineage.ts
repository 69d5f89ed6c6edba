import type { Actor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { loadGraph } from "#library/lineage/load";
import type { Notice } from "#shared/notices";
import type { Health, Lineage } from "#shared/tasks";
import { listAlerts } from "./alerts";
import { listTasks, visibilityTo } from "./read";

export async function readLineage(stores: Stores, actor: Actor): Promise<Lineage> {
  const graph = await loadGraph(stores.db, await stores.catalog.read());
  const isVisible = await visibilityTo(stores, actor);

  // The worse comes later, and so stays.
  const healths = new Map<string, { health: Health; reason: Notice | null }>();
  for (const { id, state, reason } of await listTasks(stores, actor)) {
    if (state === "waiting") healths.set(id, { health: "waiting", reason });
  }
  const open = (await listAlerts(stores, actor)).filter(({ resolvedAt }) => resolvedAt === null);
  for (const health of ["warning", "broken"] as const) {
    for (const { subject, severity, reason } of open) {
      if (severity === health) healths.set(subject, { health, reason });
    }
  }

  const isBroken = (id: string): boolean => healths.get(id)?.health === "broken";
  const nodes = [...graph.nodes.values()].filter(({ id }) => isVisible(id));
  return {
    nodes: nodes.map(({ id, kind, name }) => ({
      id,
      kind,
      name,
      inputs: graph.inputsOf(id).filter((input) => isVisible(input)),
      ...(healths.get(id) ?? { health: "ok", reason: null }),
      affectedBy: graph.ancestorsOf(id).flatMap((own) => (isBroken(own.id) ? own.id : [])),
    })),
  };
}
