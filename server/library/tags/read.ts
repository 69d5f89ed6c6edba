import { historyOf } from "#engine/rules/conditions/as-of";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { isTag } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import { isCorralError } from "#shared/errors";

import type { ListedTag, TagDetails, TagList } from "#shared/tags";
import { keyOfNode, kindOfNode } from "#shared/tasks";
import { today } from "#shared/values";
import { idOfEntry, type LineageGraph } from "../lineage/graph";
import { graphOfCatalog, loadGraph } from "../lineage/load";
import { findPersonalTags } from "../personal/tags";
import { countNodes } from "./computed";
import { measureExtent } from "./values";

async function describeTag(
  stores: Stores,
  catalog: Catalog,
  tag: CatalogTag,
  personal: boolean,
  graph: LineageGraph,
  signal?: AbortSignal,
): Promise<ListedTag> {
  const withheld = personal &&
    stores.guardsPersonal && { labels: [], merges: [], bins: [], order: [] };
  const history = historyOf(catalog, tag, today(new Date(), catalog.workspace.timeZone)) ?? null;
  const listed = {
    ...tag,
    ...withheld,
    personal,
    history,
    dependants: graph.dependantsOf(tag).length,
  };
  try {
    if (!tag.derived) return { ...listed, ...(await measureExtent(stores, catalog, tag, signal)) };
    const [counts] = await countNodes(stores, catalog, [{ type: "has", tag: tag.key }], { signal });
    return { ...listed, users: counts?.[0] ?? 0 };
  } catch (error) {
    // A tag that cannot be counted is still listed, so that it can be mended.
    if (!isCorralError(error)) throw error;
    return { ...listed, problem: error.notice };
  }
}

export async function listTags(stores: Stores, signal?: AbortSignal): Promise<TagList> {
  const catalog = await stores.catalog.read();
  const tags: ListedTag[] = [];
  const personal = new Set(await findPersonalTags(stores, catalog));
  const graph = graphOfCatalog(catalog);
  for (const tag of catalog.tags) {
    tags.push(await describeTag(stores, catalog, tag, personal.has(tag), graph, signal));
  }
  return { tags, everyone: catalog.workspace.everyone.users };
}

function describeUsers(graph: LineageGraph, tag: CatalogTag): TagDetails["usedBy"] {
  const id = idOfEntry(tag);
  const direct = [...graph.usersOf(id, "rule"), ...graph.usersOf(id, "column")];
  const builtOn = graph.usersOf(graph.withBuiltOn(id), "rule");
  return [...new Set([...builtOn, ...direct, ...graph.deliveriesFedBy(id)])].map((user) => ({
    type: kindOfNode(user.id),
    id: user.entry && isTag(user.entry) ? user.entry.key : keyOfNode(user.id),
    name: user.name,
    direct: direct.includes(user),
  }));
}

export async function readTag(
  stores: Stores,
  key: string,
  signal?: AbortSignal,
): Promise<TagDetails> {
  const catalog = await stores.catalog.read();
  const tag = catalog.requireTag(key);

  const personal = await findPersonalTags(stores, catalog, [tag]);
  const graph = await loadGraph(stores.db, catalog);
  return {
    ...(await describeTag(stores, catalog, tag, personal.length > 0, graph, signal)),
    definition: tag.definition,
    usedBy: describeUsers(graph, tag),
  };
}
