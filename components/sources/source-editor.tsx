"use client";

import { Button, Card, Group, Stack, Text, TextInput, Title } from "@mantine/core";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useMemo, useState } from "react";
import type { OriginOf, TableName } from "@/server/shared/origins";
import type { SourceDefinition, WarehouseSource } from "@/server/shared/sources";
import classes from "../imports/imports.module.css";
import { ErrorState, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useNotice } from "../ui/use-notice";
import { type Mapping, suggestMapping, withinColumns } from "./mapping";
import { MappingCards } from "./mapping-cards";
import { PreviewTable } from "./preview-table";
import { TablePicker } from "./table-picker";

interface Draft {
  name: string;
  cron: string | null;
  origin: OriginOf<"warehouse">;
  /** Unset while the table's columns are to suggest it. */
  mapping?: Mapping;
}

interface SourceEditorProps {
  /** Unset for a new one. */
  source: WarehouseSource | undefined;
  onClose(): void;
}

interface FormProps extends SourceEditorProps {
  draft: Draft;
  onChange(change: Partial<Draft>): void;
  onOtherTable(): void;
}

function Form({ source, draft, onChange, onOtherTable, onClose }: FormProps): ReactNode {
  const t = useTranslations("sources.editor");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { showError } = useNotice();
  const { database, table } = draft.origin;
  const preview = useQuery(
    trpc.sources.preview.queryOptions({ database, table }, { refetchOnWindowFocus: false }),
  );
  const columns = preview.data?.columns;
  const mapping = useMemo(
    () => columns && withinColumns(draft.mapping ?? suggestMapping(columns), columns),
    [columns, draft.mapping],
  );
  const latest = columns?.find(({ name }) => name === draft.origin.latest)?.name;
  const origin = { ...draft.origin, latest };

  const create = useMutation(trpc.sources.create.mutationOptions());
  const update = useMutation(trpc.sources.update.mutationOptions());
  const load = useMutation(trpc.sources.load.mutationOptions());
  const save = useMutation({
    async mutationFn({
      definition,
      thenLoad,
    }: {
      definition: SourceDefinition;
      thenLoad: boolean;
    }) {
      const { id } = await (source
        ? update.mutateAsync({ source: source.id, ...definition })
        : create.mutateAsync(definition));
      // The source is saved either way, so a load that cannot start is no reason to stay here.
      if (thenLoad) await load.mutateAsync({ source: id }).catch(showError);
      await queryClient.invalidateQueries(trpc.sources.list.queryFilter());
    },
    onSuccess: onClose,
  });

  const missing =
    (!draft.name.trim() && "name") ||
    (!mapping?.id && "id") ||
    (mapping?.replace === undefined && "mode");
  const saveButton = (thenLoad: boolean): ReactNode => (
    <Button
      variant={thenLoad ? undefined : "default"}
      disabled={!!missing || save.isPending}
      loading={save.isPending && save.variables.thenLoad === thenLoad}
      onClick={() =>
        mapping &&
        save.mutate({
          definition: {
            name: draft.name,
            origin,
            cron: draft.cron,
            mapping: { ...mapping, replace: !!mapping.replace },
          },
          thenLoad,
        })
      }
    >
      {t(thenLoad ? "saveAndLoad" : "save")}
    </Button>
  );

  return (
    <>
      <Card p="lg">
        <Stack>
          <Group wrap="nowrap">
            <Title order={2} flex={1} lineClamp={1}>
              {database}.{table}
            </Title>
            <Button variant="default" onClick={onOtherTable}>
              {t("otherTable")}
            </Button>
          </Group>
          <TextInput
            maw={400}
            label={t("name")}
            maxLength={200}
            value={draft.name}
            onChange={({ currentTarget }) => onChange({ name: currentTarget.value })}
          />
          <QueryState query={preview}>{(data) => <PreviewTable {...data} />}</QueryState>
        </Stack>
      </Card>
      {columns && mapping && (
        <MappingCards
          origin={origin}
          columns={columns}
          mapping={mapping}
          onChange={(changed) => onChange({ mapping: changed })}
          onLatest={(column) => onChange({ origin: { ...origin, latest: column } })}
        />
      )}
      <Card className={classes.footer} px="lg" py="sm">
        <Stack gap="sm">
          {save.error && <ErrorState error={save.error} />}
          <Group gap="xs">
            <Text size="sm" c="dimmed" flex={1}>
              {mapping && missing && t(`needs.${missing}`)}
            </Text>
            <Button variant="default" onClick={onClose}>
              {t("cancel")}
            </Button>
            {saveButton(false)}
            {saveButton(true)}
          </Group>
        </Stack>
      </Card>
    </>
  );
}

export function SourceEditor({ source, onClose }: SourceEditorProps): ReactNode {
  const [draft, setDraft] = useState<Draft | undefined>(source);
  const [isPicking, setIsPicking] = useState(false);

  function pick(table: TableName): void {
    // A saved source keeps its mapping, since its table has most likely just been moved or renamed.
    setDraft(
      source && draft
        ? { ...draft, origin: { ...draft.origin, ...table } }
        : { name: table.table.slice(0, 200), cron: null, origin: { type: "warehouse", ...table } },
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
