import { Button, Group } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Job } from "@/server/shared/jobs";
import { BACKUP_KEPT_HOURS } from "@/server/shared/operations";
import { DeleteButton } from "../../ui/delete-button";
import { JobProgress } from "../../ui/jobs/job-progress";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { ErrorState, QueryState } from "../../ui/states";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useRefresh } from "../../ui/use-refresh";

export function BackupsCard(): ReactNode {
  const t = useTranslations("operations.backups");
  const format = useFormat();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const query = useQuery(trpc.operations.listBackups.queryOptions());
  const start = useMutation(trpc.operations.startBackup.mutationOptions());
  const [ended, setEnded] = useState<Job>();
  const refresh = useRefresh("operations");
  // After a page reload the job's ID comes from the server, so its progress is still shown.
  const jobId = start.data?.jobId ?? query.data?.runningJobId ?? ended?.id;
  const isRunning = jobId !== undefined && jobId !== ended?.id;
  return (
    <Section
      title={t("title")}
      description={t("description", { hours: BACKUP_KEPT_HOURS })}
      actions={
        <>
          <Button
            component="a"
            href="/api/v1/ledger"
            variant="default"
            leftSection={<IconDownload size={16} />}
          >
            {t("ledger")}
          </Button>
          <Button loading={start.isPending || isRunning} onClick={() => start.mutate({})}>
            {t("start")}
          </Button>
        </>
      }
    >
      {start.error && <ErrorState error={start.error} />}
      {jobId && (isRunning || ended?.state !== "succeeded") && (
        <JobProgress
          jobId={jobId}
          onEnd={(job) => {
            setEnded(job);
            refresh();
          }}
        />
      )}
      <QueryState query={query}>
        {({ backups }) => (
          <Rows
            rows={backups}
            keyOf={({ id }) => id}
            empty={t("empty")}
            columns={[
              { heading: t("taken"), cell: ({ takenAt }) => format.dateTime(takenAt) },
              { heading: t("expires"), cell: ({ expiresAt }) => format.dateTime(expiresAt) },
              { heading: t("users"), kind: "number", cell: ({ users }) => format.count(users) },
              { heading: t("size"), kind: "number", cell: ({ bytes }) => format.bytes(bytes) },
              {
                heading: t("actions"),
                kind: "actions",
                cell: ({ id }) => (
                  <Group gap="xs" justify="flex-end" wrap="nowrap">
                    <Button
                      component="a"
                      href={`/api/v1/backups/${id}/file`}
                      variant="default"
                      size="xs"
                      leftSection={<IconDownload size={14} />}
                    >
                      {t("download")}
                    </Button>
                    <DeleteButton
                      label={t("delete")}
                      title={t("deleteTitle")}
                      warning={t("deleteWarning")}
                      remove={() => client.operations.deleteBackup.mutate({ id }).then(refresh)}
                    />
                  </Group>
                ),
              },
            ]}
          />
        )}
      </QueryState>
    </Section>
  );
}
