"use client";

import { Anchor, Badge, Box, Card, Group, Select, Stack, Text } from "@mantine/core";
import { IconSearch, IconSitemap } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import type { LineageNode } from "@/server/shared/tasks";
import { Fact } from "../../../ui/fact";
import { EmptyState, QueryState } from "../../../ui/states";
import { TabFrame } from "../../../ui/tabs/tab-frame";
import { useTRPC } from "../../../ui/trpc";
import { useNotice } from "../../../ui/use-notice";
import { useSearchParameter } from "../../../ui/use-search-parameter";
import { healthOf, LineageGraph } from "./lineage-graph";
import { NodeLink } from "./node-link";
import { useNamed } from "./use-named";
import { chooseNodes, descendantsOf, MOST_NODES } from "./view";

const POLL_MS = 10_000;
const COLORS = {
  ok: "teal",
  waiting: "indigo",
  warning: "yellow",
  affected: "yellow",
  broken: "red",
};

interface DetailsProps {
  node: LineageNode;
  nodes: LineageNode[];
  onFocus(id: string): void;
}

function Details({ node, nodes, onFocus }: DetailsProps): ReactNode {
  const t = useTranslations("lineage");
  const { text } = useNotice();
  const health = healthOf(node);
  const affected = descendantsOf(nodes, node.id);
  const list = (some: LineageNode[]): ReactNode =>
    some.map(({ id, kind, name }) => (
      <Group key={id} gap="xs" wrap="nowrap" justify="space-between">
        <Anchor component="button" size="sm" truncate onClick={() => onFocus(id)}>
          {name}
        </Anchor>
        <Hint flex="none">{t(`kinds.${kind}`)}</Hint>
      </Group>
    ));
  return (
    <Card
      component="section"
      aria-label={node.name}
      w={300}
      p="md"
      mah="max(420px, 100vh - 330px)"
      style={{ overflowY: "auto" }}
    >
      <Stack gap="sm">
        <Group justify="space-between" align="flex-start" wrap="nowrap">
          <Box miw={0}>
            <NodeLink {...node} />
          </Box>
          <Badge color={COLORS[health]} flex="none">
            {t(`health.${health}`)}
          </Badge>
        </Group>
        {node.reason && (
          <Text size="sm" style={{ overflowWrap: "anywhere" }}>
            {text(node.reason)}
          </Text>
        )}
        {node.affectedBy.length > 0 && (
          <Fact label={t("affectedBy")}>
            {list(nodes.filter(({ id }) => node.affectedBy.includes(id)))}
          </Fact>
        )}
        <Fact label={t("affects", { count: affected.length })}>{list(affected)}</Fact>
      </Stack>
    </Card>
  );
}

function Lineage({ nodes }: { nodes: LineageNode[] }): ReactNode {
  const t = useTranslations("lineage");
  const [wanted, setFocus] = useSearchParameter("node");
  const node = nodes.find(({ id }) => id === wanted);
  const focus = node?.id ?? null;
  const shown = chooseNodes(nodes, focus);
  const state = shown.length === 0 ? "empty" : shown.length > MOST_NODES && "tooMany";
  return (
    <>
      <Select
        maw={420}
        aria-label={t("find")}
        placeholder={t("find")}
        leftSection={<IconSearch size={16} />}
        searchable
        clearable
        clearButtonProps={{ "aria-label": t("showAll") }}
        limit={100}
        data={nodes.map(({ id, kind, name }) => ({
          value: id,
          label: `${name} · ${t(`kinds.${kind}`)}`,
        }))}
        value={focus}
        onChange={setFocus}
      />
      <Group align="stretch" wrap="nowrap">
        {state ? (
          <Card flex={1}>
            <EmptyState
              icon={<IconSitemap />}
              title={t(`${state}.title`)}
              description={t(`${state}.hint`)}
            />
          </Card>
        ) : (
          <LineageGraph
            shown={shown}
            focus={focus}
            onFocus={(id) => setFocus(id === focus ? null : id)}
          />
        )}
        {node && <Details node={node} nodes={nodes} onFocus={setFocus} />}
      </Group>
    </>
  );
}

export function LineagePage(): ReactNode {
  const t = useTranslations("lineage");
  const named = useNamed();
  const lineage = useQuery(
    useTRPC().tasks.lineage.queryOptions(undefined, { refetchInterval: POLL_MS }),
  );
  return (
    <TabFrame tab="data.lineage" description={t("description")}>
      <QueryState query={lineage}>{({ nodes }) => <Lineage nodes={nodes.map(named)} />}</QueryState>
    </TabFrame>
  );
}
