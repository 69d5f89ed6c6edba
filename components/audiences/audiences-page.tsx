"use client";

import { Button, Card, Table, Text, TextInput } from "@mantine/core";
import { IconCirclesRelation, IconPlus, IconSearch } from "@tabler/icons-react";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import { foldName } from "@/server/shared/text";
import { storeDraft } from "../canvas/draft";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { Page } from "../ui/page";
import { EmptyState, ErrorState, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { AudienceRow } from "./audience-row";

function DeleteDialog({
  audience,
  onClose,
}: {
  audience: AudienceSummary;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("audiences");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { mutate, isPending, error } = useMutation(
    trpc.audiences.delete.mutationOptions({
      onSuccess() {
        storeDraft(audience.id, undefined);
        queryClient.invalidateQueries(trpc.audiences.pathFilter());
        onClose();
      },
    }),
  );
  return (
    <ConfirmDialog
      title={t("deleteTitle", { name: audience.name })}
      confirmLabel={t("delete")}
      pending={isPending}
      error={error}
      onConfirm={() => mutate({ audience: audience.id })}
      onClose={onClose}
    >
      {t("deleteWarning")}
    </ConfirmDialog>
  );
}

function AudienceTable({ audiences }: { audiences: AudienceSummary[] }): ReactNode {
  const t = useTranslations("audiences");
  const trpc = useTRPC();
  // The rows are shown at once, and their counts follow.
  const counted = useQuery(
    trpc.audiences.list.queryOptions(undefined, { gcTime: 0, trpc: { abortOnUnmount: true } }),
  );
  const everyone = useQuery(trpc.workspace.get.queryOptions()).data?.everyone;
  const [search, setSearch] = useState("");
  const [deleting, setDeleting] = useState<AudienceSummary>();
  const counts = new Map(counted.data?.audiences.map((audience) => [audience.id, audience]));
  const shown = audiences.filter(({ name, description }) =>
    foldName(`${name}\n${description}`).includes(foldName(search)),
  );

  return (
    <>
      <TextInput
        type="search"
        maw={320}
        leftSection={<IconSearch size={16} />}
        placeholder={t("search")}
        aria-label={t("search")}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      {counted.error && <ErrorState error={counted.error} onRetry={counted.refetch} />}
      <Card p={0}>
        <Table highlightOnHover verticalSpacing="sm" horizontalSpacing="md" layout="fixed">
          <Table.Thead>
            <Table.Tr>
              <Table.Th>{t("name")}</Table.Th>
              <Table.Th w={170} ta="right">
                {t("members")}
              </Table.Th>
              <Table.Th w="18%" pl={40}>
                {t("usedBy")}
              </Table.Th>
              <Table.Th w="18%">{t("saved")}</Table.Th>
              <Table.Th w={132} ta="right">
                {t("actions")}
              </Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((audience) => (
              <AudienceRow
                key={audience.id}
                audience={audience}
                current={counts.get(audience.id)}
                everyone={everyone}
                onDelete={() => setDeleting(audience)}
              />
            ))}
          </Table.Tbody>
        </Table>
        {shown.length === 0 && (
          <Text c="dimmed" size="sm" ta="center" p="xl">
            {t("noMatch")}
          </Text>
        )}
      </Card>
      {deleting && <DeleteDialog audience={deleting} onClose={() => setDeleting(undefined)} />}
    </>
  );
}

export function AudiencesPage(): ReactNode {
  const t = useTranslations("audiences");
  const query = useQuery(useTRPC().audiences.summaries.queryOptions());
  const create = (
    <Button component={Link} href="/audiences/new" leftSection={<IconPlus size={16} />}>
      {t("create")}
    </Button>
  );
  return (
    <Page
      title={t("title")}
      description={t("description")}
      actions={query.data?.length !== 0 && create}
    >
      <QueryState query={query}>
        {(audiences) =>
          audiences.length > 0 ? (
            <AudienceTable audiences={audiences} />
          ) : (
            <Card>
              <EmptyState
                icon={<IconCirclesRelation />}
                title={t("emptyTitle")}
                description={t("emptyDescription")}
              >
                {create}
              </EmptyState>
            </Card>
          )
        }
      </QueryState>
    </Page>
  );
}
