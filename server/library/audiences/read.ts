import { measureAudiences } from "#engine/counts/count";
import type { Catalog } from "#kernel/catalog/catalog";
import { findLockedDependants } from "#kernel/catalog/locks";
import { isTag, rulesOf, usesOfRule } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import {
  type Audience,
  type AudienceList,
  type AudienceQuery,
  type AudienceSummary,
  type CurrentCount,
  matchesQuery,
  ruleOfAudience,
} from "#shared/audiences";
import { CorralError } from "#shared/errors";
import type { Drawing } from "#shared/graph/drawing";
import type { RuleContent } from "#shared/rule";
import { keyOfNode, nodeId } from "#shared/tasks";
import type { LineageGraph } from "../lineage/graph";
import { loadGraph } from "../lineage/load";
import { withoutHiddenNodes } from "./hidden-nodes";
import { findVersion } from "./versions";

function describeUses(catalog: Catalog, id: string): AudienceSummary["uses"] {
  const [rule] = rulesOf(catalog.requireAudience(id));
  const { audienceIds = [], tagKeys = [] } = rule ? usesOfRule(rule) : {};
  return {
    audiences: audienceIds.map((id) => ({ id, name: catalog.findAudience(id)?.name ?? id })),
    tags: tagKeys.map((key) => ({ key, name: catalog.findTag(key)?.name ?? key })),
  };
}

function describeUsers(
  graph: LineageGraph,
  audienceId: string,
): Pick<AudienceSummary, "usedBy" | "usedByTags" | "usedByDeliveries"> {
  const id = nodeId("audience", audienceId);
  const entries = graph.usersOf(id, "rule").flatMap(({ entry }) => entry ?? []);
  return {
    usedBy: entries.flatMap((entry) => (isTag(entry) ? [] : { id: entry.id, name: entry.name })),
    usedByTags: entries.filter(isTag).map(({ key, name }) => ({ key, name })),
    usedByDeliveries: graph
      .deliveriesFedBy(id)
      .map((user) => ({ id: keyOfNode(user.id), name: user.name })),
  };
}

/** Asks nothing of the warehouse, so it answers at once. */
export async function listSummaries(stores: Stores, onlyId?: string): Promise<AudienceSummary[]> {
  const catalog = await stores.catalog.read();
  const rows = await stores.db.audience.findMany({
    where: { id: onlyId },
    omit: { rule: true },
    include: { owner: { select: { id: true, name: true } } },
    orderBy: [{ updatedAt: "desc" }, { foldedName: "asc" }],
  });
  const graph = await loadGraph(stores.db, catalog);
  const lockedDependants = findLockedDependants(catalog);
  return rows
    .filter(({ id }) => catalog.findAudience(id))
    .map((row) => ({
      id: row.id,
      name: row.name,
      description: row.description,
      kind: row.membersId === null ? "rule" : "list",
      deliveryId: catalog.findAudience(row.id)?.deliveryId ?? null,
      groupId: catalog.findAudience(row.id)?.groupId ?? null,
      owner: row.owner,
      labels: row.labels,
      archivedAt: row.archivedAt?.toISOString() ?? null,
      lock: row.lockedAt && { at: row.lockedAt.toISOString(), by: row.lockedBy ?? "" },
      version: row.version,
      savedCount: Number(row.savedCount),
      savedBy: row.savedBy,
      createdAt: row.createdAt.toISOString(),
      updatedAt: row.updatedAt.toISOString(),
      uses: describeUses(catalog, row.id),
      ...describeUsers(graph, row.id),
      usedByLocked: (lockedDependants.get(row.id) ?? []).map(({ id, name }) => ({ id, name })),
    }));
}

export async function readSummary(stores: Stores, audience: string): Promise<AudienceSummary> {
  const { id } = (await stores.catalog.read()).requireAudience(audience);
  const [summary] = await listSummaries(stores, id);
  if (!summary) throw new CorralError("audience.notFound", { audience });
  return summary;
}

/** By ID, on the current data. Audiences that no longer exist are left out. */
export async function countAudiences(
  stores: Stores,
  ids: readonly string[],
  signal?: AbortSignal,
): Promise<Record<string, CurrentCount>> {
  const catalog = await stores.catalog.read();
  const audiences = ids.flatMap((id) => catalog.findAudience(id) ?? []);
  const counts: Record<string, CurrentCount> = {};
  for await (const batch of measureAudiences(stores, catalog, audiences, { signal })) {
    for (const measured of batch) {
      const problem = measured.count === null ? measured.problem : null;
      counts[measured.audience.id] = { count: measured.count, problem };
    }
  }
  return counts;
}

export async function listAudiences(
  stores: Stores,
  query: AudienceQuery = {},
  signal?: AbortSignal,
): Promise<AudienceList> {
  const matching = (await listSummaries(stores)).filter((summary) => matchesQuery(summary, query));
  const page = matching.slice(query.offset).slice(0, query.limit);
  const counts = await countAudiences(
    stores,
    page.map(({ id }) => id),
    signal,
  );
  const audiences = page.flatMap((summary) => {
    const current = counts[summary.id];
    return current ? { ...summary, ...current } : [];
  });
  return { audiences, total: matching.length };
}

/** The current version as it was stored, neither checked nor counted, so a broken one opens too. */
export async function openAudience(
  stores: Stores,
  audience: string,
): Promise<AudienceSummary & { rule: RuleContent; drawing: Drawing | null }> {
  const summary = await readSummary(stores, audience);
  const stored = await findVersion(stores, summary, summary.version);
  const drawing = stored.drawing as Drawing | null;
  return {
    ...summary,
    rule: (stored.rule as RuleContent | null) ?? ruleOfAudience(summary.id),
    drawing: drawing && withoutHiddenNodes(await stores.catalog.read(), drawing),
  };
}

export async function getAudience(
  stores: Stores,
  audience: string,
  signal?: AbortSignal,
): Promise<Audience> {
  const { drawing: _drawing, ...opened } = await openAudience(stores, audience);
  const current = (await countAudiences(stores, [opened.id], signal))[opened.id];
  if (!current) throw new CorralError("audience.notFound", { audience });
  return { ...opened, ...current };
}
