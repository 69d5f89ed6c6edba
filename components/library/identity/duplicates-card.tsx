import { Alert, Button, Stack, Text } from "@mantine/core";
import { IconRefresh } from "@tabler/icons-react";
import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Merge, MergeReport } from "@/server/shared/identity";
import { JobProgress } from "../../ui/jobs/job-progress";
import { Section } from "../../ui/section";
import { ErrorState, QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useRefresh } from "../../ui/use-refresh";
import { IfCan } from "../../ui/visitor";
import { HeldBack } from "./held-back";
import { Groups } from "./report";
import { useTypeNames } from "./use-type-names";

function Remaining({ report, merges }: { report: MergeReport; merges: Merge[] }): ReactNode {
  const t = useTranslations("identity.duplicates");
  const { id, merged, groups } = report.result;
  const isOutdated = merges.some(
    (merge) =>
      (merge.undoneAt ?? "") > report.createdAt ||
      (merge.id !== id && merge.createdAt > report.createdAt),
  );
  return (
    <Stack gap="lg">
      {isOutdated && (
        <Alert color="yellow" role="status">
          {t("outdated")}
        </Alert>
      )}
      <Text size="sm">{t(id ? "merged" : "found", { users: merged + groups, groups })}</Text>
      {/* The groups of a real run are one user each by now, and so no duplicates. */}
      {!id && <Groups report={report} />}
      <HeldBack report={report} />
    </Stack>
  );
}

interface DuplicatesCardProps {
  /** The last run or dry run of a rule. */
  jobId: string | null;
  /** The newest merges, to tell whether that run's report is out of date. */
  merges: Merge[];
  /** What to look by, if no rule has run yet. */
  types: string[];
  onMerge(by: string[]): void;
}

export function DuplicatesCard({ jobId, merges, types, onMerge }: DuplicatesCardProps): ReactNode {
  const t = useTranslations("identity.duplicates");
  const trpc = useTRPC();
  const format = useFormat();
  const namesOf = useTypeNames();
  const refresh = useRefresh("identity");
  const query = useQuery(trpc.identity.report.queryOptions(jobId ? { jobId } : skipToken));
  const look = useMutation(trpc.identity.merge.mutationOptions());
  const [endedId, setEndedId] = useState<string>();
  const report = query.data;
  const by = report?.by ?? types;
  return (
    <Section
      title={t("title")}
      description={
        report && t("asOf", { types: namesOf(by), when: format.dateTime(report.createdAt) })
      }
      actions={
        <IfCan scope="users:merge">
          <Button
            variant="default"
            leftSection={<IconRefresh size={16} />}
            disabled={by.length === 0}
            loading={look.isPending || (look.data && look.data.jobId !== endedId)}
            onClick={() => look.mutate({ by, dryRun: true })}
          >
            {t(jobId ? "lookAgain" : "look")}
          </Button>
          {report?.result.id === null && report.result.merged > 0 && (
            <Button variant="default" onClick={() => onMerge(by)}>
              {t("merge")}
            </Button>
          )}
        </IfCan>
      }
    >
      {look.error && <ErrorState error={look.error} />}
      {look.data && (
        <JobProgress
          jobId={look.data.jobId}
          onEnd={async ({ id, state }) => {
            await refresh();
            setEndedId(id);
            if (state === "succeeded") look.reset();
          }}
        />
      )}
      {jobId ? (
        <QueryState query={query}>{(own) => <Remaining report={own} merges={merges} />}</QueryState>
      ) : (
        <Hint size="sm">{t(by.length > 0 ? "never" : "noIdentifiers")}</Hint>
      )}
    </Section>
  );
}
