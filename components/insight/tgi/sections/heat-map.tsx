import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Scroller, Section, Swatch } from "../../sheet/parts";
import classes from "../../sheet/sheet.module.css";
import { byValue } from "../report/by-value";
import { HeatCell, HeatKey } from "../report/heat";
import { useReport } from "../report/report-context";
import { ValueButton } from "../report/value-buttons";

export function HeatMap(): ReactNode {
  const t = useTranslations("tgi");
  const { report, colourOf } = useReport();
  const { audiences, matrix } = report;
  if (audiences.length < 2 || matrix.length === 0) return null;
  return (
    <Section title={t("heatMap")} note={t("heatMapNote")}>
      <Scroller label={t("heatMap")}>
        <table className={classes.heat}>
          <thead>
            <tr>
              <td />
              {audiences.map(({ id, name }) => (
                <th key={id} scope="col" style={{ width: `${75 / audiences.length}%` }}>
                  <Swatch colour={colourOf(id)} />
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {byValue(audiences, matrix).map(({ key, first, rows }) => (
              <tr key={key}>
                <th scope="row">
                  <ValueButton value={first} withTag />
                </th>
                {audiences.map(({ id }, index) => (
                  <HeatCell key={id} figures={rows[index]} values={[first]} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <HeatKey />
    </Section>
  );
}
