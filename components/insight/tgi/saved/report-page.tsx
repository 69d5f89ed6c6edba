"use client";

import { Button, Card, Group, Select } from "@mantine/core";
import { IconBookmarkOff, IconRefresh, IconTrash } from "@tabler/icons-react";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { baseOfSaved, type SavedReport } from "@/server/shared/reports";
import { ConfirmDialog } from "../../../ui/confirm-dialog";
import { JobProgress } from "../../../ui/jobs/job-progress";
import { Link } from "../../../ui/link";
import { EmptyState, QueryState } from "../../../ui/states";
import { statusOf, useTRPC, useTRPCClient } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { IfCan } from "../../../ui/visitor";
import { Sheet } from "../../sheet/sheet";
import classes from "../../sheet/sheet.module.css";
import { BaseSwitch, ExportMenu } from "../controls";
import { NameDialog } from "../name-dialog";
import type { Source } from "../report/source";
import { addressOf, useChoices } from "../report/use-choices";
import { ReportBody } from "../report-body";
import { Changes } from "./changes";

/** Any earlier report that has one of the audiences can be compared, whether or not this is its rerun. */
function EarlierRunSelect({ report }: { report: SavedReport }): ReactNode {
  const t = useTranslations("tgi.saved");
  const format = useFormat();
  const [{ against }, choose] = useChoices();
  const all = useQuery(useTRPC().reports.list.queryOptions({ limit: 500 })).data?.reports ?? [];
  const runs = all.filter(
    ({ createdAt, dataVersion, definition }) =>
      dataVersion &&
      createdAt < report.createdAt &&
      definition.audiences.some((id) => report.definition.audiences.includes(id)),
  );
  return (
    <Select
      flex={1}
      maw={440}
      label={t("against")}
      placeholder={t(runs.length > 0 ? "chooseRun" : "noEarlierRun")}
      disabled={runs.length === 0}
      clearable
      clearButtonProps={{ "aria-label": t("stopComparing") }}
      data={runs.map(({ id, name, createdAt }) => ({
        value: id,
        label: `${name} · ${format.dateTime(createdAt)}`,
      }))}
      value={against ?? null}
      onChange={(id) => choose({ against: id ?? undefined })}
    />
  );
}

function Actions({ report }: { report: SavedReport }): ReactNode {
  const t = useTranslations("tgi.saved");
  const trpc = useTRPC();
  const router = useRouter();
  const queryClient = useQueryClient();
  const { reports } = useTRPCClient();
  const [dialog, setDialog] = useState<"rerun" | "delete">();

  async function remove(): Promise<void> {
    await reports.delete.mutate({ id: report.id });
    queryClient.removeQueries(trpc.reports.list.pathFilter());
    router.replace("/reports/saved");
  }

  async function rerun(name: string): Promise<string> {
    const { id } = await reports.rerun.mutate({ id: report.id, name });
    return `/reports/saved/${id}${report.dataVersion ? `?against=${report.id}` : ""}`;
  }

  return (
    <IfCan scope="reports:write">
      <Button
        variant="default"
        leftSection={<IconTrash size={16} />}
        onClick={() => setDialog("delete")}
      >
        {t("delete")}
      </Button>
      <Button leftSection={<IconRefresh size={16} />} onClick={() => setDialog("rerun")}>
        {t("rerun")}
      </Button>
      {dialog === "rerun" && (
        <NameDialog
          title={t("rerun")}
          description={t("rerunNote")}
          suggestion={report.name}
          start={rerun}
          onClose={() => setDialog(undefined)}
        />
      )}
      {dialog === "delete" && (
        <ConfirmDialog
          title={t("deleteTitle")}
          confirmLabel={t("delete")}
          onConfirm={remove}
          onClose={() => setDialog(undefined)}
        >
          {t("deleteNote", { name: report.name })}
        </ConfirmDialog>
      )}
    </IfCan>
  );
}

function Run({ report, onEnd }: { report: SavedReport; onEnd(): void }): ReactNode {
  const t = useTranslations("tgi.saved");
  const format = useFormat();
  const [{ base, against }] = useChoices();
  const { id, name, definition, dataVersion, jobId, createdBy, createdAt } = report;
  const source: Source = { definition, savedId: id, base: base ?? baseOfSaved(definition) };
  return (
    <Sheet
      tab="reports.saved"
      title={name}
      description={t("byline", { name: createdBy, date: format.dateTime(createdAt) })}
      actions={
        <Group gap="xs">
          {dataVersion && <ExportMenu source={source} name={name} />}
          <Actions report={report} />
        </Group>
      }
    >
      {dataVersion ? (
        <>
          <Card className={classes.screenOnly}>
            <Group align="flex-end">
              <BaseSwitch base={source.base} />
              <EarlierRunSelect report={report} />
              <Button component={Link} href={addressOf(definition)} variant="subtle" ml="auto">
                {t("openCurrent")}
              </Button>
            </Group>
          </Card>
          <ReportBody source={source}>
            {against && <Changes id={id} against={against} />}
          </ReportBody>
        </>
      ) : (
        <Card>
          <JobProgress jobId={jobId} onEnd={onEnd} />
        </Card>
      )}
    </Sheet>
  );
}

export function SavedReportPage({ id }: { id: string }): ReactNode {
  const t = useTranslations("tgi.saved");
  const query = useQuery(useTRPC().reports.get.queryOptions({ id }));
  if (query.data && !query.error) return <Run key={id} report={query.data} onEnd={query.refetch} />;
  return (
    <Sheet tab="reports.saved" title={t("title")}>
      {statusOf(query.error) === 404 ? (
        <EmptyState
          icon={<IconBookmarkOff />}
          title={t("missing")}
          description={t("missingNote")}
        />
      ) : (
        <QueryState query={query}>{() => null}</QueryState>
      )}
    </Sheet>
  );
}
