import { Button, Group, Stack, Text } from "@mantine/core";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import type { Job } from "@/server/shared/jobs";
import { listResultSchema } from "@/server/shared/lists";
import { useRefreshAudiences } from "../../../fields/audiences/use-refresh";
import { Dialog } from "../../../ui/dialog";
import { JobProgress } from "../../../ui/jobs/job-progress";
import { Warnings } from "../../../ui/states";
import { ListForm } from "./list-form";
import { MatchFigures } from "./match-report";

interface ListDialogProps {
  /** The list to append to or replace. */
  audience?: AudienceSummary;
  onClose(): void;
}

export function ListDialog({ audience, onClose }: ListDialogProps): ReactNode {
  const t = useTranslations("audiences.lists");
  const refresh = useRefreshAudiences();
  const [jobId, setJobId] = useState<string>();
  const [ended, setEnded] = useState<Job>();
  const result = listResultSchema.safeParse(ended?.result).data;
  return (
    <Dialog
      size="lg"
      title={t(result ? "report" : audience ? "update" : "upload")}
      onClose={onClose}
      closeOnClickOutside={false}
    >
      {result ? (
        <Stack>
          <Text size="sm">
            {t("saved", { name: result.name, version: result.version, count: result.count })}
          </Text>
          <MatchFigures report={result} audienceId={result.id} version={result.version} />
          <Warnings notices={result.warnings} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              {t("done")}
            </Button>
            <Button component={Link} href={`/audiences/${result.id}/details`} onClick={onClose}>
              {t("open")}
            </Button>
          </Group>
        </Stack>
      ) : (
        <Stack>
          <ListForm audience={audience} busy={jobId !== ended?.id} onStarted={setJobId} />
          {jobId && (
            <JobProgress
              jobId={jobId}
              onEnd={(job) => {
                setEnded(job);
                refresh();
              }}
            />
          )}
        </Stack>
      )}
    </Dialog>
  );
}
