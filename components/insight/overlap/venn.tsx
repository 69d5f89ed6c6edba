import { useTranslations } from "next-intl";
import { type ReactNode, useId } from "react";
import { useChartColors } from "../../ui/charts/theme";
import { useFormat } from "../../ui/use-format";
import classes from "./overlap.module.css";
import { exactRegion, letterOf, type OverlapPartProps, useRegionName } from "./regions";

type Point = readonly [x: number, y: number];

interface Layout {
  height: number;
  centres: readonly Point[];
  letters: readonly Point[];
  /** The regions in painting order. Each covers parts of earlier ones, leaving only their own area visible. */
  regions: readonly { inside: readonly number[]; label: Point }[];
}

const WIDTH = 440;
const RADIUS = 125;

const LAYOUTS: Record<number, Layout> = {
  2: {
    height: 270,
    centres: [
      [155, 135],
      [285, 135],
    ],
    letters: [
      [48, 42],
      [392, 42],
    ],
    regions: [
      { inside: [0], label: [95, 135] },
      { inside: [1], label: [345, 135] },
      { inside: [0, 1], label: [220, 135] },
    ],
  },
  3: {
    height: 380,
    centres: [
      [160, 135],
      [280, 135],
      [220, 239],
    ],
    letters: [
      [53, 42],
      [387, 42],
      [330, 342],
    ],
    regions: [
      { inside: [0], label: [100, 105] },
      { inside: [1], label: [340, 105] },
      { inside: [2], label: [220, 305] },
      { inside: [0, 1], label: [220, 82] },
      { inside: [0, 2], label: [143, 216] },
      { inside: [1, 2], label: [297, 216] },
      { inside: [0, 1, 2], label: [220, 168] },
    ],
  },
};

export function hasVenn(audiences: number): boolean {
  return audiences in LAYOUTS;
}

export function Venn({ overlap, onPick }: OverlapPartProps): ReactNode {
  const t = useTranslations("overlap");
  const format = useFormat();
  const { series, surface, text } = useChartColors();
  const nameOf = useRegionName(overlap);
  const id = useId();
  const layout = LAYOUTS[overlap.audiences.length];
  if (!layout) return null;

  const clipped = (inside: readonly number[], shape: ReactNode): ReactNode =>
    inside.reduce((inner, position) => <g clipPath={`url(#${id}${position})`}>{inner}</g>, shape);
  const whole = { width: WIDTH, height: layout.height };
  return (
    <svg
      viewBox={`0 0 ${WIDTH} ${layout.height}`}
      className={classes.venn}
      textAnchor="middle"
      dominantBaseline="central"
      fill={text}
    >
      <title>{t("venn")}</title>
      {layout.centres.map(([cx, cy], position) => (
        <clipPath key={letterOf(position)} id={`${id}${position}`}>
          <circle cx={cx} cy={cy} r={RADIUS} />
        </clipPath>
      ))}
      {layout.regions.map(({ inside, label: [x, y] }) => {
        const region = exactRegion(overlap, inside);
        const label = t("region", { name: nameOf(region), count: region.count });
        return (
          <g
            key={inside.join()}
            {...(onPick && {
              role: "button",
              tabIndex: 0,
              className: classes.region,
              onClick: () => onPick(region),
              onKeyUp: ({ key }) => (key === "Enter" || key === " ") && onPick(region),
            })}
          >
            <title>{label}</title>
            {clipped(
              inside,
              <>
                <rect {...whole} fill={surface} />
                {inside.map((position) => (
                  <rect key={position} {...whole} fill={series[position]} fillOpacity={0.2} />
                ))}
                <rect {...whole} className={classes.highlight} fillOpacity={0} />
              </>,
            )}
            <text x={x} y={y} fontSize={region.count < 1e7 ? 15 : 13} fontWeight={600}>
              {format.count(region.count)}
            </text>
          </g>
        );
      })}
      {layout.centres.map(([cx, cy], position) => (
        <g key={letterOf(position)} pointerEvents="none">
          <circle
            cx={cx}
            cy={cy}
            r={RADIUS}
            fill="none"
            stroke={series[position]}
            strokeWidth={2}
          />
          <text
            x={layout.letters[position]?.[0]}
            y={layout.letters[position]?.[1]}
            fontWeight={700}
          >
            {letterOf(position)}
          </text>
        </g>
      ))}
    </svg>
  );
}
