import { checkRule } from "#engine/rules/check";
import type { Catalog } from "#kernel/catalog/catalog";
import { isCorralError } from "#shared/errors";
import type { Graph } from "#shared/graph/drawing";
import { type GraphReading, readGraph } from "#shared/graph/read-graph";
import { notice } from "#shared/notices";

export interface GraphQuery {
  graph: Graph;
  /** The audience being edited, so that a node which leads back to it is marked. */
  audienceId?: string;
}

/** Reads a graph with each condition checked on its own, so that a bad one stops only its dependants. */
export function checkGraph(catalog: Catalog, { graph, audienceId }: GraphQuery): GraphReading {
  const nodes = graph.nodes.map((node) =>
    node.content.type === "result" ? node : { ...node, content: { ...node.content, id: node.id } },
  );
  return readGraph(
    { nodes, edges: graph.edges },
    {
      findProblem(root) {
        try {
          checkRule(catalog, { version: 1, root }, { savingAudienceId: audienceId });
          return undefined;
        } catch (error) {
          if (!isCorralError(error)) {
            throw error;
          }
          const { code, params } = error.notice;
          return code === "rule.missingDimension"
            ? notice("graph.noDimension", params)
            : error.notice;
        }
      },
    },
  );
}
