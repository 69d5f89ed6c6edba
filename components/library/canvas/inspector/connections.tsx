import { Anchor, Badge, CloseButton, Group, Select, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  edgeId,
  type GraphEdge,
  type GraphNode,
  isCondition,
  RESULT_ID,
  reachable,
} from "@/server/shared/graph/drawing";
import { useDescribe } from "../../../fields/rules/use-describe";
import { useFormat } from "../../../ui/use-format";
import { addInput, keepInput, remove } from "../graph/edits";
import { Section } from "../parts/section";
import { useActions, useStatus } from "../state/editor-state";

interface ConnectionsProps {
  title: string;
  addLabel: string;
  edges: GraphEdge[];
  /** The end of each edge that is not the selected node. */
  far: "source" | "target";
  candidates: GraphNode[];
  onAdd(id: string): void;
  badge?(edge: GraphEdge): ReactNode;
}

/** Lists and edits a node's connections, as an alternative to dragging edges. */
function Connections({
  title,
  addLabel,
  edges,
  far,
  candidates,
  onAdd,
  badge,
}: ConnectionsProps): ReactNode {
  const t = useTranslations("canvas.inspector");
  const format = useFormat();
  const { graph, countOf, stale } = useStatus();
  const { edit } = useActions();
  const describe = useDescribe();
  const phrases = new Map(graph.nodes.map(({ id, content }) => [id, describe(content).phrase]));
  const options = candidates
    .filter(({ id }) => !edges.some((edge) => edge[far] === id))
    .map(({ id, content }) => {
      // Operators share their names, so their counts tell them apart.
      const count = isCondition(content) || id === RESULT_ID || stale ? undefined : countOf(id);
      return {
        value: id,
        label: `${phrases.get(id)}${count === undefined ? "" : ` · ${format.count(count)}`}`,
      };
    });
  return (
    <Section title={title}>
      <Stack gap={4}>
        {edges.map((edge) => (
          <Group key={edgeId(edge)} gap={6} wrap="nowrap">
            <Text size="xs" flex={1} truncate>
              {phrases.get(edge[far])}
            </Text>
            {badge?.(edge)}
            <CloseButton
              size="sm"
              aria-label={t("disconnect", { name: phrases.get(edge[far]) ?? "" })}
              onClick={() => edit((drawing) => remove(drawing, [edgeId(edge)]))}
            />
          </Group>
        ))}
        {options.length > 0 && (
          <Select
            size="xs"
            searchable
            selectFirstOptionOnChange
            limit={50}
            value={null}
            data={options}
            placeholder={addLabel}
            aria-label={addLabel}
            onChange={(id) => id && onAdd(id)}
          />
        )}
      </Stack>
    </Section>
  );
}

function SideBadge({ excluded }: { excluded: boolean | undefined }): ReactNode {
  const t = useTranslations("canvas");
  const side = excluded ? "excluded" : "kept";
  return (
    <Badge size="sm" flex="none" c={`var(--${side})`} bg={`var(--${side}-wash)`}>
      {t(excluded ? "exclude" : "keep")}
    </Badge>
  );
}

export function Inputs({ id, excludes }: { id: string; excludes: boolean }): ReactNode {
  const t = useTranslations("canvas.inspector");
  const { graph } = useStatus();
  const { edit } = useActions();
  const downstream = reachable(graph.edges, id, "downstream");
  const badge = (edge: GraphEdge): ReactNode => (
    <>
      {edge.excluded && (
        <Anchor
          component="button"
          size="xs"
          flex="none"
          onClick={() => edit((drawing) => keepInput(drawing, edge.source, id))}
        >
          {t("keepInstead")}
        </Anchor>
      )}
      <SideBadge excluded={edge.excluded} />
    </>
  );
  return (
    <Connections
      title={t("inputs")}
      addLabel={t("addInput")}
      edges={graph.edges.filter(({ target }) => target === id)}
      far="source"
      candidates={graph.nodes.filter((node) => node.id !== RESULT_ID && !downstream.has(node.id))}
      onAdd={(source) => edit((drawing) => addInput(drawing, source, id))}
      badge={excludes ? badge : undefined}
    />
  );
}

export function Outputs({ id }: { id: string }): ReactNode {
  const t = useTranslations("canvas.inspector");
  const { graph } = useStatus();
  const { edit } = useActions();
  const upstream = reachable(graph.edges, id, "upstream");
  return (
    <Connections
      title={t("outputs")}
      addLabel={t("addOutput")}
      edges={graph.edges.filter(({ source }) => source === id)}
      far="target"
      candidates={graph.nodes.filter(
        (node) => !isCondition(node.content) && !upstream.has(node.id),
      )}
      onAdd={(target) => edit((drawing) => addInput(drawing, id, target))}
      badge={({ excluded }) => excluded && <SideBadge excluded />}
    />
  );
}
