import { Box, Card, Group, Select, Stack, Table, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { Fragment, type ReactNode } from "react";
import type { TgiReport } from "@/server/shared/reports";
import { LoadingState, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { byValue } from "./by-value";
import { TagCharts } from "./tag-charts";
import type { Choices } from "./use-choices";
import { useLabels } from "./use-labels";

const MOST_VALUES = 25;

/** A report is costly, so it is not computed again whenever the window regains the focus. */
export const REPORT_QUERY = {
  gcTime: 0,
  refetchOnWindowFocus: false,
  trpc: { abortOnUnmount: true },
} as const;

function ValueTable({ report }: { report: TgiReport }): ReactNode {
  const t = useTranslations("reports");
  const format = useFormat();
  const labels = useLabels();
  const divided = { borderLeft: "1px solid var(--line)" };
  return (
    <Box component="section" tabIndex={0} aria-label={t("table")} style={{ overflowX: "auto" }}>
      <Table
        highlightOnHover
        fz={13}
        verticalSpacing={5}
        ta="right"
        style={{ whiteSpace: "nowrap" }}
        styles={{ th: { textAlign: "right" } }}
      >
        <Table.Thead>
          <Table.Tr>
            <Table.Th rowSpan={2} ta="left">
              {t("value")}
            </Table.Th>
            {report.audiences.map(({ id, name }) => (
              <Table.Th key={id} colSpan={4} ta="center" style={divided}>
                {name}
              </Table.Th>
            ))}
            <Table.Th colSpan={2} ta="center" style={divided}>
              {report.baseline.name ?? t("everyone")}
            </Table.Th>
          </Table.Tr>
          <Table.Tr c="dimmed" fz="xs">
            {report.audiences.map(({ id }) => (
              <Fragment key={id}>
                <Table.Th style={divided}>{t("users")}</Table.Th>
                <Table.Th>{t("share")}</Table.Th>
                <Table.Th>TGI</Table.Th>
                <Table.Th>{t("interval")}</Table.Th>
              </Fragment>
            ))}
            <Table.Th style={divided}>{t("users")}</Table.Th>
            <Table.Th>{t("share")}</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {byValue(report).map(({ first, rows }) => (
            <Table.Tr key={first.value}>
              <Table.Td ta="left">
                <Text inherit truncate maw={280} title={labels.value(first)}>
                  {labels.value(first)}
                </Text>
              </Table.Td>
              {report.audiences.map(({ id }, index) => {
                const row = rows[index];
                return (
                  <Fragment key={id}>
                    <Table.Td style={divided}>{row ? format.count(row.count) : "–"}</Table.Td>
                    <Table.Td>{labels.share(row?.share)}</Table.Td>
                    <Table.Td fw={600}>{labels.tgi(row?.tgi)}</Table.Td>
                    <Table.Td c="dimmed">
                      {typeof row?.low === "number"
                        ? `${labels.tgi(row.low)} – ${labels.tgi(row.high)}`
                        : "–"}
                    </Table.Td>
                  </Fragment>
                );
              })}
              <Table.Td style={divided}>{format.count(first.baselineCount)}</Table.Td>
              <Table.Td>{labels.share(first.baselineShare)}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Box>
  );
}

interface TagProfileProps {
  choices: Choices;
  suggestedTag: string | undefined;
  onChoose(tag: string): void;
}

export function TagProfile({
  choices: { audiences, baseline, tag: chosenTag },
  suggestedTag,
  onChoose,
}: TagProfileProps): ReactNode {
  const t = useTranslations("reports");
  const labels = useLabels();
  const key = chosenTag ?? suggestedTag ?? labels.tags.find(({ state }) => state === "active")?.key;
  const tag = labels.tags.find((candidate) => candidate.key === key);
  const query = useQuery(
    useTRPC().reports.tgi.queryOptions(
      { audiences, baseline, tags: [key ?? ""], top: MOST_VALUES, binned: true },
      { ...REPORT_QUERY, enabled: key !== undefined },
    ),
  );
  if (key === undefined) {
    return null;
  }

  const rows = query.data?.rows ?? [];
  const notes = [
    tag?.kind === "choice" &&
      tag.valueCount > MOST_VALUES &&
      t("mostCommon", { shown: MOST_VALUES, total: tag.valueCount }),
    tag?.multiple && t("multiple"),
    rows.some(({ defining }) => defining) && t("definingTag"),
    rows.some(({ baselineCount }) => baselineCount === 0) && t("zeroBaseline"),
  ];
  return (
    <Card
      component="section"
      id="tag-profile"
      aria-label={t("byTag")}
      mih={480}
      style={{ scrollMarginTop: 64 }}
    >
      <Group justify="space-between" align="flex-start" mb="sm">
        <Box flex={1}>
          <Title order={2}>{t("profileOf", { tag: labels.tag(key) })}</Title>
          <Text size="xs" c="dimmed">
            {notes.filter(Boolean).join(" ") || tag?.description}
          </Text>
        </Box>
        <Select
          size="xs"
          w={240}
          searchable
          allowDeselect={false}
          aria-label={t("tag")}
          data={labels.tags
            .filter((option) => option.state === "active" || option === tag)
            .map((option) => ({ value: option.key, label: option.name }))}
          value={key}
          onChange={(next) => next && onChoose(next)}
        />
      </Group>
      <QueryState query={query} loading={<LoadingState rows={2} height={180} />}>
        {(report) =>
          report.rows.length === 0 ? (
            <Text size="sm" c="dimmed">
              {t("noValues")}
            </Text>
          ) : (
            <Stack>
              <TagCharts report={report} tagName={labels.tag(key)} />
              <ValueTable report={report} />
            </Stack>
          )
        }
      </QueryState>
    </Card>
  );
}
