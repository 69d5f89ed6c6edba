import { Button, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { isOver, type TgiRow } from "@/server/shared/reports";
import { Figure, Section } from "../../sheet/parts";
import classes from "../../sheet/sheet.module.css";
import { ReachChart } from "../charts/reach-chart";
import { IndexBars } from "../charts/value-charts";
import { byValue } from "../report/by-value";
import { useReport } from "../report/report-context";
import { FocusSelect } from "../report/selects";
import { FiguresTable } from "./figures-table";

const FIRST_EACH_WAY = 7;
const FIRST_OF_A_TAG = 2;
const CHART_PX = 512;

/** The top rows of a ranking, limited per tag so that one tag cannot crowd out the others. */
function firstRows(rows: TgiRow[]): TgiRow[] {
  if (rows.length <= FIRST_EACH_WAY) return rows;
  const placeInTag = (row: TgiRow): number =>
    rows.filter(({ tag }) => tag === row.tag).indexOf(row);
  return rows.filter((row) => placeInTag(row) < FIRST_OF_A_TAG).slice(0, FIRST_EACH_WAY);
}

export function Findings(): ReactNode {
  const t = useTranslations("tgi");
  const { report, focus } = useReport();
  const [expanded, setExpanded] = useState(false);
  const found = report.rows.filter(
    ({ audienceId, defining }) => audienceId === focus.id && !defining,
  );
  if (report.rows.every(({ defining }) => defining)) return null;

  const over = found.filter(isOver);
  const under = found.filter((row) => !isOver(row));
  const firstOver = firstRows(over);
  const firstUnder = firstRows(under);
  const first = [...firstOver, ...firstUnder];
  return (
    <Section
      title={t("distinctive")}
      note={found.length > 0 ? t("distinctiveOf", { name: focus.name }) : t("nothingDistinctive")}
      controls={<FocusSelect />}
    >
      {found.length > 0 && (
        <Stack>
          <div className={classes.pair}>
            <Figure title={t("tgiChart")}>
              <IndexBars
                values={byValue([focus], [...firstOver, ...firstUnder.toReversed()])}
                label={t("findingsChart")}
                withTag
              />
            </Figure>
            <Figure title={t("reachChart")}>
              <ReachChart
                rows={found}
                named={first}
                height={first.length > FIRST_EACH_WAY ? CHART_PX : 280}
              />
            </Figure>
          </div>
          <FiguresTable
            label={t("findingsTable")}
            values={byValue([focus], expanded ? [...over, ...under] : first)}
            withTag
          />
          {found.length > first.length && (
            <div className={classes.screenOnly}>
              <Button variant="subtle" size="compact-xs" onClick={() => setExpanded(!expanded)}>
                {expanded ? t("showFewer") : t("showAll", { count: found.length })}
              </Button>
            </div>
          )}
        </Stack>
      )}
    </Section>
  );
}
