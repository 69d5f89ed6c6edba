import { Group, Text, UnstyledButton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { WaterfallStep } from "@/server/shared/canvas";
import { isCondition, reachable } from "@/server/shared/graph/drawing";
import { useDescribe } from "../../../fields/rules/use-describe";
import { LoadingState, QueryState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { findNode } from "../graph/edits";
import { Note, Section } from "../parts/section";
import { useActions, useStatus } from "../state/editor-state";
import { WHILE_CURRENT } from "../state/use-graph-status";
import classes from "./panel.module.css";

const TITLES_NAMED = 3;

function useStepLabel(): (step: WaterfallStep) => string {
  const t = useTranslations("canvas.panel");
  const { graph, reading } = useStatus();
  const describe = useDescribe();
  return ({ nodeIds }) => {
    const node = nodeIds.length === 1 ? findNode(graph, nodeIds[0] ?? "") : undefined;
    if (!node) {
      return t("otherConditions", { count: nodeIds.length });
    }
    if (isCondition(node.content)) {
      return describe(node.content).phrase;
    }
    const upstream = reachable(reading.liveEdges, node.id, "upstream");
    const conditions = graph.nodes.filter(
      ({ id, content }) => upstream.has(id) && isCondition(content),
    );
    const titles = [...new Set(conditions.map(({ content }) => describe(content).title))];
    const named = titles.length > TITLES_NAMED ? [...titles.slice(0, TITLES_NAMED), "…"] : titles;
    return `${describe(node.content).title} (${named.join(", ")})`;
  };
}

function Steps({ everyone, steps }: { everyone: number; steps: WaterfallStep[] }): ReactNode {
  const t = useTranslations("canvas");
  const tRules = useTranslations("rules");
  const format = useFormat();
  const { select } = useActions();
  const labelOf = useStepLabel();
  const emptying = everyone > 0 ? steps.find(({ remaining }) => remaining === 0) : undefined;
  const width = (count: number): string => `${everyone > 0 ? (100 * count) / everyone : 0}%`;
  const rows = steps.map((step, index) => ({
    step,
    place: index,
    removed: (steps[index - 1]?.remaining ?? everyone) - step.remaining,
  }));
  return (
    <div data-testid="waterfall">
      {emptying && (
        <Note tone="caution">
          {t(emptying.excluded ? "panel.emptiedByExcluding" : "panel.emptiedBy", {
            condition: labelOf(emptying),
          })}
        </Note>
      )}
      <div className={classes.step}>
        <div className={classes.line}>
          <span>{tRules("everyone")}</span>
          <Text span inherit fw={600}>
            {format.count(everyone)}
          </Text>
        </div>
      </div>
      {rows.map(({ step, place, removed }) => (
        <UnstyledButton key={place} className={classes.step} onClick={() => select(step.nodeIds)}>
          <div className={classes.line}>
            <Text span inherit lineClamp={2}>
              {step.excluded && (
                <Text span inherit fw={600} c="var(--excluded)">
                  {t("exclude")}{" "}
                </Text>
              )}
              {labelOf(step)}
            </Text>
            <Text span inherit fw={600}>
              {format.count(step.remaining)}
            </Text>
          </div>
          <Group gap={8} wrap="nowrap">
            <div className={classes.track}>
              <div className={classes.remaining} style={{ width: width(step.remaining) }} />
              <div className={classes.removed} style={{ width: width(removed) }} />
            </div>
            <Text span fz={11} c="dimmed" w={`${format.count(everyone).length + 1}ch`} ta="right">
              −{format.count(removed)}
            </Text>
          </Group>
        </UnstyledButton>
      ))}
    </div>
  );
}

export function Waterfall(): ReactNode {
  const t = useTranslations("canvas.panel");
  const { graph, audienceId } = useStatus();
  const query = useQuery(
    useTRPC().canvas.waterfall.queryOptions({ graph, audienceId }, WHILE_CURRENT),
  );
  return (
    <Section title={t("waterfall")}>
      <QueryState query={query} loading={<LoadingState rows={3} height={28} />}>
        {(waterfall) => <Steps {...waterfall} />}
      </QueryState>
    </Section>
  );
}
