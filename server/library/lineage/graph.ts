// What is built on what. The scheduler reads a task's inputs from it.

import { definitionOf } from "../../ingest/source-records/read";
import { inputsOfMetric } from "../../insight/metrics/inputs";
import type { Catalog } from "../../kernel/catalog/catalog";
import { rulesOf, usesOfRule } from "../../kernel/catalog/uses";
import type { Transaction } from "../../platform/db/types";
import { behaviourDefinitionSchema } from "../../shared/behaviours";
import { formatSchema } from "../../shared/packages";
import type { RuleContent } from "../../shared/rule";
import { tagsLoadedBy } from "../../shared/source-tags";
import { type NodeKind, nodeId } from "../../shared/tasks";
import { foldName } from "../../shared/text";

export interface GraphNode {
  readonly id: string;
  readonly kind: NodeKind;
  readonly name: string;
  readonly inputs: Set<string>;
}

export type Graph = ReadonlyMap<string, GraphNode>;

const LATEST_PACKAGES = 50;

function tagNodes(catalog: Catalog, keys: readonly string[]): string[] {
  return keys.flatMap((key) => catalog.findTag(key) ?? []).map(({ id }) => nodeId("tag", id));
}

function inputsOfRules(catalog: Catalog, rules: readonly RuleContent[]): string[] {
  return rules
    .map(usesOfRule)
    .flatMap(({ tagKeys, audienceIds, eventKeys, lookups }) => [
      ...tagNodes(catalog, tagKeys),
      ...audienceIds.map((id) => nodeId("audience", id)),
      ...eventKeys.map((key) => nodeId("event", key)),
      ...lookups.map((name) => nodeId("lookup", name)),
    ]);
}

function inputsOfFormat(catalog: Catalog, stored: unknown): string[] {
  const { idType, columns, preset } = formatSchema.parse(stored);
  const consent = catalog.workspace.consent.get(preset);
  return [
    nodeId("identifier", idType),
    ...tagNodes(catalog, columns),
    ...inputsOfRules(catalog, consent ? [consent] : []),
  ];
}

export async function loadGraph(db: Transaction, catalog: Catalog): Promise<Graph> {
  const graph = new Map<string, GraphNode>();
  function add(
    kind: NodeKind,
    key: string | number,
    name: string,
    inputs: readonly string[] = [],
  ): void {
    const id = nodeId(kind, key);
    const node = graph.get(id) ?? { id, kind, name, inputs: new Set() };
    for (const input of inputs) node.inputs.add(input);
    graph.set(id, node);
  }

  for (const { key, name } of catalog.workspace.events.names.values()) add("event", key, name);
  const loaders = new Map<number, string[]>();
  for (const source of await db.source.findMany({ orderBy: { foldedName: "asc" } })) {
    const { mapping } = definitionOf(source);
    const own = [nodeId("source", source.id)];
    add("source", source.id, source.name);
    if (mapping.type === "lookup") add("lookup", mapping.table, mapping.table, own);
    const named =
      mapping.type === "events" && mapping.eventName ? [foldName(mapping.eventName)] : [];
    for (const key of [...source.eventKeys, ...named]) add("event", key, key, own);
    // A tag records only the source that loaded it last.
    for (const key of mapping.type === "users" ? tagsLoadedBy(mapping, source.knownKeys) : []) {
      const tag = catalog.findTag(key);
      if (tag) loaders.set(tag.id, [...(loaders.get(tag.id) ?? []), ...own]);
    }
    for (const { type } of mapping.type === "users" ? mapping.identifiers : []) {
      const [key = type] = foldName(type).split(":");
      add(
        "identifier",
        key,
        catalog.identifierTypes.find((each) => each.key === key)?.name ?? key,
        own,
      );
    }
  }
  const tables = [...graph.keys()];
  for (const metric of await db.metric.findMany({ orderBy: { foldedName: "asc" } })) {
    add("metric", metric.id, metric.name, inputsOfMetric(metric, tables));
  }
  for (const tag of catalog.tags) {
    const source = tag.source.id === undefined ? [] : [nodeId("source", tag.source.id)];
    add("tag", tag.id, tag.name, [
      ...source,
      ...(loaders.get(tag.id) ?? []),
      ...inputsOfRules(catalog, rulesOf(tag)),
    ]);
  }
  for (const { tagId, definition } of await db.behaviour.findMany()) {
    const { event, where } = behaviourDefinitionSchema.parse(definition);
    const rule: RuleContent = { version: 1, root: { type: "event", event, where } };
    if (graph.has(nodeId("tag", tagId))) add("tag", tagId, "", inputsOfRules(catalog, [rule]));
  }
  for (const audience of catalog.audiences) {
    const delivery = audience.deliveryId ? [nodeId("delivery", audience.deliveryId)] : [];
    add("audience", audience.id, audience.name, [
      ...delivery,
      ...inputsOfRules(catalog, rulesOf(audience)),
    ]);
  }
  for (const { id, name, audienceId, outputs } of await db.delivery.findMany({
    include: { outputs: true },
  })) {
    const formats = outputs.flatMap(({ format }) => inputsOfFormat(catalog, format));
    if (catalog.findAudience(audienceId))
      add("delivery", id, name, [nodeId("audience", audienceId), ...formats]);
  }
  // A delivery stands for its own packages.
  const packages = await db.package.findMany({
    where: { outputId: null, expiredAt: null },
    orderBy: { createdAt: "desc" },
    take: LATEST_PACKAGES,
  });
  for (const { id, audienceId, audienceName, format, tagIds } of packages) {
    if (
      !catalog.findAudience(audienceId) ||
      tagIds.some((own) => catalog.hidden?.tagIds.includes(own))
    )
      continue;
    const name = `${audienceName} · ${formatSchema.parse(format).idType}`;
    add("package", id, name, [nodeId("audience", audienceId), ...inputsOfFormat(catalog, format)]);
  }

  for (const { inputs } of graph.values()) {
    for (const input of inputs) if (!graph.has(input)) inputs.delete(input);
  }
  return graph;
}

/** Everything that the node is built on, nearest first. */
export function ancestorsOf(graph: Graph, id: string): GraphNode[] {
  const reached = new Set([id]);
  for (const own of reached) {
    for (const input of graph.get(own)?.inputs ?? []) reached.add(input);
  }
  return [...reached].slice(1).flatMap((own) => graph.get(own) ?? []);
}
