"use client";

import { Anchor, Badge } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ModelList } from "@/server/shared/lookalikes";
import { Link } from "../../ui/link";
import { Pager, usePaging } from "../../ui/paging";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { Sheet } from "../sheet/sheet";
import { TrainForm } from "./train-form";

const PAGE_SIZE = 20;

function Models({ models }: Pick<ModelList, "models">): ReactNode {
  const t = useTranslations("lookalikes");
  const format = useFormat();
  return (
    <Rows
      rows={models}
      keyOf={({ id }) => id}
      empty={t("noModels")}
      columns={[
        {
          heading: t("seed"),
          cell: ({ id, seed, betterThanChance }) => (
            <>
              <Anchor
                component={Link}
                href={`/reports/lookalikes/${id}`}
                size="sm"
                fw={500}
                mr="xs"
              >
                {seed.name}
              </Anchor>
              {!betterThanChance && <Badge color="yellow">{t("chance")}</Badge>}
            </>
          ),
        },
        { heading: t("pool"), cell: ({ pool }) => pool?.name ?? t("everyone") },
        { heading: t("trainedBy"), cell: ({ createdBy }) => createdBy },
        { heading: t("trained"), cell: ({ createdAt }) => format.dateTime(createdAt) },
        { heading: t("auc"), kind: "number", cell: ({ auc }) => format.decimal(auc, 3) },
      ]}
    />
  );
}

export function LookalikesPage(): ReactNode {
  const t = useTranslations("lookalikes");
  const paging = usePaging(PAGE_SIZE);
  const query = useQuery(useTRPC().lookalikes.list.queryOptions(paging.range, { gcTime: 0 }));
  return (
    <Sheet tab="reports.lookalikes" title={t("title")} description={t("description")}>
      <IfCan scope="audiences:write">
        <TrainForm />
      </IfCan>
      <Section title={t("models")}>
        <QueryState query={query}>
          {({ models, total }) => (
            <>
              <Models models={models} />
              <Pager paging={paging} total={total} />
            </>
          )}
        </QueryState>
      </Section>
    </Sheet>
  );
}
