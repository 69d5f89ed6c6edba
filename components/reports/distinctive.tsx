import {
  Box,
  Button,
  Card,
  Group,
  Select,
  SimpleGrid,
  Text,
  Title,
  UnstyledButton,
} from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { TgiReport, TgiRow } from "@/server/shared/reports";
import { useChartColors } from "../charts/chart";
import classes from "./reports.module.css";
import { useLabels } from "./use-labels";

const FIRST_ROWS = 8;
const FIRST_ROWS_OF_A_TAG = 2;

/** The head of a ranking, in which no one tag crowds out the others. */
function firstRows(rows: TgiRow[]): TgiRow[] {
  const placeInTag = (row: TgiRow): number =>
    rows.filter(({ tag }) => tag === row.tag).indexOf(row);
  return rows.filter((row) => placeInTag(row) < FIRST_ROWS_OF_A_TAG).slice(0, FIRST_ROWS);
}

interface RankingProps {
  title: string;
  rows: TgiRow[];
  color: string | undefined;
  onShowTag(tag: string): void;
}

function Ranking({ title, rows, color, onShowTag }: RankingProps): ReactNode {
  const t = useTranslations("reports");
  const labels = useLabels();
  const [expanded, setExpanded] = useState(false);
  const distance = ({ tgi }: TgiRow): number => Math.abs((tgi ?? 100) - 100);
  const first = rows.length > FIRST_ROWS ? firstRows(rows) : rows;
  const shown = (expanded ? rows : first).toSorted((a, b) => distance(b) - distance(a));
  const longest = Math.max(100, ...shown.map(distance));
  return (
    <Box mx={-8}>
      <div className={classes.finding}>
        <Title order={3}>{title}</Title>
        <Text size="xs" c="dimmed" ta="right">
          {t("shareAgainstBaseline")}
        </Text>
        <span />
        <Text size="xs" c="dimmed" ta="right">
          TGI
        </Text>
      </div>
      {shown.map((row) => (
        <UnstyledButton
          key={`${row.tag}:${row.value}`}
          className={classes.finding}
          onClick={() => onShowTag(row.tag)}
        >
          <span className={classes.name} title={`${labels.tag(row.tag)}: ${labels.value(row)}`}>
            <Text span inherit truncate c="dimmed">
              {labels.tag(row.tag)}
            </Text>{" "}
            <Text span inherit truncate fw={500} flex="none" maw="70%">
              {labels.value(row)}
            </Text>
          </span>
          <Text span inherit ta="right">
            {labels.share(row.share)}{" "}
            <Text span inherit c="dimmed">
              / {labels.share(row.baselineShare)}
            </Text>
          </Text>
          <span
            className={classes.bar}
            style={{ width: `${(100 * distance(row)) / longest}%`, background: color }}
          />
          <Text span inherit fw={600} ta="right">
            {labels.tgi(row.tgi)}
          </Text>
        </UnstyledButton>
      ))}
      {rows.length === 0 && (
        <Text size="sm" c="dimmed" p={8}>
          {t("nothingDistinctive")}
        </Text>
      )}
      {rows.length > FIRST_ROWS && (
        <Button variant="subtle" size="compact-xs" mt={4} onClick={() => setExpanded(!expanded)}>
          {expanded ? t("showFewer") : t("showAll", { count: rows.length })}
        </Button>
      )}
    </Box>
  );
}

export function Distinctive({
  report,
  onShowTag,
}: {
  report: TgiReport;
  onShowTag(tag: string): void;
}): ReactNode {
  const t = useTranslations("reports");
  const labels = useLabels();
  const colors = useChartColors();
  const [chosenId, setChosenId] = useState<string | null>(null);
  const candidates = report.audiences.filter(({ count }) => count > 0);
  const audience = candidates.find(({ id }) => id === chosenId) ?? candidates[0];
  if (!audience) {
    return null;
  }

  const rows = report.rows.filter(
    ({ audienceId, tgi }) => audienceId === audience.id && tgi !== null,
  );
  const found = rows.filter(({ defining }) => !defining);
  const definingTags = [...new Set(rows.filter(({ defining }) => defining).map(({ tag }) => tag))];
  return (
    <Card component="section" aria-label={t("distinctive")}>
      <Group justify="space-between" align="flex-start" mb="sm">
        <Box flex={1}>
          <Title order={2}>{t("distinctive")}</Title>
          <Text size="xs" c="dimmed">
            {t("distinctiveOf", { name: audience.name })}
          </Text>
        </Box>
        {candidates.length > 1 && (
          <Select
            size="xs"
            w={240}
            allowDeselect={false}
            aria-label={t("audienceShown")}
            data={candidates.map(({ id, name }) => ({ value: id, label: name }))}
            value={audience.id}
            onChange={setChosenId}
          />
        )}
      </Group>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing={48}>
        <Ranking
          title={t("moreCommon")}
          rows={found.filter(({ tgi }) => Number(tgi) > 100)}
          color={colors.series[report.audiences.indexOf(audience)]}
          onShowTag={onShowTag}
        />
        <Ranking
          title={t("lessCommon")}
          rows={found.filter(({ tgi }) => Number(tgi) < 100)}
          color={colors.neutral}
          onShowTag={onShowTag}
        />
      </SimpleGrid>
      {definingTags.length > 0 && (
        <Group gap={6} mt="md" pt="sm" style={{ borderTop: "1px solid var(--line)" }}>
          <Text size="xs" c="dimmed">
            {t("defining")}
          </Text>
          {definingTags.map((tag) => (
            <Button
              key={tag}
              size="compact-xs"
              variant="default"
              fw={500}
              onClick={() => onShowTag(tag)}
            >
              {labels.tag(tag)}
            </Button>
          ))}
        </Group>
      )}
    </Card>
  );
}
