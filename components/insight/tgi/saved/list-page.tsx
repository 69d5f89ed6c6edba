"use client";

import { Anchor, Button, Card } from "@mantine/core";
import { IconBookmarks } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Pager, usePaging } from "@/components/ui/paging";
import { Rows } from "@/components/ui/rows";
import { Hint } from "@/components/ui/text";
import type { SavedReport } from "@/server/shared/reports";
import { JobStatus } from "../../../ui/jobs/job-parts";
import { useJob } from "../../../ui/jobs/job-progress";
import { Link } from "../../../ui/link";
import { EmptyState, QueryState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { Sheet } from "../../sheet/sheet";

const PAGE_SIZE = 25;

function Unfinished({ jobId }: { jobId: string }): ReactNode {
  const job = useJob(jobId).data;
  return job ? <JobStatus job={job} /> : "–";
}

function ReportTable({ reports }: { reports: SavedReport[] }): ReactNode {
  const t = useTranslations("tgi.saved");
  const format = useFormat();
  const link = ({ id, name, seriesId }: SavedReport): ReactNode => (
    <Hint size="sm">
      <Anchor component={Link} href={`/reports/saved/${id}`} size="sm" fw={500} mr="xs">
        {name}
      </Anchor>
      {seriesId !== id && t("isRerun")}
    </Hint>
  );
  return (
    <Rows
      rows={reports}
      keyOf={({ id }) => id}
      columns={[
        { heading: t("name"), cell: link },
        {
          heading: t("revision"),
          cell: ({ dataVersion, jobId }) => dataVersion?.revision ?? <Unfinished jobId={jobId} />,
        },
        { heading: t("createdBy"), cell: ({ createdBy }) => createdBy },
        { heading: t("createdAt"), cell: ({ createdAt }) => format.dateTime(createdAt) },
      ]}
    />
  );
}

export function SavedReportsPage(): ReactNode {
  const t = useTranslations("tgi.saved");
  const paging = usePaging(PAGE_SIZE);
  const query = useQuery(useTRPC().reports.list.queryOptions(paging.range));
  return (
    <Sheet tab="reports.saved" title={t("title")} description={t("description")}>
      <QueryState query={query}>
        {({ reports, total }) =>
          total === 0 ? (
            <EmptyState icon={<IconBookmarks />} title={t("none")} description={t("saveNote")}>
              <Button component={Link} href="/reports">
                {t("make")}
              </Button>
            </EmptyState>
          ) : (
            <>
              <Card py="xs">
                <ReportTable reports={reports} />
              </Card>
              <Pager paging={paging} total={total} />
            </>
          )
        }
      </QueryState>
    </Sheet>
  );
}
