import { MultiSelect, Select } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ANALYSIS_LIMITS, type AnalysisScope, scopeSchema } from "@/server/shared/analyses";
import { useAudienceOptions } from "../../fields/audiences/use-audience-options";
import { PeriodFields } from "../../fields/events/period-fields";
import { useEventNames } from "../../fields/events/use-event-names";
import type { EventDefinitions } from "../../ingest/events/with-events";
import { useTRPC } from "../../ui/trpc";
import { LookedUpField } from "./fields";
import { useStored } from "./use-stored";

const DAY_MS = 86_400_000;
const RECENT_DAYS = 30;
const YEAR_DAYS = 365;

type Scope = [scope: AnalysisScope, change: (change: Partial<AnalysisScope>) => void];

/** The last month; or, for events that ended before it, all of them or their last year. */
function startingPeriod({ events }: EventDefinitions): Partial<AnalysisScope> {
  const first = Math.min(...events.map(({ firstAt }) => Date.parse(firstAt)));
  const last = Math.max(...events.map(({ lastAt }) => Date.parse(lastAt)));
  if (last > Date.now() - RECENT_DAYS * DAY_MS) return { from: { daysAgo: RECENT_DAYS } };
  const yearBefore = last - YEAR_DAYS * DAY_MS;
  return first < yearBefore ? { from: new Date(yearBefore).toISOString().slice(0, 10) } : {};
}

export function useScope(definitions: EventDefinitions): Scope {
  return useStored("scope", scopeSchema, startingPeriod(definitions));
}

function Breakdown({ scope: [{ breakdown }, change], event }: ScopeFieldsProps): ReactNode {
  const t = useTranslations("eventAnalyses");
  const tags = useQuery(useTRPC().tags.list.queryOptions()).data?.tags ?? [];
  const properties = useEventNames()
    .propertiesOf(event)
    .map(({ name }) => name);
  if (breakdown && "property" in breakdown) properties.push(breakdown.property);
  const option = (label: string, value: object): { label: string; value: string } => ({
    label,
    value: JSON.stringify(value),
  });
  const named = breakdown && "property" in breakdown ? breakdown : undefined;
  return (
    <>
      <Select
        size="xs"
        label={t("breakdown")}
        description={named && t("withoutProperty")}
        inputWrapperOrder={["label", "input", "description"]}
        placeholder={t("none")}
        searchable
        clearable
        clearButtonProps={{ "aria-label": t("clearBreakdown") }}
        nothingFoundMessage={t("noMatch")}
        data={[
          {
            group: t("properties"),
            items: [...new Set(properties)].map((property) => option(property, { property })),
          },
          {
            group: t("tags"),
            items: tags
              .filter(({ state, dimensions }) => state !== "draft" && dimensions.length === 0)
              .map(({ key, name }) => option(name, { tag: key })),
          },
        ]}
        value={breakdown ? JSON.stringify({ ...breakdown, lookup: undefined }) : null}
        onChange={(value) => change({ breakdown: value ? JSON.parse(value) : undefined })}
      />
      {named && (
        <LookedUpField
          {...named}
          onChange={(lookup) => change({ breakdown: { ...named, lookup } })}
        />
      )}
    </>
  );
}

interface ScopeFieldsProps {
  scope: Scope;
  /** The event whose properties the analysis can be broken down by. */
  event: string | undefined;
}

export function ScopeFields(props: ScopeFieldsProps): ReactNode {
  const t = useTranslations("eventAnalyses");
  const [scope, change] = props.scope;
  const { options } = useAudienceOptions(scope.audiences);
  return (
    <>
      <PeriodFields
        period={scope}
        onChange={(period) => change(period as Partial<AnalysisScope>)}
      />
      <MultiSelect
        size="xs"
        label={t("audiences")}
        placeholder={t(scope.audiences.length === 0 ? "everyone" : "compare")}
        searchable
        hidePickedOptions
        maxValues={ANALYSIS_LIMITS.audiences}
        nothingFoundMessage={t("noMatch")}
        data={options}
        value={scope.audiences}
        onChange={(audiences) => change({ audiences })}
      />
      <Breakdown {...props} />
    </>
  );
}
