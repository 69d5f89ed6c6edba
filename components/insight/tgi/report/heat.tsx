import { Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import type { Figures, TgiValue } from "@/server/shared/reports";
import { useChartColors } from "../../../ui/charts/theme";
import { useFormat } from "../../../ui/use-format";
import classes from "../../sheet/sheet.module.css";
import { useReport } from "./report-context";
import { PickButton } from "./value-buttons";

/** The colour is at its strongest from four times as common, or a quarter. */
const FULL_DOUBLINGS = 2;

/** Whether the count is large enough, and the interval clear of 100. */
export function isClear({ small, low, high, count }: Figures): boolean {
  if (low === null || high === null) return !small && count > 0;
  return !small && (low > 100 || high < 100);
}

/** Returns the shade for a TGI. A missing TGI means the baseline has nobody, so it gets the strongest shade. */
export function useShade(): (tgi: number | null) => string {
  const { over, under } = useChartColors();
  return (tgi) => {
    const doublings = tgi === null ? FULL_DOUBLINGS : Math.log2(tgi / 100);
    const strength = Math.min(1, Math.abs(doublings) / FULL_DOUBLINGS);
    return `color-mix(in srgb, ${doublings > 0 ? over : under} ${Math.round(100 * strength)}%, transparent)`;
  };
}

interface HeatCellProps {
  figures: Figures | undefined;
  values: TgiValue[];
  withCount?: boolean;
}

/** Only a clear difference is shaded, so that chance does not draw the eye. */
export function HeatCell({ figures, values, withCount }: HeatCellProps): ReactNode {
  const t = useTranslations("tgi");
  const format = useFormat();
  const shade = useShade();
  const { labels } = useReport();
  if (!figures) return <td>–</td>;
  const { tgi, count, share, baselineShare } = figures;
  const clear = isClear(figures);
  return (
    <td style={{ background: clear ? shade(tgi) : undefined }}>
      <PickButton
        values={values}
        className={classes.cell}
        style={clear ? { fontWeight: 600 } : { color: "var(--mantine-color-dimmed)" }}
        title={t("cellTitle", {
          count,
          share: labels.share(share),
          baselineShare: labels.share(baselineShare),
          interval: labels.interval(figures),
        })}
      >
        {tgi === null ? "–" : format.decimal(tgi, 0)}
        {withCount && <small>{`${format.count(count)} · ${labels.share(share)}`}</small>}
      </PickButton>
    </td>
  );
}

export function HeatKey(): ReactNode {
  const t = useTranslations("tgi");
  const shade = useShade();
  return (
    <Group gap={2} mt="xs">
      {[25, 50, 100, 200, 400].map((tgi) => (
        <span key={tgi} className={classes.index} style={{ width: 40, background: shade(tgi) }}>
          {tgi}
        </span>
      ))}
      <Hint ml="xs">{t("heatKey")}</Hint>
    </Group>
  );
}
