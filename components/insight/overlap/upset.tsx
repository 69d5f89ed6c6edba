import { Button, Stack, VisuallyHidden } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useChartColors } from "../../ui/charts/theme";
import { Pager, usePaging } from "../../ui/paging";
import { useFormat } from "../../ui/use-format";
import { Scroller } from "../sheet/parts";
import shared from "../sheet/sheet.module.css";
import classes from "./overlap.module.css";
import { exactRegion, letterOf, type OverlapPartProps, useRegionName } from "./regions";

const PAGE_SIZE = 20;
const STEP_PX = 28;

const centreOf = (position: number): number => (position + 0.5) * STEP_PX;

function Dots({ inside, of, label }: { inside: number[]; of: number; label: string }): ReactNode {
  const { text, line } = useChartColors();
  const [x1, x2] = [Math.min(...inside), Math.max(...inside)].map(centreOf);
  return (
    <svg width={of * STEP_PX} height={20} role="img" className={classes.dots}>
      <title>{label}</title>
      {Array.from({ length: of }, (_, position) => position).map((position) => (
        <circle
          key={position}
          cx={centreOf(position)}
          cy={10}
          r={6}
          fill={inside.includes(position) ? text : line}
        />
      ))}
      <line x1={x1} x2={x2} y1={10} y2={10} stroke={text} strokeWidth={2} />
    </svg>
  );
}

/** An UpSet chart on its side, so that every count has room for all its digits. */
export function UpSet({ overlap, onPick }: OverlapPartProps): ReactNode {
  const t = useTranslations("overlap");
  const format = useFormat();
  const { series } = useChartColors();
  const nameOf = useRegionName(overlap);
  const paging = usePaging(PAGE_SIZE);
  const { audiences, regions, union } = overlap;
  const { offset, limit } = paging.range;
  const largest = regions[0]?.count ?? 1;
  return (
    <Stack gap="sm">
      <Scroller label={t("upset")}>
        <table className={shared.figures}>
          <thead>
            <tr>
              <th className={shared.start} style={{ width: 1 }}>
                {audiences.map(({ id, name }, position) => (
                  <span key={id} title={name} className={classes.letter} style={{ width: STEP_PX }}>
                    {letterOf(position)}
                  </span>
                ))}
              </th>
              <th colSpan={2}>{t("users")}</th>
              <th>{t("ofUnion")}</th>
              {onPick && (
                <th className={shared.screenOnly}>
                  <VisuallyHidden>{t("save")}</VisuallyHidden>
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {regions.slice(offset, offset + limit).map(({ audiences: inside, count }) => {
              const region = exactRegion(overlap, inside);
              return (
                <tr key={inside.join()}>
                  <th scope="row">
                    <Dots inside={inside} of={audiences.length} label={nameOf(region)} />
                  </th>
                  <td style={{ width: "100%" }}>
                    <div
                      className={classes.bar}
                      style={{ width: `${(100 * count) / largest}%`, background: series[0] }}
                    />
                  </td>
                  <td>{format.count(count)}</td>
                  <td>{format.share(count, union)}</td>
                  {onPick && (
                    <td className={shared.screenOnly}>
                      <Button variant="subtle" size="compact-xs" onClick={() => onPick(region)}>
                        {t("save")}
                      </Button>
                    </td>
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroller>
      <Pager paging={paging} total={regions.length} />
    </Stack>
  );
}
