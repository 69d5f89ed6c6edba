"use client";

import { Anchor, Button, Card, Pagination, Table } from "@mantine/core";
import { IconBookmarks } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { SavedReport } from "@/server/shared/reports";
import { JobStatus } from "../../../ui/jobs/job-parts";
import { useJob } from "../../../ui/jobs/job-progress";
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
  return (
    <Table highlightOnHover horizontalSpacing="md" verticalSpacing="sm">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>{t("name")}</Table.Th>
          <Table.Th>{t("revision")}</Table.Th>
          <Table.Th>{t("createdBy")}</Table.Th>
          <Table.Th>{t("createdAt")}</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {reports.map(({ id, name, seriesId, jobId, dataVersion, createdBy, createdAt }) => (
          <Table.Tr key={id}>
            <Table.Td c="dimmed" style={{ overflowWrap: "anywhere" }}>
              <Anchor component={Link} href={`/reports/saved/${id}`} size="sm" fw={500} mr="xs">
                {name}
              </Anchor>
              {seriesId !== id && t("isRerun")}
            </Table.Td>
            <Table.Td>{dataVersion?.revision ?? <Unfinished jobId={jobId} />}</Table.Td>
            <Table.Td>{createdBy}</Table.Td>
            <Table.Td>{format.dateTime(createdAt)}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function SavedReportsPage(): ReactNode {
  const t = useTranslations("tgi.saved");
  const [page, setPage] = useState(1);
  const query = useQuery(
    useTRPC().reports.list.queryOptions({ limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE }),
  );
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
              <Card p={0}>
                <ReportTable reports={reports} />
              </Card>
              <Pagination
                total={Math.ceil(total / PAGE_SIZE)}
                value={page}
                onChange={setPage}
                withControls={false}
                hideWithOnePage
              />
            </>
          )
        }
      </QueryState>
    </Sheet>
  );
}
