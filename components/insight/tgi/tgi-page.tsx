"use client";

import { Button, Card, Group, MultiSelect, NumberInput, Select } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconBookmark, IconChartBar } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { DEFAULT_BASE, TGI_LIMITS } from "@/server/shared/reports";
import {
  type AudienceOption,
  useAudienceOptions,
} from "../../fields/audiences/use-audience-options";
import { Link } from "../../ui/link";
import { EmptyState, ErrorState } from "../../ui/states";
import { useTRPCClient } from "../../ui/trpc";
import { IfCan } from "../../ui/visitor";
import { Sheet } from "../sheet/sheet";
import classes from "../sheet/sheet.module.css";
import { BaseSwitch, ExportMenu } from "./controls";
import { NameDialog } from "./name-dialog";
import type { Source } from "./report/source";
import { definitionOf, useChoices } from "./report/use-choices";
import { ReportBody } from "./report-body";

const TYPING_MS = 500;

function Chooser({ options }: { options: AudienceOption[] }): ReactNode {
  const t = useTranslations("tgi");
  const [{ audiences, baseline, base, minimumCount }, choose] = useChoices();
  const setMinimum = useDebouncedCallback(
    (typed: string | number) => choose({ minimumCount: Number(typed) || undefined }),
    TYPING_MS,
  );
  const most = TGI_LIMITS.audiences;
  return (
    <Card className={classes.screenOnly}>
      <Group align="flex-start">
        <MultiSelect
          flex={1}
          miw={280}
          label={t("audiences")}
          placeholder={audiences.length < most ? t("chooseAudiences", { count: most }) : undefined}
          searchable
          hidePickedOptions
          maxValues={most}
          nothingFoundMessage={t("noMatch")}
          data={options}
          value={options.length > 0 ? audiences : []}
          onChange={(chosen) => choose({ audiences: chosen })}
        />
        <Select
          w={200}
          label={t("baseline")}
          searchable
          allowDeselect={false}
          data={[{ value: "everyone", label: t("everyone") }, ...options]}
          value={baseline ?? "everyone"}
          onChange={(chosen) =>
            choose({ baseline: chosen && chosen !== "everyone" ? chosen : undefined })
          }
        />
        <BaseSwitch base={base ?? DEFAULT_BASE} />
        <NumberInput
          w={120}
          label={t("minimumCount")}
          placeholder={t("automatic")}
          min={1}
          max={1_000_000_000}
          clampBehavior="strict"
          allowDecimal={false}
          allowNegative={false}
          hideControls
          defaultValue={minimumCount}
          onChange={setMinimum}
        />
      </Group>
    </Card>
  );
}

export function TgiPage(): ReactNode {
  const t = useTranslations("tgi");
  const { reports } = useTRPCClient();
  const [choices] = useChoices();
  const [isSaving, setSaving] = useState(false);
  const { audiences, baseline } = choices;
  const { options, isLoaded, error, refetch } = useAudienceOptions([baseline, ...audiences]);
  const noneSaved = isLoaded && options.length === 0;
  const source: Source = { definition: definitionOf(choices), base: choices.base ?? DEFAULT_BASE };
  const names = audiences.flatMap((id) => options.find(({ value }) => value === id)?.label ?? []);

  const actions = (
    <Group gap="xs">
      <ExportMenu source={source} name={t("title")} />
      <IfCan scope="reports:write">
        <Button leftSection={<IconBookmark size={16} />} onClick={() => setSaving(true)}>
          {t("saved.save")}
        </Button>
      </IfCan>
    </Group>
  );
  return (
    <Sheet
      tab="reports.tgi"
      title={t("title")}
      description={t("description")}
      actions={audiences.length > 0 && actions}
    >
      {error ? <ErrorState error={error} onRetry={refetch} /> : null}
      <Chooser options={options} />
      {audiences.length === 0 ? (
        <EmptyState
          icon={<IconChartBar />}
          title={t(noneSaved ? "noAudiences" : "emptyTitle")}
          description={t("explanation")}
        >
          {noneSaved && (
            <IfCan scope="audiences:write">
              <Button component={Link} href="/audiences/new">
                {t("create")}
              </Button>
            </IfCan>
          )}
        </EmptyState>
      ) : (
        <ReportBody source={source} />
      )}
      {isSaving && (
        <NameDialog
          title={t("saved.save")}
          description={t("saved.saveNote")}
          suggestion={names.join(", ")}
          start={async (name) =>
            `/reports/saved/${(await reports.create.mutate({ ...source.definition, name })).id}`
          }
          onClose={() => setSaving(false)}
        />
      )}
    </Sheet>
  );
}
