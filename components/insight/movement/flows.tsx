import { Anchor, Group } from "@mantine/core";
import { sumBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Movement, MovementValue } from "@/server/shared/movement";
import type { Tag } from "@/server/shared/tags";
import { useValueLabel } from "../../fields/values/use-value-label";
import { useValueWords } from "../../fields/values/use-value-words";
import { useOpenOnCanvas } from "../../library/canvas/use-open-on-canvas";
import { Chart, type ChartOption } from "../../ui/charts/chart";
import { useChartColors } from "../../ui/charts/theme";
import { tooltipContent } from "../../ui/charts/tooltip";
import { Figure } from "../../ui/figure";
import { Rows } from "../../ui/rows";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { useCan } from "../../ui/visitor";
import { Section } from "../sheet/parts";

type Flow = Movement["flows"][number];

const SIDES = ["from", "to"] as const;

interface FlowsProps {
  tag: Tag;
  movement: Movement;
  /** Whether the chart also has those who kept their value. */
  showsStayers: boolean;
}

export function Flows({ tag, movement, showsStayers }: FlowsProps): ReactNode {
  const t = useTranslations("movement");
  const format = useFormat();
  const colours = useChartColors();
  const labelOf = useValueLabel();
  const words = useValueWords();
  const openOnCanvas = useOpenOnCanvas();
  const mayOpen = useCan()("audiences:read");
  const { values, flows: all } = movement;
  const moves = all.filter(({ from, to }) => from !== to);
  const flows = showsStayers ? all : moves;
  const usersIn = (own: readonly Flow[]): number => sumBy(own, ({ users }) => users);

  function nameOf(place: number): string {
    const { value, range, isOther } = values[place] as MovementValue;
    if (value === null) return t(isOther ? "others" : "noValue");
    return range ? words.range(range, tag.kind === "date") : labelOf(tag, value);
  }
  const routeOf = ({ from, to }: Flow): string => `${nameOf(from)} → ${nameOf(to)}`;
  const open = (flow: Flow): void => openOnCanvas(flow.rule, `${tag.name}: ${routeOf(flow)}`);

  const nodes = SIDES.flatMap((side) =>
    values.flatMap(({ value }, place) => {
      const users = usersIn(flows.filter((flow) => flow[side] === place));
      const colour =
        value === null ? colours.neutral : colours.series[place % colours.series.length];
      return users > 0 ? { side, place, users, colour } : [];
    }),
  );
  const option: ChartOption = {
    tooltip: {
      confine: true,
      formatter(point) {
        const { dataIndex = 0, dataType } = [point].flat()[0] ?? {};
        const flow = dataType === "edge" ? flows[dataIndex] : undefined;
        const { place = 0, users = 0 } = nodes[dataIndex] ?? {};
        return tooltipContent(flow ? routeOf(flow) : nameOf(place), [
          { label: t("users"), value: format.count(flow?.users ?? users) },
        ]);
      },
    },
    series: {
      type: "sankey",
      left: 2,
      right: 2,
      top: 16,
      bottom: 16,
      nodeWidth: 12,
      nodeGap: 20,
      // Keeps the values in the tag's order.
      layoutIterations: 0,
      draggable: false,
      emphasis: { focus: "adjacency" },
      lineStyle: { color: "source", opacity: 0.3 },
      label: {
        color: colours.text,
        width: 220,
        overflow: "truncate",
        formatter({ dataIndex }) {
          const node = nodes[dataIndex];
          return node ? `${nameOf(node.place)}  ${format.count(node.users)}` : "";
        },
      },
      data: nodes.map(({ side, place, colour }) => ({
        name: `${side} ${place}`,
        itemStyle: { color: colour },
        label: { position: side === "to" ? "left" : "right" },
      })),
      links: flows.map(({ from, to, users }) => ({
        source: `from ${from}`,
        target: `to ${to}`,
        value: users,
      })),
    },
  };

  const [from, to] = [format.date(movement.from), format.date(movement.to)];
  const title = t("chartTitle", { tag: tag.name, from, to });
  return (
    <>
      <Warnings notices={movement.warnings} />
      <Section title={title} note={mayOpen && flows.length > 0 && t("clickToOpen")}>
        {!tag.multiple && (
          <Group gap={48} mb="sm">
            <Figure label={t("moved")} value={format.count(usersIn(moves))} />
            <Figure label={t("stayed")} value={format.count(usersIn(all) - usersIn(moves))} />
          </Group>
        )}
        {flows.length === 0 ? (
          <Hint size="sm">{t("nobody")}</Hint>
        ) : (
          <>
            <Group justify="space-between">
              <Hint>{from}</Hint>
              <Hint>{to}</Hint>
            </Group>
            <Chart
              option={option}
              height={Math.max(380, 44 * values.length)}
              label={title}
              onPick={({ isLink, index }) => {
                const flow = isLink ? flows[index] : undefined;
                if (flow && mayOpen) open(flow);
              }}
            />
          </>
        )}
      </Section>
      {flows.length > 0 && (
        <Section title={t("flows")}>
          <Rows
            rows={flows}
            keyOf={(flow) => `${flow.from} ${flow.to}`}
            columns={[
              { heading: from, cell: (flow) => nameOf(flow.from) },
              { heading: to, cell: (flow) => nameOf(flow.to) },
              {
                heading: t("users"),
                kind: "number",
                cell: (flow) =>
                  mayOpen ? (
                    <Anchor
                      component="button"
                      size="sm"
                      aria-label={t("open", { route: routeOf(flow), users: flow.users })}
                      onClick={() => open(flow)}
                    >
                      {format.count(flow.users)}
                    </Anchor>
                  ) : (
                    format.count(flow.users)
                  ),
              },
            ]}
          />
        </Section>
      )}
    </>
  );
}
