import { Button, Stack, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Tag } from "@/server/shared/tags";
import {
  combinationIn,
  DimensionFields,
  type Dimensions,
} from "../../fields/tags/dimension-fields";
import { CountBars, HistogramChart } from "../../fields/tags/distribution-parts";
import { GuardedNote, useIsGuarded } from "../../fields/tags/personal";
import { useValueLabel } from "../../fields/values/use-value-label";
import { SearchInput } from "../../ui/search-input";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";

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

  return (
    <>
      {tag.valueCount > FEW_VALUES && (
        <SearchInput label={t("search")} maxLength={200} value={typed} onChange={setTyped} />
      )}
      <QueryState query={query}>
        {({ values, more }) => (
          <>
            <CountBars
              rows={values.map(({ value, count, merged = [] }) => ({
                value,
                count,
                label: label(tag, value),
                title: [value, ...merged].join(", "),
              }))}
              whole={dimensions.length === 0 ? tag.users : undefined}
              isBusy={query.isPlaceholderData}
            />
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
