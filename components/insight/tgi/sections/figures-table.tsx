import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TgiRow } from "@/server/shared/reports";
import { useFormat } from "../../../ui/use-format";
import { Scroller, Swatch } from "../../sheet/parts";
import classes from "../../sheet/sheet.module.css";
import type { ValueRows } from "../report/by-value";
import { isClear } from "../report/heat";
import { useReport } from "../report/report-context";
import { ValueButton } from "../report/value-buttons";

const DIMMED = { color: "var(--mantine-color-dimmed)" };

function Cells({ row }: { row: TgiRow }): ReactNode {
  const t = useTranslations("tgi");
  const format = useFormat();
  const { labels } = useReport();
  const reason = row.share === null ? "noShare" : row.tgi === null ? "notInBaseline" : undefined;
  return (
    <>
      <td>{format.count(row.count)}</td>
      <td>{labels.share(row.share)}</td>
      <td>{labels.share(row.baselineShare)}</td>
      <td style={isClear(row) ? { fontWeight: 600 } : DIMMED}>{labels.tgi(row.tgi)}</td>
      <td style={DIMMED}>
        {reason ? t(reason) : labels.interval(row)}
        {!reason && row.small && ` · ${t("small")}`}
      </td>
      <td style={DIMMED}>{format.count(row.baselineCount)}</td>
    </>
  );
}

interface FiguresTableProps {
  label: string;
  values: ValueRows[];
  withTag?: boolean;
}

/** A line for each value and audience, so that six audiences fit a page as well as one. */
export function FiguresTable({ label, values, withTag }: FiguresTableProps): ReactNode {
  const t = useTranslations("tgi");
  const { colourOf } = useReport();
  const isSeveral = (values[0]?.rows.length ?? 0) > 1;
  return (
    <Scroller label={label}>
      <table className={classes.figures}>
        <thead>
          <tr>
            <th className={classes.start}>{t("value")}</th>
            {isSeveral && <th className={classes.start}>{t("audience")}</th>}
            <th>{t("users")}</th>
            <th>{t("share")}</th>
            <th>{t("baselineShare")}</th>
            <th>TGI</th>
            <th>{t("interval")}</th>
            <th>{t("baselineUsers")}</th>
          </tr>
        </thead>
        {values.map(({ key, first, rows }) => (
          <tbody key={key} className={classes.together}>
            {rows.map(
              (row, index) =>
                row && (
                  <tr key={row.audienceId}>
                    {index === 0 && (
                      <td rowSpan={rows.length} className={classes.start}>
                        <ValueButton value={first} withTag={withTag} />
                      </td>
                    )}
                    {isSeveral && (
                      <td className={classes.start}>
                        <span className={classes.name}>
                          <Swatch colour={colourOf(row.audienceId)} />
                          {row.audience}
                        </span>
                      </td>
                    )}
                    <Cells row={row} />
                  </tr>
                ),
            )}
          </tbody>
        ))}
      </table>
    </Scroller>
  );
}
