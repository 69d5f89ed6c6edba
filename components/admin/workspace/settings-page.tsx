"use client";

import { Button, Group, Select, SimpleGrid } from "@mantine/core";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Workspace, WorkspaceEdit } from "@/server/shared/workspace";
import { countryOptions } from "../../fields/countries";
import { encodingOptions } from "../../fields/files/encodings";
import { Section } from "../../ui/section";
import { ErrorState, LoadingState, QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useCan } from "../../ui/visitor";
import { WholeNumberInput } from "../../ui/whole-number-input";

const NO_COUNTRY = "none";

function WorkspaceForm({ saved }: { saved: Workspace }): ReactNode {
  const t = useTranslations("workspace");
  const locale = useLocale();
  const queryClient = useQueryClient();
  const { showSuccess } = useNotice();
  const canEdit = useCan()("workspace:write");
  const [edit, setEdit] = useState<WorkspaceEdit>({});
  const update = useMutation(
    useTRPC().workspace.update.mutationOptions({
      async onSuccess() {
        // The time zone moves relative dates, and with them counts.
        await queryClient.invalidateQueries();
        setEdit({});
        showSuccess(t("saved"));
      },
    }),
  );
  const { timeZone, defaultCountry, defaultEncoding, retentionDays } = { ...saved, ...edit };
  const change = (fields: WorkspaceEdit): void => setEdit({ ...edit, ...fields });
  const shared = {
    disabled: !canEdit,
    searchable: true,
    allowDeselect: false,
    inputWrapperOrder: ["label" as const, "input" as const, "description" as const],
  };

  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }}>
        <Select
          {...shared}
          label={t("timeZone")}
          description={t("timeZoneHint")}
          data={[...new Set(["UTC", saved.timeZone, ...Intl.supportedValuesOf("timeZone")])]}
          value={timeZone}
          onChange={(value) => value && change({ timeZone: value })}
        />
        <Select
          {...shared}
          label={t("country")}
          description={t("countryHint")}
          data={[{ value: NO_COUNTRY, label: t("noCountry") }, ...countryOptions(locale)]}
          value={defaultCountry ?? NO_COUNTRY}
          onChange={(value) => change({ defaultCountry: value === NO_COUNTRY ? null : value })}
        />
        <Select
          {...shared}
          label={t("encoding")}
          description={t("encodingHint")}
          data={encodingOptions(saved.defaultEncoding)}
          value={defaultEncoding}
          onChange={(value) => value && change({ defaultEncoding: value })}
        />
        <WholeNumberInput
          disabled={!canEdit}
          label={t("retention")}
          description={t("retentionHint")}
          min={1}
          max={3650}
          value={retentionDays || null}
          onChange={(days) => change({ retentionDays: days ?? 0 })}
        />
      </SimpleGrid>
      {update.error && <ErrorState error={update.error} />}
      {canEdit && (
        <Group justify="flex-end">
          <Button
            disabled={Object.keys(edit).length === 0 || retentionDays === 0}
            loading={update.isPending}
            onClick={() => update.mutate(edit)}
          >
            {t("save")}
          </Button>
        </Group>
      )}
    </>
  );
}

export function SettingsPage(): ReactNode {
  const t = useTranslations("workspace");
  const query = useQuery(useTRPC().workspace.get.queryOptions());
  return (
    <TabFrame tab="settings.workspace">
      <Section title={t("title")}>
        <QueryState query={query} loading={<LoadingState rows={3} />}>
          {(workspace) => <WorkspaceForm saved={workspace} />}
        </QueryState>
      </Section>
    </TabFrame>
  );
}
