import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Comparison } from "@/server/shared/lift";
import { useChartColors } from "../../ui/charts/theme";
import { useFormat } from "../../ui/use-format";
import { Scroller } from "../sheet/parts";
import shared from "../sheet/sheet.module.css";
import { useWords } from "./use-words";

export const SIGNIFICANT_P = 0.05;

const PLOT_PX = 180;
const MARGIN_PX = 5;

type Row = Comparison & { name: string; adjustedP: number | null };

function IntervalPlot({ row, place }: { row: Row; place(value: number): number }): ReactNode {
  const { series, neutral, dimmed } = useChartColors();
  const { difference, low, high, adjustedP } = row;
  const colour = (adjustedP ?? 1) < SIGNIFICANT_P ? series[0] : neutral;
  return (
    <svg width={PLOT_PX} height={22} aria-hidden style={{ display: "block" }}>
      <line x1={place(0)} x2={place(0)} y2={22} stroke={dimmed} />
      {low !== null && high !== null && (
        <line x1={place(low)} x2={place(high)} y1={11} y2={11} stroke={colour} strokeWidth={3} />
      )}
      {difference !== null && <circle cx={place(difference)} cy={11} r={4.5} fill={colour} />}
    </svg>
  );
}

interface ComparisonTableProps {
  heading: string;
  rows: Row[];
  isRate: boolean;
}

/** Several comparisons, with their differences drawn on one scale. */
export function ComparisonTable({ heading, rows, isRate }: ComparisonTableProps): ReactNode {
  const t = useTranslations("lift");
  const format = useFormat();
  const words = useWords(isRate);
  const ends = rows.flatMap(({ difference, low, high }) => [difference ?? 0, low ?? 0, high ?? 0]);
  const least = Math.min(0, ...ends);
  const most = Math.max(0, ...ends);
  const place = (value: number): number =>
    MARGIN_PX + ((PLOT_PX - 2 * MARGIN_PX) * (value - least)) / (most - least || 1);
  return (
    <Scroller label={heading}>
      <table className={shared.figures}>
        <thead>
          <tr>
            <th className={shared.start}>{heading}</th>
            <th>{t("sizes")}</th>
            <th>{t("treatment")}</th>
            <th>{t("control")}</th>
            <th>{t("difference")}</th>
            <th colSpan={2}>{t("interval")}</th>
            <th>{t("relative")}</th>
            <th>{t("adjustedP")}</th>
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([position, row]) => (
            <tr key={position}>
              <th scope="row" className={shared.start}>
                <span className={shared.name} title={row.name} style={{ maxWidth: 200 }}>
                  {row.name}
                </span>
              </th>
              <td>{`${format.count(row.treatment.size)} / ${format.count(row.control.size)}`}</td>
              <td>{words.rate(row.treatment.rate)}</td>
              <td>{words.rate(row.control.rate)}</td>
              <td>{words.difference(row.difference)}</td>
              <td style={{ width: 1, paddingBlock: 0 }}>
                <IntervalPlot row={row} place={place} />
              </td>
              <td>{words.differenceInterval(row.low, row.high)}</td>
              <td>{words.lift(row.lift)}</td>
              <td>{words.p(row.adjustedP)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
