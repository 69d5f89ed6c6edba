import { NativeSelect, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SQL_CONNECTIONS } from "@/server/shared/connections";
import type { ReadyCheck } from "@/server/shared/origins";
import { type TimingDraft, toTiming } from "../../../fields/timing/timing-draft";
import { TimingFields } from "../../../fields/timing/timing-fields";
import classes from "../../../ui/code-input.module.css";
import { Section } from "../../../ui/section";
import { ConnectionSelect } from "../../connections/connection-select";

const BLANK_CHECKS: Record<string, ReadyCheck> = {
  query: { type: "query", connection: "", query: "" },
  marker: { type: "marker", connection: "", path: "" },
};

export interface ScheduleDraft {
  timing: TimingDraft;
  ready: ReadyCheck | undefined;
}

export function missingInSchedule({
  timing,
  ready,
}: ScheduleDraft): "schedule" | "ready" | undefined {
  if (!toTiming(timing)) return "schedule";
  return ready && Object.values(ready).some((text) => !text.trim()) ? "ready" : undefined;
}

interface ScheduleCardProps {
  value: ScheduleDraft;
  onChange(value: ScheduleDraft): void;
}

/** When a batch source is loaded, and what it waits for. */
export function ScheduleCard({ value, onChange }: ScheduleCardProps): ReactNode {
  const t = useTranslations("sources.schedule");
  const { timing, ready } = value;
  const setReady = (changed: ReadyCheck | undefined): void => onChange({ timing, ready: changed });
  return (
    <Section title={t("title")} description={t("hint")}>
      <TimingFields
        clockOnly
        value={timing}
        onChange={(changed) => onChange({ timing: changed, ready })}
      />
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <NativeSelect
          label={t("ready")}
          value={ready?.type ?? "none"}
          data={(["none", "query", "marker"] as const).map((type) => ({
            value: type,
            label: t(`checks.${type}`),
          }))}
          onChange={({ currentTarget }) => setReady(BLANK_CHECKS[currentTarget.value])}
        />
        {ready && (
          <ConnectionSelect
            label={t("connection")}
            types={ready.type === "query" ? SQL_CONNECTIONS : ["s3"]}
            value={ready.connection}
            onChange={(connection) => setReady({ ...ready, connection })}
          />
        )}
      </SimpleGrid>
      {ready?.type === "query" && (
        <Textarea
          className={classes.code}
          label={t("query")}
          description={t("queryHint", { names: "{{day}}, {{start}}, {{end}}" })}
          placeholder="SELECT count(*) FROM finished_loads WHERE day = {{day}}"
          autosize
          minRows={2}
          spellCheck={false}
          value={ready.query}
          onChange={({ currentTarget }) => setReady({ ...ready, query: currentTarget.value })}
        />
      )}
      {ready?.type === "marker" && (
        <TextInput
          className={classes.code}
          label={t("path")}
          placeholder="exports/day={{day}}/_SUCCESS"
          value={ready.path}
          onChange={({ currentTarget }) => setReady({ ...ready, path: currentTarget.value })}
        />
      )}
    </Section>
  );
}
