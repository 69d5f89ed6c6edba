import { Box, Button, Group, Progress, Stack, Text, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Histogram, Tag } from "@/server/shared/tags";
import {
  combinationIn,
  DimensionFields,
  type Dimensions,
} from "../../fields/tags/dimension-fields";
import { GuardedNote, useIsGuarded } from "../../fields/tags/personal";
import { useValueLabel } from "../../fields/values/use-value-label";
import type { ChartOption } from "../../ui/charts/chart";
import { LazyChart } from "../../ui/charts/lazy-chart";
import { tooltipContent, tooltipFor } from "../../ui/charts/tooltip";
import { SearchInput } from "../../ui/search-input";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

const PAGE_SIZE = 50;
/** Up to this many values are all shown at a glance, numbers and dates too. */
const FEW_VALUES = 12;

interface CombinationProps {
  tag: Tag;
  /** A value for each of the tag's dimensions. */
  dimensions: string[];
}

function ValueBars({ tag, dimensions }: CombinationProps): ReactNode {
  const t = useTranslations("tags.distribution");
  const format = useFormat();
  const label = useValueLabel();
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 250);
  const [limit, setLimit] = useState(PAGE_SIZE);
  const query = useQuery(
    useTRPC().tags.values.queryOptions(
      { key: tag.key, dimensions, search: search || undefined, limit },
      { placeholderData: keepPreviousData },
    ),
  );
  const largest = Math.max(1, ...(query.data?.values.map(({ count }) => count) ?? []));

  return (
    <>
      {tag.valueCount > FEW_VALUES && (
        <SearchInput label={t("search")} maxLength={200} value={typed} onChange={setTyped} />
      )}
      <QueryState query={query}>
        {({ values, more }) => (
          <>
            <Stack component="ul" gap={10} m={0} p={0} aria-busy={query.isPlaceholderData}>
              {values.map(({ value, count, merged = [] }) => (
                <Box component="li" key={value} display="block">
                  <Group gap="xs" wrap="nowrap" mb={3}>
                    <Text size="sm" flex={1} title={[value, ...merged].join(", ")} truncate>
                      {label(tag, value)}
                    </Text>
                    <Text size="sm">{format.count(count)}</Text>
                    {dimensions.length === 0 && (
                      <Hint w={48} ta="right">
                        {format.share(count, tag.users)}
                      </Hint>
                    )}
                  </Group>
                  <Progress size={5} value={(100 * count) / largest} aria-hidden />
                </Box>
              ))}
            </Stack>
            {values.length === 0 && <Hint size="sm">{t("none")}</Hint>}
            {more && (
              <Button
                variant="default"
                loading={query.isPlaceholderData}
                onClick={() => setLimit(limit + PAGE_SIZE)}
              >
                {t("more")}
              </Button>
            )}
          </>
        )}
      </QueryState>
    </>
  );
}

function HistogramChart({ histogram: { bins, min, max } }: { histogram: Histogram }): ReactNode {
  const t = useTranslations("tags.distribution");
  const format = useFormat();
  const span = t("span", { min: min ?? "–", max: max ?? "–" });
  const option: ChartOption = {
    grid: { left: 8, right: 16, top: 12, bottom: 8 },
    xAxis: { type: "category", data: bins.map(({ from }) => from) },
    yAxis: { type: "value", minInterval: 1, axisLabel: { formatter: format.compact } },
    tooltip: tooltipFor("bars", (index) => {
      const { from = "", to = "", count = 0 } = bins[index] ?? {};
      return tooltipContent(t("bin", { from, to }), [
        { label: t("users"), value: format.count(count) },
      ]);
    }),
    series: [
      { type: "bar", barCategoryGap: "12%", barMaxWidth: 80, data: bins.map(({ count }) => count) },
    ],
  };
  return (
    <>
      <LazyChart option={option} height={260} label={`${t("title")}. ${span}`} />
      <Hint>{span}</Hint>
    </>
  );
}

function Bins({ tag, dimensions }: CombinationProps): ReactNode {
  const query = useQuery(useTRPC().tags.histogram.queryOptions({ key: tag.key, dimensions }));
  return (
    <QueryState query={query}>{(histogram) => <HistogramChart histogram={histogram} />}</QueryState>
  );
}

export function Distribution({ tag }: { tag: Tag }): ReactNode {
  const t = useTranslations("tags.distribution");
  const binned =
    (tag.kind === "number" || tag.kind === "date") &&
    (tag.valueCount > FEW_VALUES || tag.bins.length > 0);
  const Values = binned ? Bins : ValueBars;
  const [chosen, setChosen] = useState<Dimensions>();
  const dimensions = combinationIn(tag, chosen);
  const isGuarded = useIsGuarded(tag);
  if (isGuarded) return <GuardedNote />;
  return (
    <Stack gap="sm">
      <Title order={3}>{t("title")}</Title>
      <DimensionFields tag={tag} value={chosen} onChange={setChosen} />
      {dimensions ? (
        <Values tag={tag} dimensions={dimensions} />
      ) : (
        <Hint size="sm">{t("chooseDimensions")}</Hint>
      )}
    </Stack>
  );
}
