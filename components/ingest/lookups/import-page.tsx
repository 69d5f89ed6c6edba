"use client";

import { Badge, Group, SimpleGrid } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Job } from "@/server/shared/jobs";
import { lookupImportResultSchema } from "@/server/shared/lookups";
import { DeleteButton } from "../../ui/delete-button";
import { Figure } from "../../ui/figure";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { ErrorState, Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { ImportFrame } from "../imports/import-frame";
import { Wizard } from "../imports/wizard";
import { ChooseStep, type Draft, suggestName } from "./choose-step";

function Outcome({ job }: { job: Job }): ReactNode {
  const t = useTranslations("lookups");
  const format = useFormat();
  const result = lookupImportResultSchema.safeParse(job.result).data;
  if (!result) return null;
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        <Figure label={t("rows")} value={format.count(result.rows)} />
        <Figure label={t("keys")} value={format.count(result.keys)} />
      </SimpleGrid>
      <Group gap="xs">
        {result.columns.map(({ name, type }) => (
          <Badge key={name} color="gray">
            {name} · {t(`types.${type}`)}
          </Badge>
        ))}
      </Group>
      <Warnings notices={result.warnings} />
      <Hint size="sm">{t("next", { name: result.name })}</Hint>
    </>
  );
}

function Tables(): ReactNode {
  const t = useTranslations("lookups");
  const format = useFormat();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const query = useQuery(useTRPC().lookups.files.queryOptions());
  const lookups = query.data?.lookups ?? [];
  if (query.error) return <ErrorState error={query.error} onRetry={query.refetch} />;
  if (lookups.length === 0) return null;

  async function remove(table: string): Promise<void> {
    await client.lookups.delete.mutate({ table });
    await queryClient.invalidateQueries();
  }

  return (
    <Section title={t("tables")}>
      <Rows
        rows={lookups}
        keyOf={({ name }) => name}
        columns={[
          { heading: t("name"), cell: ({ name }) => name },
          { heading: t("key"), cell: ({ key }) => key },
          { heading: t("file"), cell: ({ fileName }) => fileName },
          { heading: t("by"), cell: ({ createdBy }) => createdBy },
          { heading: t("when"), cell: ({ loadedAt }) => format.dateTime(loadedAt) },
          { heading: t("keys"), kind: "number", cell: ({ rows }) => format.count(rows) },
          {
            heading: t("delete"),
            kind: "actions",
            cell: ({ name }) => (
              <DeleteButton
                label={t("delete")}
                title={t("deleteTitle", { name })}
                warning={t("deleteWarning")}
                remove={() => remove(name)}
              />
            ),
          },
        ]}
      />
    </Section>
  );
}

export function LookupImportPage(): ReactNode {
  const t = useTranslations("lookups");
  return (
    <ImportFrame tab="import.lookups">
      <Wizard<Draft>
        hint={t("hint")}
        history={<Tables />}
        begin={(upload) => ({
          upload,
          reading: { uploadId: upload.id },
          name: suggestName(upload),
        })}
        choose={(props) => <ChooseStep {...props} />}
        outcome={(job) => <Outcome job={job} />}
      />
    </ImportFrame>
  );
}
