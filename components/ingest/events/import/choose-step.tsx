import {
  Autocomplete,
  Button,
  Checkbox,
  NativeSelect,
  Select,
  SimpleGrid,
  Stack,
} from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EVENT_LIMITS } from "@/server/shared/events";
import type { Reading, Upload } from "@/server/shared/imports";
import { useEventNames } from "../../../fields/events/use-event-names";
import { ActionBar } from "../../../ui/action-bar";
import { Section } from "../../../ui/section";
import { useTRPC } from "../../../ui/trpc";
import { MatchFields } from "../../imports/match-fields";
import { MatchRate } from "../../imports/match-rate";
import { ReadingCard, useWidePreview } from "../../imports/reading-card";
import type { ChooseStepProps } from "../../imports/wizard";
import { type Choices, type Plan, planEvents, toRequest } from "./choices";
import { PropertiesField } from "./properties-field";

export interface Draft {
  upload: Upload;
  reading: Reading;
  choices: Choices;
}

interface ColumnsCardProps {
  plan: Plan;
  onChange(change: Choices): void;
}

function ColumnsCard({ plan, onChange }: ColumnsCardProps): ReactNode {
  const t = useTranslations("events.wizard");
  const matchedBy = useTranslations("imports.columns")("matchedBy");
  const { names } = useEventNames();
  const workspaceZone = useQuery(useTRPC().workspace.get.queryOptions()).data?.timeZone ?? "UTC";
  const columns = [...new Set(plan.columns)];
  const select = (field: "id" | "time"): ReactNode => (
    <NativeSelect
      label={field === "id" && plan.match ? matchedBy : t(field)}
      data={[{ value: "", label: t("choose"), disabled: true }, ...columns]}
      value={plan[field] ?? ""}
      onChange={({ target }) => onChange({ [field]: target.value })}
    />
  );
  return (
    <Section title={t("columns")} description={t("columnsHint")}>
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }}>
        {select("id")}
        {select("time")}
        <Select
          label={t("timeZone")}
          searchable
          allowDeselect={false}
          data={[...new Set([workspaceZone, "UTC", ...Intl.supportedValuesOf("timeZone")])]}
          value={plan.timeZone ?? workspaceZone}
          onChange={(timeZone) => onChange({ timeZone: timeZone ?? undefined })}
        />
        <Stack gap="xs">
          <NativeSelect
            label={t("event")}
            data={[{ value: "", label: t("oneEvent") }, ...columns]}
            value={plan.event ?? ""}
            onChange={({ target }) => onChange({ event: target.value || null })}
          />
          {!plan.event && (
            <Autocomplete
              aria-label={t("eventName")}
              placeholder={t("eventName")}
              maxLength={EVENT_LIMITS.nameLength}
              data={names}
              value={plan.eventName ?? ""}
              onChange={(eventName) => onChange({ eventName })}
            />
          )}
        </Stack>
      </SimpleGrid>
      <MatchFields match={plan.match} onChange={(match) => onChange({ match })} />
      {plan.others.length > 0 && (
        <PropertiesField
          label={t("properties")}
          description={t("propertiesHint")}
          plan={plan}
          onChange={onChange}
        />
      )}
      <Checkbox
        mt="xs"
        label={t("append")}
        description={t("appendHint")}
        checked={plan.append ?? false}
        onChange={({ target }) => onChange({ append: target.checked })}
      />
    </Section>
  );
}

export function ChooseStep({
  draft,
  onChange,
  onStarted,
  onDiscard,
}: ChooseStepProps<Draft>): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const { upload, reading, choices } = draft;
  const preview = useWidePreview(reading);
  const start = useMutation(
    trpc.events.import.mutationOptions({ onSuccess: ({ jobId }) => onStarted(jobId) }),
  );
  const plan = preview.data && planEvents(preview.data, choices);
  const request = plan && toRequest(plan);
  const matchRate = plan && preview.data && (
    <MatchRate
      reading={reading}
      preview={preview.data}
      id={plan.id}
      match={plan.match}
      onAccept={(id, match) => {
        // The other system's own IDs are not to become a property that anyone can read.
        const skip = [...(plan.skip ?? []), ...(plan.id === undefined ? [] : [plan.id])];
        onChange({ choices: { ...choices, id, match, skip } });
      }}
    />
  );
  return (
    <>
      {/* An offer to match must be seen without scrolling, as the button that starts is. */}
      {!plan?.match && matchRate}
      <ReadingCard
        upload={upload}
        reading={reading}
        preview={preview}
        onChange={(change) => onChange({ reading: { ...reading, ...change } })}
      />
      {plan?.match && matchRate}
      {plan && (
        <ColumnsCard
          plan={plan}
          onChange={(change) => onChange({ choices: { ...choices, ...change } })}
        />
      )}
      <ActionBar error={start.error} hint={plan && !request && t("events.wizard.unfinished")}>
        <Button variant="default" onClick={onDiscard}>
          {t("imports.otherFile")}
        </Button>
        <Button
          disabled={!request || preview.isPlaceholderData}
          loading={start.isPending || start.isSuccess}
          onClick={() => request && start.mutate({ ...reading, ...request })}
        >
          {t("imports.start")}
        </Button>
      </ActionBar>
    </>
  );
}
