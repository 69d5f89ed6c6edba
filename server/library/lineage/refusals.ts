// Refuses to delete or change what is in use. Users that the actor may not see count, but are not named.

import type { Catalog, CatalogAudience, CatalogTag } from "#kernel/catalog/catalog";
import { isInView, nameDependants } from "#kernel/catalog/dependants";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { NoticeCode } from "#shared/notices";
import { kindOfNode, nodeId } from "#shared/tasks";
import { idOfConnection, idOfEntry, type LineageGraph, type User } from "./graph";
import { graphOfCatalog, loadGraph } from "./load";

function nameUsers(view: Catalog, users: readonly User[]): ReturnType<typeof nameDependants> {
  return nameDependants(
    view,
    users.flatMap(({ entry }) => entry ?? []),
  );
}

function refuseIfConsentNeeds(graph: LineageGraph, id: string, name: string): void {
  const presets = graph.presetsNeeding(id);
  if (presets.length > 0)
    throw new CorralError("consent.needs", { name, presets: presets.join(", ") });
}

function refuseIfRulesName(
  graph: LineageGraph,
  view: Catalog,
  tag: CatalogTag,
  code: NoticeCode,
): void {
  refuseIfConsentNeeds(graph, idOfEntry(tag), tag.name);
  const users = graph.usersOf(idOfEntry(tag), "rule");
  if (users.length > 0) throw new CorralError(code, { tag: tag.key, ...nameUsers(view, users) });
}

/** For a change, such as of its kind, after which the conditions on a tag would mean something else. */
export function refuseIfTagInRules(view: Catalog, tag: CatalogTag, code: NoticeCode): void {
  refuseIfRulesName(graphOfCatalog(view.whole), view, tag, code);
}

/** For deleting a tag, or emptying it. */
export async function refuseIfTagInUse(
  db: Transaction,
  view: Catalog,
  tag: CatalogTag,
  code: NoticeCode,
): Promise<void> {
  const graph = await loadGraph(db, view.whole);
  refuseIfRulesName(graph, view, tag, code);
  const deliveries = graph
    .usersOf(idOfEntry(tag), "column")
    .map(({ name, entry }) => (entry && isInView(view, entry) ? name : "…"));
  if (deliveries.length > 0) {
    throw new CorralError("delivery.needsTag", { tag: tag.key, deliveries: deliveries.join(", ") });
  }
  refuseIfApproved(graph, view, idOfEntry(tag), tag.key);
}

function refuseIfApproved(graph: LineageGraph, view: Catalog, id: string, name: string): void {
  const [user] = graph.usersOf(id, "approved");
  if (!user) return;
  const delivery = user.entry && isInView(view, user.entry) ? user.name : "…";
  throw new CorralError("approval.needsIt", { name, delivery });
}

/** A holdout's members are the only record of who is held out, so they stay while anything is set against them. */
function refuseIfSetAgainst(graph: LineageGraph, view: Catalog, audience: CatalogAudience): void {
  const { id, name, holdoutOf } = audience;
  if (holdoutOf !== id) return;
  const audiences = graph.usersOf(idOfEntry(audience), "holdout");
  if (audiences.length > 0)
    throw new CorralError("audience.isHoldout", { name, ...nameUsers(view, audiences) });
  const snapshots = graph.usersOf(idOfEntry(audience), "snapshot").length;
  if (snapshots > 0) throw new CorralError("audience.isHoldoutOfSnapshots", { name, snapshots });
}

/** For replacing an audience's stored members. */
export async function refuseIfHoldoutInUse(
  db: Transaction,
  view: Catalog,
  audience: CatalogAudience,
): Promise<void> {
  if (audience.holdoutOf) refuseIfSetAgainst(await loadGraph(db, view.whole), view, audience);
}

export async function refuseIfAudienceInUse(
  db: Transaction,
  view: Catalog,
  audience: CatalogAudience,
): Promise<void> {
  const graph = await loadGraph(db, view.whole);
  const id = idOfEntry(audience);
  const { name } = audience;
  const delivery = [...graph.usersOf(id, "sends"), ...graph.usersOf(id, "arm")].find(
    (user) => kindOfNode(user.id) === "delivery",
  );
  if (delivery) throw new CorralError("audience.inDelivery", { name, delivery: delivery.name });
  refuseIfConsentNeeds(graph, id, name);
  refuseIfSetAgainst(graph, view, audience);
  const users = graph.usersOf(id, "rule");
  if (users.length > 0)
    throw new CorralError("audience.inUse", { name, ...nameUsers(view, users) });
  refuseIfApproved(graph, view, id, name);
}

export async function refuseIfLookupInUse(
  db: Transaction,
  view: Catalog,
  table: string,
): Promise<void> {
  const graph = await loadGraph(db, view.whole);
  const id = nodeId("lookup", table);
  const users = graph.usersOf(id, "rule");
  if (users.length > 0) throw new CorralError("lookup.inUse", { table, ...nameUsers(view, users) });
  refuseIfConsentNeeds(graph, id, table);
  refuseIfApproved(graph, view, id, table);
  const metrics = graph.usersOf(id, "query").map(({ name }) => `“${name}”`);
  if (metrics.length > 0) {
    throw new CorralError("lookup.inUse", {
      table,
      count: metrics.length,
      dependants: metrics.join(", "),
    });
  }
}

export async function refuseIfMetricInUse(
  db: Transaction,
  view: Catalog,
  { id, name }: { id: string; name: string },
): Promise<void> {
  const users = (await loadGraph(db, view.whole)).usersOf(nodeId("metric", id), "loadedBy");
  if (users.length > 0) throw new CorralError("metric.inUse", { name, ...nameUsers(view, users) });
}

export async function refuseIfConnectionInUse(
  db: Transaction,
  view: Catalog,
  { id, name }: { id: string; name: string },
): Promise<void> {
  const graph = await loadGraph(db, view.whole);
  const [user] = graph.usersOf(idOfConnection(id), "connection");
  if (user) throw new CorralError("connection.inUse", { name, user: user.name });
  if (graph.usersOf(idOfConnection(id), "check").length > 0)
    throw new CorralError("connection.inUseByRule", { name });
}
