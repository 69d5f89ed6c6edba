"use client";

import {
  Button,
  Card,
  Group,
  Input,
  Pagination,
  SegmentedControl,
  Select,
  Title,
} from "@mantine/core";
import { IconPackage } from "@tabler/icons-react";
import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import { type FormEvent, type ReactNode, useState } from "react";
import type { Hash } from "@/server/shared/packages";
import { Page } from "../ui/page";
import { EmptyState, ErrorState, LoadingState, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useIdentifierTypes } from "../ui/use-identifier-types";
import { PackageCard } from "./package-card";
import { useMayExport } from "./use-may-export";

const PAGE_SIZE = 10;

interface PackageFormProps {
  audience: string | undefined;
  onAudience(audience: string | null): void;
  onMade(): void;
}

function PackageForm({ audience, onAudience, onMade }: PackageFormProps): ReactNode {
  const t = useTranslations("packages");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const audiences = useQuery(trpc.audiences.summaries.queryOptions());
  const types = useIdentifierTypes();
  const [idType, setIdType] = useState("user");
  const [chosenForm, setHash] = useState<Hash | "raw">("raw");
  const mayBeRaw = useMayExport()({ idType, hash: null });
  const hash = chosenForm === "raw" && !mayBeRaw ? "sha256" : chosenForm;
  const create = useMutation(
    trpc.packages.create.mutationOptions({
      onSuccess() {
        onMade();
        return queryClient.invalidateQueries(trpc.packages.pathFilter());
      },
    }),
  );
  const error = create.error ?? audiences.error ?? types.error;
  const identifiers = (types.data?.types ?? [])
    .toSorted((a, b) => Number(b.loaded) - Number(a.loaded))
    .map(({ key, name, loaded }) => ({
      value: key,
      label: loaded ? name : t("notImported", { name }),
      disabled: !loaded,
    }));

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (audience) {
      create.mutate({ audience, idType, hash: hash === "raw" ? undefined : hash });
    }
  }

  return (
    <Card component="form" onSubmit={submit} style={{ gap: 12 }}>
      <Group align="flex-end">
        <Select
          flex={2}
          miw={220}
          label={t("audience")}
          placeholder={t("chooseAudience")}
          nothingFoundMessage={t("noAudience")}
          searchable
          data={audiences.data
            ?.filter(({ id, archivedAt }) => !archivedAt || id === audience)
            .map(({ id, name }) => ({ value: id, label: name }))}
          value={audience ?? null}
          onChange={onAudience}
        />
        <Select
          flex={1}
          miw={180}
          label={t("idType")}
          allowDeselect={false}
          data={[{ value: "user", label: t("userId") }, ...identifiers]}
          value={idType}
          onChange={(chosen) => chosen && setIdType(chosen)}
        />
        <Input.Wrapper label={t("form")} labelElement="div">
          <SegmentedControl<Hash | "raw">
            display="flex"
            aria-label={t("form")}
            value={hash}
            onChange={setHash}
            data={(["raw", "md5", "sha256"] as const).map((value) => ({
              value,
              label: t(`forms.${value}`),
              disabled: value === "raw" && !mayBeRaw,
            }))}
          />
        </Input.Wrapper>
        <Button type="submit" disabled={!audience} loading={create.isPending}>
          {t("create")}
        </Button>
      </Group>
      {error && <ErrorState error={error} />}
    </Card>
  );
}

export function PackagesPage(): ReactNode {
  const t = useTranslations("packages");
  const audience = useSearchParams().get("audience") ?? undefined;
  const [page, setPage] = useState(1);
  const query = useQuery(
    useTRPC().packages.list.queryOptions(
      { audience, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE },
      { placeholderData: keepPreviousData },
    ),
  );

  function chooseAudience(chosen: string | null): void {
    setPage(1);
    window.history.replaceState(
      null,
      "",
      `?${new URLSearchParams(chosen ? { audience: chosen } : {})}`,
    );
  }

  return (
    <Page title={t("title")} description={t("description")}>
      <PackageForm audience={audience} onAudience={chooseAudience} onMade={() => setPage(1)} />
      <Group justify="space-between" mb={-8}>
        <Title order={2}>{t(audience ? "ofAudience" : "all")}</Title>
        {audience && (
          <Button variant="subtle" size="compact-sm" onClick={() => chooseAudience(null)}>
            {t("showAll")}
          </Button>
        )}
      </Group>
      <QueryState query={query} loading={<LoadingState rows={2} height={140} />}>
        {({ packages, total }) => (
          <>
            {total === 0 && (
              <Card>
                <EmptyState
                  icon={<IconPackage />}
                  title={t("emptyTitle")}
                  description={t("emptyDescription")}
                />
              </Card>
            )}
            {packages.map((item) => (
              <PackageCard key={item.id} item={item} />
            ))}
            <Pagination
              hideWithOnePage
              withControls={false}
              total={Math.ceil(total / PAGE_SIZE)}
              value={page}
              onChange={setPage}
            />
          </>
        )}
      </QueryState>
    </Page>
  );
}
