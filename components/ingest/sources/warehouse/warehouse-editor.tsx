import { Button, Card, Group, NativeSelect, Stack, TextInput, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useMemo, useState } from "react";
import type { OriginOf, TableName } from "@/server/shared/origins";
import type { SourceDefinition, WarehouseSource } from "@/server/shared/sources";
import { toTiming, toTimingDraft } from "../../../fields/timing/timing-draft";
import { QueryState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { lostColumns, type Mapping, suggestMapping, withExistingId } from "../editor/mapping";
import { MappingCards } from "../editor/mapping-cards";
import { PreviewTable } from "../editor/preview-table";
import { type Missing, SaveFooter } from "../editor/save-footer";
import { missingInSchedule, ScheduleCard, type ScheduleDraft } from "../editor/schedule-card";
import { TablePicker } from "./table-picker";

interface Draft {
  name: string;
  origin: OriginOf<"warehouse">;
  /** Unset while the table's columns are to suggest it. */
  mapping?: Mapping;
}

interface WarehouseEditorProps {
  /** Unset for a new one. */
  source: WarehouseSource | undefined;
  onClose(): void;
}

interface FormProps extends WarehouseEditorProps {
  draft: Draft;
  onChange(change: Partial<Draft>): void;
  onOtherTable(): void;
}

function Form({ source, draft, onChange, onOtherTable, onClose }: FormProps): ReactNode {
  const t = useTranslations("sources");
  const trpc = useTRPC();
  const { database, table } = draft.origin;
  const preview = useQuery(
    trpc.sources.preview.queryOptions({ database, table }, { refetchOnWindowFocus: false }),
  );
  const columns = preview.data?.columns;
  const mapping = useMemo(
    () => columns && withExistingId(draft.mapping ?? suggestMapping(columns), columns),
    [columns, draft.mapping],
  );
  const { origin } = draft;
  const { latest } = origin;
  // Without the `latest` column every partition would be read, so it is never dropped without
  // asking.
  const lostLatest = columns?.some(({ name }) => name === latest) ? undefined : latest;

  const [schedule, setSchedule] = useState<ScheduleDraft>({
    timing: toTimingDraft({ cron: source?.cron ?? null, onChange: false }),
    ready: draft.origin.ready,
  });

  function define(): SourceDefinition | Missing {
    if (!draft.name.trim()) return "name";
    if (!mapping?.id) return "id";
    if (lostLatest || lostColumns(mapping, columns ?? []).length > 0) return "lost";
    if (mapping.replace === undefined) return "mode";
    return (
      missingInSchedule(schedule) ?? {
        name: draft.name,
        origin: { ...origin, ready: schedule.ready },
        cron: toTiming(schedule.timing)?.cron ?? null,
        mapping: { ...mapping, replace: mapping.replace },
      }
    );
  }

  return (
    <>
      <Card p="lg">
        <Stack>
          <Group wrap="nowrap">
            <Title order={2} flex={1} lineClamp={1}>
              {database}.{table}
            </Title>
            <Button variant="default" onClick={onOtherTable}>
              {t("editor.otherTable")}
            </Button>
          </Group>
          <TextInput
            maw={400}
            label={t("editor.name")}
            maxLength={200}
            value={draft.name}
            onChange={({ currentTarget }) => onChange({ name: currentTarget.value })}
          />
          <QueryState query={preview}>{(data) => <PreviewTable {...data} />}</QueryState>
        </Stack>
      </Card>
      {columns && mapping && (
        <MappingCards
          keysFrom={{ database, table }}
          columns={columns}
          mapping={mapping}
          onChange={(changed) => onChange({ mapping: changed })}
        >
          <NativeSelect
            label={t("layout.latest")}
            value={latest ?? ""}
            data={[
              { value: "", label: t("layout.allRows") },
              ...(lostLatest
                ? [
                    {
                      value: lostLatest,
                      label: t("lost.latest", { name: lostLatest }),
                      disabled: true,
                    },
                  ]
                : []),
              ...columns
                .filter(({ shape }) => shape === "value")
                .map(({ name }) => ({
                  value: name,
                  label: t("layout.latestOf", { column: name }),
                })),
            ]}
            onChange={({ currentTarget }) =>
              onChange({ origin: { ...origin, latest: currentTarget.value || undefined } })
            }
          />
        </MappingCards>
      )}
      <ScheduleCard value={schedule} onChange={setSchedule} />
      <SaveFooter source={source} definition={define()} onClose={onClose} />
    </>
  );
}

export function WarehouseEditor({ source: latest, onClose }: WarehouseEditorProps): ReactNode {
  const [source] = useState(latest);
  const [draft, setDraft] = useState<Draft | undefined>(source);
  const [isPicking, setIsPicking] = useState(false);

  function pick(table: TableName): void {
    // A saved source keeps its mapping, since its table has most likely just been moved or renamed.
    setDraft(
      source && draft
        ? { ...draft, origin: { ...draft.origin, ...table } }
        : { name: table.table.slice(0, 200), origin: { type: "warehouse", ...table } },
    );
    setIsPicking(false);
  }

  if (!draft || isPicking) {
    return <TablePicker onPick={pick} onCancel={draft ? () => setIsPicking(false) : onClose} />;
  }
  return (
    <Form
      source={source}
      draft={draft}
      onChange={(change) => setDraft({ ...draft, ...change })}
      onOtherTable={() => setIsPicking(true)}
      onClose={onClose}
    />
  );
}
