import { Button, Card, Checkbox, Group, Stack, Text, Title } from "@mantine/core";
import { IconArrowBackUp } from "@tabler/icons-react";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { type RollbackResult, rollbackResultSchema } from "@/server/shared/imports";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { JobProgress, useJob } from "../../ui/jobs/job-progress";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useCan } from "../../ui/visitor";

function Outcome({ result }: { result: RollbackResult }): ReactNode {
  const t = useTranslations("imports.rollback");
  return (
    <>
      <Stack gap={4} role="status">
        <Text size="sm">{t("removedUsers", { users: result.removedUsers })}</Text>
        {(["restoredTags", "removedTags", "restoredIdentifierTypes"] as const)
          .filter((list) => result[list].length > 0)
          .map((list) => (
            <Text key={list} size="sm" style={{ overflowWrap: "anywhere" }}>
              {t(list, { names: result[list].join(", ") })}
            </Text>
          ))}
      </Stack>
      <Warnings notices={result.warnings} />
    </>
  );
}

function RollbackJob({ jobId }: { jobId: string }): ReactNode {
  const t = useTranslations("imports.rollback");
  const queryClient = useQueryClient();
  const job = useJob(jobId).data;
  const result = rollbackResultSchema.safeParse(job?.result).data;
  return (
    <Card p="lg">
      <Stack gap="sm">
        <Title order={2} lineClamp={1}>
          {t(result ? "done" : "running", { name: job?.title ?? "" })}
        </Title>
        {/* The progress bar is hidden and not removed, because it is what calls `onEnd`. */}
        <div hidden={result !== undefined}>
          <JobProgress
            jobId={jobId}
            onEnd={() => queryClient.invalidateQueries({ refetchType: "none" })}
          />
        </div>
        {result && <Outcome result={result} />}
      </Stack>
    </Card>
  );
}

/** Offers to undo the last import, while that can be done. */
export function RollbackCard(): ReactNode {
  const t = useTranslations("imports.rollback");
  const trpc = useTRPC();
  const format = useFormat();
  const [isAsking, setAsking] = useState(false);
  const [restoreConsent, setRestoreConsent] = useState(false);
  const can = useCan();
  const { data, isFetchedAfterMount } = useQuery(
    trpc.imports.last.queryOptions(undefined, { refetchOnMount: "always" }),
  );
  const start = useMutation(trpc.imports.rollBack.mutationOptions());
  if (start.data) return <RollbackJob jobId={start.data.jobId} />;
  const last = isFetchedAfterMount && data?.import;
  if (!last) return null;

  return (
    <Card p="lg">
      <Group wrap="nowrap">
        <Stack gap={2} flex={1} miw={0}>
          <Text size="sm" fw={600} truncate>
            {t("last", { name: last.fileName })}
          </Text>
          <Hint>
            {t("until", {
              published: format.dateTime(last.publishedAt),
              until: format.dateTime(last.until),
            })}
          </Hint>
        </Stack>
        <Button
          variant="default"
          leftSection={<IconArrowBackUp size={16} />}
          onClick={() => setAsking(true)}
        >
          {t("start")}
        </Button>
      </Group>
      {isAsking && (
        <ConfirmDialog
          title={t("confirmTitle", { name: last.fileName })}
          confirmLabel={t("start")}
          onConfirm={() => start.mutateAsync({ jobId: last.jobId, restoreConsent })}
          choices={
            last.hasConsent &&
            can("privacy:write") && (
              <Checkbox
                label={t("restoreConsent")}
                checked={restoreConsent}
                onChange={({ currentTarget }) => setRestoreConsent(currentTarget.checked)}
              />
            )
          }
          onClose={() => {
            setAsking(false);
            setRestoreConsent(false);
          }}
        >
          {t("confirm")} {last.hasConsent && t("consent")}
        </ConfirmDialog>
      )}
    </Card>
  );
}
