"use client";

import { Button, Card, Group } from "@mantine/core";
import { IconMapOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { LookalikeModel } from "@/server/shared/lookalikes";
import { useLibraryQueries } from "../../fields/library";
import { DeleteButton } from "../../ui/delete-button";
import { Fact } from "../../ui/fact";
import { Figure } from "../../ui/figure";
import { Link } from "../../ui/link";
import { EmptyState, LoadingState, QueryState, Warnings } from "../../ui/states";
import { statusOf, useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { Sheet } from "../sheet/sheet";
import { Factors } from "./factors";
import { SizeSection } from "./size-section";

function Overview({ model }: { model: LookalikeModel }): ReactNode {
  const t = useTranslations("lookalikes");
  const format = useFormat();
  const list = new Intl.ListFormat(useLocale(), { style: "narrow" });
  const { findTag } = useLibraryQueries().library;
  const names = (keys: string[]): string =>
    list.format(keys.map((key) => findTag(key)?.name ?? key));
  const { auc, aucLow, aucHigh, seed, negatives, pool, definingTags, excludeTags } = model;
  return (
    <Card component="section" aria-label={t("overview")} p="lg" style={{ gap: 16 }}>
      <Group gap="16px 48px">
        <Figure
          label={t("auc")}
          value={format.decimal(auc, 3)}
          aside={`${format.decimal(aucLow, 3)} – ${format.decimal(aucHigh, 3)}`}
        />
        <Figure label={t("seed")} value={format.count(seed.count)} />
        <Figure label={t("candidates")} value={format.count(model.candidates)} />
      </Group>
      <Group gap="8px 40px" align="flex-start">
        <Fact label={t("reading")}>{t("aucNote", { count: model.heldOut })}</Fact>
        <Fact label={t("pool")}>{pool?.name ?? t("everyone")}</Fact>
        {negatives && <Fact label={t("negatives")}>{negatives.name}</Fact>}
        {definingTags.length > 0 && <Fact label={t("defining")}>{names(definingTags)}</Fact>}
        {excludeTags.length > 0 && <Fact label={t("excluded")}>{names(excludeTags)}</Fact>}
      </Group>
    </Card>
  );
}

export function ModelPage({ id }: { id: string }): ReactNode {
  const t = useTranslations("lookalikes");
  const format = useFormat();
  const client = useTRPCClient();
  const router = useRouter();
  const query = useQuery(useTRPC().lookalikes.get.queryOptions({ id }, { gcTime: 0 }));
  if (statusOf(query.error) === 404) {
    return (
      <EmptyState wholePage icon={<IconMapOff />} title={t("missing")}>
        <Button component={Link} href="/reports/lookalikes">
          {t("back")}
        </Button>
      </EmptyState>
    );
  }
  const { data } = query;
  return (
    <Sheet
      tab="reports.lookalikes"
      title={data ? t("like", { seed: data.seed.name }) : t("title")}
      description={
        data && t("byline", { name: data.createdBy, date: format.dateTime(data.createdAt) })
      }
      actions={
        data && (
          <IfCan scope="audiences:write">
            <DeleteButton
              label={t("delete")}
              title={t("deleteTitle")}
              warning={t("deleteNote")}
              remove={() =>
                client.lookalikes.delete
                  .mutate({ id })
                  .then(() => router.replace("/reports/lookalikes"))
              }
            />
          </IfCan>
        )
      }
    >
      <QueryState query={query} loading={<LoadingState rows={3} height={160} />}>
        {(model) => (
          <>
            <Warnings notices={model.warnings} />
            <Overview model={model} />
            <SizeSection model={model} />
            {model.betterThanChance && <Factors factors={model.factors} />}
          </>
        )}
      </QueryState>
    </Sheet>
  );
}
