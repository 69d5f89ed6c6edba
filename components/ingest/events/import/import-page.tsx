"use client";

import { Badge, SimpleGrid } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { eventImportResultSchema } from "@/server/shared/events";
import type { Job } from "@/server/shared/jobs";
import { countLeftOut } from "@/server/shared/matching";
import { DeleteButton } from "../../../ui/delete-button";
import { Figure } from "../../../ui/figure";
import { Rows } from "../../../ui/rows";
import { Section } from "../../../ui/section";
import { Warnings } from "../../../ui/states";
import { useTRPC, useTRPCClient } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { ImportFrame } from "../../imports/import-frame";
import { MatchOutcome, RowsLink } from "../../imports/outcome";
import { Wizard } from "../../imports/wizard";
import { ChooseStep, type Draft } from "./choose-step";

const FIGURES = ["rows", "events", "duplicates", "users", "newUsers", "rejected"] as const;

function Outcome({ job }: { job: Job }): ReactNode {
  const t = useTranslations("events.wizard.result");
  const format = useFormat();
  const result = eventImportResultSchema.safeParse(job.result).data;
  if (!result) return null;
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 6 }}>
        {FIGURES.map((figure) => (
          <Figure key={figure} label={t(figure)} value={format.count(result[figure])} />
        ))}
      </SimpleGrid>
      <MatchOutcome result={result} />
      <Warnings notices={result.warnings} />
      {result.rejected > 0 && <RowsLink jobId={job.id} rows="rejected" />}
      {countLeftOut(result) > 0 && <RowsLink jobId={job.id} rows="unmatched" />}
    </>
  );
}

function History(): ReactNode {
  const t = useTranslations("events.wizard.history");
  const format = useFormat();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const imports = useQuery(useTRPC().events.imports.queryOptions()).data?.imports ?? [];
  if (imports.length === 0) return null;

  async function remove(id: number): Promise<void> {
    await client.events.removeImport.mutate({ id });
    await queryClient.invalidateQueries();
  }

  return (
    <Section title={t("title")}>
      <Rows
        rows={imports}
        keyOf={({ id }) => id}
        columns={[
          { heading: t("file"), cell: ({ fileName }) => fileName },
          { heading: t("by"), cell: ({ createdBy }) => createdBy },
          { heading: t("when"), cell: ({ createdAt }) => format.dateTime(createdAt) },
          { heading: t("events"), kind: "number", cell: ({ events }) => format.count(events) },
          {
            heading: t("remove"),
            kind: "actions",
            cell: ({ id, fileName, events, removedAt }) =>
              removedAt ? (
                <Badge color="gray">{t("removed")}</Badge>
              ) : (
                <DeleteButton
                  label={t("remove")}
                  title={t("removeTitle", { fileName })}
                  warning={t("removeWarning", { events })}
                  remove={() => remove(id)}
                />
              ),
          },
        ]}
      />
    </Section>
  );
}

export function EventImportPage(): ReactNode {
  const t = useTranslations("events.wizard");
  return (
    <ImportFrame tab="import.events">
      <Wizard<Draft>
        hint={t("hint")}
        history={<History />}
        begin={(upload) => ({ upload, reading: { uploadId: upload.id }, choices: {} })}
        choose={(props) => <ChooseStep {...props} />}
        outcome={(job) => <Outcome job={job} />}
      />
    </ImportFrame>
  );
}
