import { type ReactNode, useState } from "react";
import type { TgiReport } from "@/server/shared/reports";
import { useChartColors } from "../../ui/charts/theme";
import { LoadingState, QueryState, Warnings } from "../../ui/states";
import { type Picked, ReportContext } from "./report/report-context";
import { type Source, useTgi } from "./report/source";
import { assignColours, useChoices } from "./report/use-choices";
import { useLabels } from "./report/use-labels";
import { CrossTabSection } from "./sections/cross-tab";
import { Findings } from "./sections/findings";
import { HeatMap } from "./sections/heat-map";
import { Legend } from "./sections/legend";
import { Portraits } from "./sections/portrait";
import { TagProfile } from "./sections/tag-profile";
import { ValueMenu } from "./value-menu";

interface ReportBodyProps {
  source: Source;
  /** Sections that go ahead of the portrait. */
  children?: ReactNode;
}

function Sections({
  source,
  report,
  children,
}: ReportBodyProps & { report: TgiReport }): ReactNode {
  const { series, neutral } = useChartColors();
  const labels = useLabels(report.tags);
  const [choices] = useChoices();
  const [picked, pick] = useState<Picked>();
  const { audiences, baseline } = report;
  const places = assignColours(audiences.map((_, index) => source.definition.colours?.[index]));
  const colourOf = (audienceId: string): string =>
    series[places[audiences.findIndex(({ id }) => id === audienceId)] ?? -1] ?? neutral;
  const filled = audiences.filter(({ count }) => count > 0);
  const focus = filled.find(({ id }) => id === choices.focus) ?? filled[0] ?? audiences[0];
  if (!focus) return null;

  return (
    <ReportContext value={{ source, report, labels, focus, colourOf, pick }}>
      <Legend />
      <Warnings notices={report.warnings} />
      {children}
      {baseline.count > 0 && filled.length > 0 && (
        <>
          <Portraits />
          <Findings />
          <HeatMap />
          <TagProfile />
          <CrossTabSection />
        </>
      )}
      <ValueMenu picked={picked} onClose={() => pick(undefined)} />
    </ReportContext>
  );
}

export function ReportBody(props: ReportBodyProps): ReactNode {
  return (
    <QueryState query={useTgi(props.source)} loading={<LoadingState rows={2} height={280} />}>
      {(report) => <Sections {...props} report={report} />}
    </QueryState>
  );
}
