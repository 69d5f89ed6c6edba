// Reads the graph from the definitions themselves, so that no feature has to declare what it uses.

import type { Catalog } from "#kernel/catalog/catalog";
import { formulaInputsOf, rulesOf, usesOfRule } from "#kernel/catalog/uses";
import type { Transaction } from "#platform/db/types";
import { approvedSchema } from "#shared/approved";
import { behaviourDefinitionSchema, namedValueOf } from "#shared/behaviours";
import { remoteSchema } from "#shared/destinations";
import { IDENTITY_TASK } from "#shared/identity";
import { metricTagDefinitionSchema } from "#shared/metric-tags";
import { metricDefinitionSchema } from "#shared/metrics";
import { type Format, formatSchema, idsOf } from "#shared/packages";
import type { RuleContent } from "#shared/rule";
import { tagsLoadedBy } from "#shared/source-tags";
import { sourceDefinitionSchema } from "#shared/sources";
import { keyOfNode, nodeId } from "#shared/tasks";
import { foldName } from "#shared/text";
import { type GraphNode, idOfConnection, idOfEntry, LineageGraph } from "./graph";

const LATEST_PACKAGES = 50;

function idsOfTags(catalog: Catalog, keys: readonly string[]): string[] {
  return keys.flatMap((key) => catalog.findTag(key) ?? []).map(idOfEntry);
}

function namedByRules(catalog: Catalog, rules: readonly RuleContent[]): string[] {
  return rules
    .map(usesOfRule)
    .flatMap(({ tagKeys, audienceIds, eventKeys, lookups, identifierTypes }) => [
      ...idsOfTags(catalog, tagKeys),
      ...audienceIds.map((id) => nodeId("audience", id)),
      ...eventKeys.map((key) => nodeId("event", key)),
      ...lookups.map((name) => nodeId("lookup", name)),
      ...identifierTypes.map((key) => nodeId("identifier", key)),
    ]);
}

/** The part of the graph that needs no query: rules, consent rules, arms and holdouts. */
export function graphOfCatalog(catalog: Catalog): LineageGraph {
  const graph = new LineageGraph();
  for (const { key, name } of catalog.workspace.events.names.values())
    graph.add("event", key, name);
  for (const name of catalog.workspace.lookups.keys()) graph.add("lookup", name, name);
  for (const type of catalog.identifierTypes)
    if (!type.hash && catalog.loadedForms(type).length > 0)
      graph.add("identifier", type.key, type.name);
  for (const tag of catalog.tags) {
    const node = graph.add("tag", tag.id, tag.name, tag);
    if (tag.source.id) graph.connect(node, "loadedBy", [nodeId("source", tag.source.id)]);
    graph.connect(node, "rule", namedByRules(catalog, rulesOf(tag)));
    graph.connect(node, "rule", formulaInputsOf(catalog, tag).map(idOfEntry));
  }
  for (const audience of catalog.audiences) {
    const { id, name, deliveryId, members, holdoutOf, holdoutIds = [] } = audience;
    const node = graph.add("audience", id, name, audience);
    if (deliveryId) graph.connect(node, "loadedBy", [nodeId("delivery", deliveryId)]);
    graph.connect(node, "rule", namedByRules(catalog, rulesOf(audience)));
    if (members && !holdoutOf)
      graph.connect(
        node,
        "holdout",
        holdoutIds.map((own) => nodeId("audience", own)),
      );
  }
  for (const [preset, rule] of catalog.workspace.consent) {
    graph.connect(
      { id: `preset:${preset}`, name: preset },
      "consent",
      namedByRules(catalog, [rule]),
    );
  }
  return graph;
}

async function addSources(graph: LineageGraph, db: Transaction, catalog: Catalog): Promise<void> {
  for (const source of await db.source.findMany({ orderBy: { foldedName: "asc" } })) {
    const { id, name, cron, eventKeys, knownKeys } = source;
    const { origin, mapping } = sourceDefinitionSchema.parse({
      name,
      cron,
      origin: source.origin,
      mapping: source.mapping,
    });
    const node = graph.add("source", id, name);
    const connections = [
      "connection" in origin ? origin.connection : [],
      ("ready" in origin && origin.ready?.connection) || [],
    ];
    graph.connect(node, "connection", connections.flat().map(idOfConnection));

    const loaded = eventKeys.map((key) => graph.add("event", key, key));
    if (mapping.type === "lookup") loaded.push(graph.add("lookup", mapping.table, mapping.table));
    if (mapping.type === "events" && mapping.eventName) {
      const key = foldName(mapping.eventName);
      loaded.push(graph.add("event", key, key));
    }
    if (mapping.type === "users") {
      // A tag records only the source that loaded it last, so the others are found by their mappings.
      const tagIds = idsOfTags(catalog, tagsLoadedBy(mapping, knownKeys));
      loaded.push(...tagIds.flatMap((tagId) => graph.nodes.get(tagId) ?? []));
      for (const { type } of mapping.identifiers) {
        const [key = type] = foldName(type).split(":");
        const known = catalog.identifierTypes.find((each) => each.key === key);
        loaded.push(graph.add("identifier", key, known?.name ?? key));
      }
    }
    for (const each of loaded) graph.connect(each, "loadedBy", [node.id]);
  }
}

async function addIdentityRule(
  graph: LineageGraph,
  db: Transaction,
  catalog: Catalog,
): Promise<void> {
  const types = (await db.identityRule.findFirst())?.by ?? [];
  if (types.length === 0 && !catalog.workspace.everyone.merged) return;
  const node = graph.add(IDENTITY_TASK.kind, keyOfNode(IDENTITY_TASK.id), IDENTITY_TASK.name);
  graph.connect(
    node,
    "rule",
    types.map((key) => nodeId("identifier", key)),
  );
}

async function addMetrics(graph: LineageGraph, db: Transaction): Promise<void> {
  const everyEvent = [...graph.nodes.values()].flatMap(({ id, kind }) =>
    kind === "event" ? id : [],
  );
  for (const metric of await db.metric.findMany({ orderBy: { foldedName: "asc" } })) {
    const { query, events, engagement, redis } = metricDefinitionSchema.parse(metric.definition);
    const node = graph.add("metric", metric.id, metric.name);
    // Any word of the query may be a table's name. Those that are not lead to no node.
    const tables = new Set([
      ...(query.match(/\w+/g) ?? []),
      ...(engagement?.lookup ? [engagement.lookup.table] : []),
    ]);
    const listed = events.map((event) => nodeId("event", foldName(event)));
    if (tables.has("events")) graph.connect(node, "query", listed.length > 0 ? listed : everyEvent);
    graph.connect(
      node,
      "query",
      [...tables].map((table) => nodeId("lookup", table)),
    );
    if (redis) graph.connect(node, "connection", [idOfConnection(redis.connection)]);
  }
}

async function addMetricTags(graph: LineageGraph, db: Transaction): Promise<void> {
  for (const { tagId, definition } of await db.recipe.findMany()) {
    const metric = metricTagDefinitionSchema.safeParse(definition).data?.metric;
    const node = graph.nodes.get(nodeId("tag", tagId));
    if (node && metric) graph.connect(node, "loadedBy", [nodeId("metric", metric)]);
  }
}

async function addBehaviours(
  graph: LineageGraph,
  db: Transaction,
  catalog: Catalog,
): Promise<void> {
  for (const { tagId, definition } of await db.behaviour.findMany()) {
    const { event, where, lookup, by } = behaviourDefinitionSchema.parse(definition);
    const rule: RuleContent = { version: 1, root: { type: "event", event, where } };
    const node = graph.nodes.get(nodeId("tag", tagId));
    const columns = [lookup, ...by.map((own) => namedValueOf(own).lookup)];
    const tables = columns.flatMap((own) => (own ? nodeId("lookup", own.table) : []));
    if (node) graph.connect(node, "rule", [...namedByRules(catalog, [rule]), ...tables]);
  }
}

function connectFormat(
  graph: LineageGraph,
  catalog: Catalog,
  node: GraphNode,
  format: Format,
): void {
  const consent = catalog.workspace.consent.get(format.preset);
  graph.connect(
    node,
    "output",
    idsOf(format).map(({ idType }) => nodeId("identifier", idType)),
  );
  // A package's files are written already, so it keeps no tag from being deleted.
  graph.connect(
    node,
    node.kind === "delivery" ? "column" : "output",
    idsOfTags(catalog, format.columns),
  );
  graph.connect(node, "output", namedByRules(catalog, consent ? [consent] : []));
}

async function addDeliveries(
  graph: LineageGraph,
  db: Transaction,
  catalog: Catalog,
): Promise<void> {
  const deliveries = await db.delivery.findMany({
    include: { outputs: { include: { syncs: { include: { destination: true } } } }, arms: true },
    orderBy: { foldedName: "asc" },
  });
  for (const { id, name, audienceId, outputs, arms, approved } of deliveries) {
    const audience = catalog.findAudience(audienceId);
    if (!audience) continue;
    const node = graph.add("delivery", id, name, audience);
    graph.connect(node, "sends", [idOfEntry(audience)]);
    graph.connect(node, "approved", approvedSchema.nullable().parse(approved)?.uses ?? []);
    graph.connect(
      node,
      "arm",
      arms.map((arm) => nodeId("audience", arm.audienceId)),
    );
    for (const { format, syncs } of outputs) {
      connectFormat(graph, catalog, node, formatSchema.parse(format));
      for (const sync of syncs) {
        const title = `${sync.destination.name} · ${remoteSchema.parse(sync.remote).name}`;
        graph.connect(graph.add("sync", sync.id, title), "sends", [node.id]);
      }
    }
  }
}

/** A delivery stands for its own packages, so these are the ones that were built by themselves. */
async function addPackages(graph: LineageGraph, db: Transaction, catalog: Catalog): Promise<void> {
  const packages = await db.package.findMany({
    where: { outputId: null, expiredAt: null },
    select: { id: true, audienceId: true, audienceName: true, format: true, tagIds: true },
    orderBy: { createdAt: "desc" },
    take: LATEST_PACKAGES,
  });
  for (const { id, audienceId, audienceName, tagIds, ...row } of packages) {
    const isHidden = tagIds.some((own) => catalog.hidden?.tagIds.includes(own));
    if (isHidden || !catalog.findAudience(audienceId)) continue;
    const format = formatSchema.parse(row.format);
    const types = idsOf(format).map(({ idType }) => idType);
    const node = graph.add("package", id, `${audienceName} · ${types.join(", ")}`);
    graph.connect(node, "sends", [nodeId("audience", audienceId)]);
    connectFormat(graph, catalog, node, format);
  }
}

async function addSnapshots(graph: LineageGraph, db: Transaction): Promise<void> {
  const snapshots = await db.snapshot.findMany({
    where: { holdoutIds: { isEmpty: false } },
    select: { allocationId: true, audienceName: true, holdoutIds: true },
  });
  for (const { allocationId, audienceName, holdoutIds } of snapshots) {
    const user = { id: `snapshot:${allocationId}`, name: audienceName };
    graph.connect(
      user,
      "snapshot",
      holdoutIds.map((id) => nodeId("audience", id)),
    );
  }
}

async function addQualityRules(graph: LineageGraph, db: Transaction): Promise<void> {
  const rules = await db.$queryRaw<{ id: string; connection: string }[]>`
    SELECT id, test ->> 'connection' AS connection FROM "QualityRule" WHERE test ->> 'type' = 'consistent'`;
  for (const { id, connection } of rules) {
    // A rule that was saved while turned off may have the connection's name in place of its ID.
    const known = await db.connection.findUnique({ where: { foldedName: foldName(connection) } });
    const used = known ? [connection, known.id] : [connection];
    graph.connect({ id: nodeId("check", id), name: id }, "check", used.map(idOfConnection));
  }
}

/** It has no tag, audience, delivery or package that the catalog leaves out. */
export async function loadGraph(db: Transaction, catalog: Catalog): Promise<LineageGraph> {
  const graph = graphOfCatalog(catalog);
  await addSources(graph, db, catalog);
  await addIdentityRule(graph, db, catalog);
  await addMetrics(graph, db);
  await addMetricTags(graph, db);
  await addBehaviours(graph, db, catalog);
  await addDeliveries(graph, db, catalog);
  await addPackages(graph, db, catalog);
  await addSnapshots(graph, db);
  await addQualityRules(graph, db);
  return graph;
}
