import { Badge, Group, SimpleGrid, Stack } from "@mantine/core";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { MergeReport } from "@/server/shared/identity";
import { RowsLink } from "../../ingest/imports/outcome";
import { Figure } from "../../ui/figure";
import { Warnings } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { HeldBack } from "./held-back";
import { ReportTable, useGroupColumns } from "./report-parts";

export function useReport(jobId: string): UseQueryResult<MergeReport, unknown> {
  return useQuery(useTRPC().identity.report.queryOptions({ jobId }, { gcTime: 0 }));
}

/** The groups that a merge makes. */
export function Groups({ report: { sizes, largest } }: { report: MergeReport }): ReactNode {
  const t = useTranslations("identity.report");
  const columns = useGroupColumns();
  if (sizes.length === 0) return null;
  return (
    <>
      <Group gap={6} role="group" aria-label={t("sizes")}>
        {sizes.map((row) => (
          <Badge key={row.size} color="gray" size="lg" fz="xs">
            {t("groupsOfSize", row)}
          </Badge>
        ))}
      </Group>
      <ReportTable
        title={t("largest")}
        hint={t("largestHint")}
        pageSize={5}
        rows={largest}
        columns={columns}
      />
    </>
  );
}

function Effects({ report: { disagreements, audiences } }: { report: MergeReport }): ReactNode {
  const t = useTranslations("identity.report");
  const { count } = useFormat();
  const number = { kind: "number", width: 120 } as const;
  return (
    <>
      <ReportTable
        title={t("audiences")}
        hint={audiences.some(({ after }) => after === null) ? t("unknownHint") : undefined}
        rows={audiences}
        columns={[
          { heading: t("audience"), cell: ({ name }) => name },
          { ...number, heading: t("before"), cell: ({ before }) => count(before) },
          {
            ...number,
            heading: t("after"),
            cell: ({ after }) => (after === null ? t("unknown") : count(after)),
          },
        ]}
      />
      <ReportTable
        title={t("disagreements")}
        hint={t("disagreementsHint")}
        rows={disagreements}
        columns={[
          { heading: t("tag"), cell: ({ name }) => name },
          { ...number, heading: t("groups"), cell: ({ groups }) => count(groups) },
        ]}
      />
    </>
  );
}

/** What a merge did, or what its dry run found. */
export function Report({ jobId, report }: { jobId: string; report: MergeReport }): ReactNode {
  const t = useTranslations("identity.report");
  const format = useFormat();
  const { result, by } = report;
  const last = by.length > 0 ? "heldBack" : "rejected";
  return (
    <Stack gap="lg">
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        {(["usersBefore", "usersAfter", "groups", last] as const).map((figure) => (
          <Figure key={figure} label={t(figure)} value={format.count(result[figure])} />
        ))}
      </SimpleGrid>
      {/* That warning only points to the tables below. */}
      <Warnings notices={result.warnings.filter(({ code }) => code !== "merge.heldBack")} />
      {result.rejected > 0 && (
        <IfCan scope="imports:write">
          <RowsLink jobId={jobId} rows="rejected" />
        </IfCan>
      )}
      <Groups report={report} />
      <Effects report={report} />
      <HeldBack report={report} />
    </Stack>
  );
}
