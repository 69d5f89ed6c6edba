"use client";

import { Button, Card, Group, Title } from "@mantine/core";
import { IconPackage, IconPlus } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Page } from "../../ui/page";
import { Pager, usePaging } from "../../ui/paging";
import { EmptyState, LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { useCan } from "../../ui/visitor";
import { SCHEDULE_POLL_MS } from "../run-status";
import { useRefreshPackages } from "../use-refresh";
import { PackageCard } from "./package-card";
import { PackageDialog } from "./package-dialog";

export function PackagesPage(): ReactNode {
  const t = useTranslations("packages");
  const mayWrite = useCan()("packages:write");
  const refresh = useRefreshPackages();
  const [audience, setAudience] = useSearchParameter("audience");
  const [delivery, setDelivery] = useSearchParameter("delivery");
  const [creating, setCreating] = useSearchParameter("new");
  const paging = usePaging(10);
  const query = useQuery(
    useTRPC().packages.list.queryOptions(
      { audience: audience ?? undefined, delivery: delivery ?? undefined, ...paging.range },
      { placeholderData: keepPreviousData, refetchInterval: SCHEDULE_POLL_MS },
    ),
  );

  function show(chosen: string | null): void {
    paging.setPage(1);
    setAudience(chosen);
    setDelivery(null);
  }

  async function showMade(audienceId: string): Promise<void> {
    show(audience && audienceId);
    await refresh();
    setCreating(null);
  }

  return (
    <Page
      title={t("title")}
      description={t("description")}
      actions={
        mayWrite && (
          <Button leftSection={<IconPlus size={16} />} onClick={() => setCreating("")}>
            {t("new")}
          </Button>
        )
      }
    >
      <Group justify="space-between" mb={-8}>
        <Title order={2}>{t(delivery ? "ofThisDelivery" : audience ? "ofAudience" : "all")}</Title>
        {(audience || delivery) && (
          <Button variant="subtle" size="compact-sm" onClick={() => show(null)}>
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
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
      {mayWrite && creating !== null && (
        <PackageDialog audience={audience} onMade={showMade} onClose={() => setCreating(null)} />
      )}
    </Page>
  );
}
