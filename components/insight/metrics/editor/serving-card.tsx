import { Checkbox, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Engagement, MetricDefinition } from "@/server/shared/metrics";
import { LookupSelect } from "../../../fields/events/lookup-select";
import { EventSelect, PropertySelect } from "../../../fields/events/name-select";
import { ConnectionSelect } from "../../../ingest/connections/connection-select";
import classes from "../../../ui/code-input.module.css";
import { Section } from "../../../ui/section";
import { WholeNumberInput } from "../../../ui/whole-number-input";
import { INTERVALS, type Interval, intervalOf, useMetricWords } from "../use-words";

const LATE_SECONDS = [30, 60, 120, 300, 900, 3600, 21_600];

function EngagementFields({
  value,
  onChange,
}: {
  value: Engagement;
  onChange(value: Engagement): void;
}): ReactNode {
  const t = useTranslations("metrics");
  const change = (fields: Partial<Engagement>): void => onChange({ ...value, ...fields });
  return (
    <SimpleGrid cols={{ base: 2, sm: 4 }} role="group" aria-label={t("editor.engagement")}>
      <EventSelect
        size="sm"
        label={t("templates.event")}
        value={value.event || undefined}
        onChange={(event) => change({ event })}
      />
      <PropertySelect
        size="sm"
        label={t("templates.property")}
        event={value.event}
        value={value.property || undefined}
        onChange={(property) => change({ property })}
      />
      <LookupSelect
        size="sm"
        label={t("editor.keyIs")}
        none={t("editor.keyIsItem")}
        value={value.lookup}
        onChange={(lookup) => change({ lookup })}
      />
      <WholeNumberInput
        label={t("templates.amounts.days")}
        max={36_500}
        value={value.days}
        onChange={(days) => change({ days: days ?? 0 })}
      />
    </SimpleGrid>
  );
}

interface ServingCardProps {
  draft: MetricDefinition;
  onChange(fields: Partial<MetricDefinition>): void;
}

export function ServingCard({ draft, onChange }: ServingCardProps): ReactNode {
  const t = useTranslations("metrics.editor");
  const words = useMetricWords();
  const { cron, lateAfterSeconds, engagement, redis, perUser } = draft;
  const [isCustom, setCustom] = useState(!intervalOf(cron));
  const lateChoices = [...new Set([...LATE_SECONDS, lateAfterSeconds])].sort(
    (left, right) => left - right,
  );
  return (
    <Section title={t("serving")}>
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <NativeSelect
          label={t("interval")}
          data={[
            ...Object.entries(INTERVALS).map(([value, own]) => ({
              value,
              label: words.interval(own),
            })),
            { value: "custom", label: t("custom") },
          ]}
          value={isCustom ? "custom" : intervalOf(cron)}
          onChange={({ currentTarget: { value } }) => {
            setCustom(value === "custom");
            onChange({ cron: value === "custom" ? (cron ?? "") : INTERVALS[value as Interval] });
          }}
        />
        {isCustom && (
          <TextInput
            className={classes.code}
            label={t("cron")}
            placeholder="*/2 8-22 * * *"
            maxLength={200}
            value={cron ?? ""}
            onChange={({ currentTarget }) => onChange({ cron: currentTarget.value })}
          />
        )}
        <NativeSelect
          label={t("lateAfter")}
          data={lateChoices.map((seconds) => ({
            value: String(seconds),
            label: words.delay(seconds),
          }))}
          value={lateAfterSeconds}
          onChange={({ currentTarget }) =>
            onChange({ lateAfterSeconds: Number(currentTarget.value) })
          }
        />
      </SimpleGrid>
      {!perUser && (
        <Checkbox
          label={t("engagement")}
          description={t("engagementHint")}
          checked={!!engagement}
          onChange={({ currentTarget }) =>
            onChange({
              engagement: currentTarget.checked
                ? { event: draft.events[0] ?? "", property: "", days: 7 }
                : null,
            })
          }
        />
      )}
      {engagement && (
        <EngagementFields value={engagement} onChange={(next) => onChange({ engagement: next })} />
      )}
      <Checkbox
        label={t("redis")}
        description={t(perUser ? "redisUsersHint" : "redisHint")}
        checked={!!redis}
        onChange={({ currentTarget }) =>
          onChange({ redis: currentTarget.checked ? { connection: "", prefix: "" } : null })
        }
      />
      {redis && (
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <ConnectionSelect
            types={["redis"]}
            value={redis.connection}
            onChange={(connection) => onChange({ redis: { ...redis, connection } })}
          />
          <TextInput
            className={classes.code}
            label={t("prefix")}
            placeholder="corral:hot-articles"
            maxLength={200}
            value={redis.prefix}
            onChange={({ currentTarget }) =>
              onChange({ redis: { ...redis, prefix: currentTarget.value } })
            }
          />
        </SimpleGrid>
      )}
    </Section>
  );
}
