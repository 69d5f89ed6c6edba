import { Badge, Button, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Change, Comparison, Figures } from "@/server/shared/reports";
import { QueryState, Warnings } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { Scroller, Section } from "../../sheet/parts";
import classes from "../../sheet/sheet.module.css";
import { useReport } from "../report/report-context";
import { FocusSelect } from "../report/selects";
import { ValueButton } from "../report/value-buttons";

const FIRST_ROWS = 12;

const isClearChange = ({ verdict }: Change): boolean => verdict === "rose" || verdict === "fell";

function RunCells({ figures }: { figures: Figures | null }): ReactNode {
  const { labels } = useReport();
  return (
    <>
      <td>{labels.share(figures?.share)}</td>
      <td>
        {labels.tgi(figures?.tgi)}{" "}
        {typeof figures?.tgi === "number" && (
          <Text span inherit c="dimmed">
            ({labels.interval(figures)})
          </Text>
        )}
      </td>
    </>
  );
}

function ChangeTable({ rows }: { rows: Change[] }): ReactNode {
  const t = useTranslations("tgi.changes");
  const { labels } = useReport();
  return (
    <Scroller label={t("title")}>
      <table className={classes.figures}>
        <thead>
          <tr>
            <th className={classes.start}>{t("value")}</th>
            <th>{t("earlierShare")}</th>
            <th>{t("earlierTgi")}</th>
            <th>{t("laterShare")}</th>
            <th>{t("laterTgi")}</th>
            <th>{t("change")}</th>
            <th>{t("verdict")}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={`${row.tag}:${row.value}`}>
              <td className={classes.start}>
                <ValueButton value={row} withTag />
              </td>
              <RunCells figures={row.earlier} />
              <RunCells figures={row.later} />
              <td>{`${(row.change ?? 0) > 0 ? "+" : ""}${labels.tgi(row.change)}`}</td>
              <td>
                <Badge
                  miw="max-content"
                  color={
                    row.verdict === "rose" ? "teal" : row.verdict === "fell" ? "orange" : "gray"
                  }
                >
                  {t(row.verdict)}
                </Badge>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

function AudienceChanges({ comparison }: { comparison: Comparison }): ReactNode {
  const t = useTranslations("tgi");
  const format = useFormat();
  const { focus } = useReport();
  const [expanded, setExpanded] = useState(false);
  const { earlier, warnings } = comparison;
  const before = earlier.audiences.find(({ id }) => id === focus.id);
  const rows = comparison.rows.filter(({ audienceId }) => audienceId === focus.id);
  return (
    <Stack gap="sm">
      <Warnings notices={warnings} />
      <Text size="sm">
        {before
          ? t("changes.summary", {
              name: focus.name,
              earlier: before.count,
              later: focus.count,
              date: format.dateTime(earlier.dataVersion.countedAt),
              clear: rows.filter(isClearChange).length,
            })
          : t("changes.absent", { name: focus.name })}
      </Text>
      {rows.length > 0 && <ChangeTable rows={expanded ? rows : rows.slice(0, FIRST_ROWS)} />}
      {rows.length > FIRST_ROWS && (
        <div className={classes.screenOnly}>
          <Button variant="subtle" size="compact-xs" onClick={() => setExpanded(!expanded)}>
            {expanded ? t("showFewer") : t("showAll", { count: rows.length })}
          </Button>
        </div>
      )}
    </Stack>
  );
}

export function Changes({ id, against }: { id: string; against: string }): ReactNode {
  const t = useTranslations("tgi.changes");
  const { base } = useReport().source;
  const query = useQuery(useTRPC().reports.compare.queryOptions({ id, against, base }));
  return (
    <Section title={t("title")} note={t("note")} controls={<FocusSelect />}>
      <QueryState query={query}>
        {(comparison) => <AudienceChanges comparison={comparison} />}
      </QueryState>
    </Section>
  );
}
