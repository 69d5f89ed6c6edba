import { Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { DetailsDrawer } from "../../ui/dialog";
import { QueryState } from "../../ui/states";
import { useFormat } from "../../ui/use-format";
import { Report, useReport } from "./report";

export function ReportDrawer({ jobId, onClose }: { jobId: string; onClose(): void }): ReactNode {
  const t = useTranslations("identity.report");
  const format = useFormat();
  return (
    <DetailsDrawer size={860} title={t("title")} onClose={onClose}>
      <QueryState query={useReport(jobId)}>
        {(report) => (
          <Stack>
            <Text size="sm">
              {t(report.result.id ? "made" : "notMade", {
                when: format.dateTime(report.createdAt),
              })}
            </Text>
            <Report jobId={jobId} report={report} />
          </Stack>
        )}
      </QueryState>
    </DetailsDrawer>
  );
}
