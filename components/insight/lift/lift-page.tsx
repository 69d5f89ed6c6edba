"use client";

import { Card, Stack } from "@mantine/core";
import { IconFlask } from "@tabler/icons-react";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { LibraryContext, useLibraryQueries } from "../../fields/library";
import { EmptyState, ErrorState, LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { Sheet } from "../sheet/sheet";
import shared from "../sheet/sheet.module.css";
import { GroupFields } from "./group-fields";
import { OutcomeFields } from "./outcome-fields";
import { Result } from "./result";
import { queryOf, useChoices } from "./use-choices";

export function LiftPage(): ReactNode {
  const t = useTranslations("lift");
  const { library, error, retry } = useLibraryQueries();
  const [choices] = useChoices();
  const query = queryOf(choices);
  const measured = useQuery(
    useTRPC().lift.measure.queryOptions(query ?? skipToken, { trpc: { abortOnUnmount: true } }),
  );
  return (
    <LibraryContext value={library}>
      <Sheet tab="reports.lift" title={t("title")} description={t("description")}>
        {error ? <ErrorState error={error} onRetry={retry} /> : null}
        <Card className={shared.screenOnly}>
          <Stack>
            <GroupFields />
            <OutcomeFields />
          </Stack>
        </Card>
        {query ? (
          <QueryState query={measured} loading={<LoadingState rows={1} height={280} />}>
            {(lift) => <Result query={query} lift={lift} />}
          </QueryState>
        ) : (
          <EmptyState icon={<IconFlask />} title={t("empty")} description={t("emptyNote")} />
        )}
      </Sheet>
    </LibraryContext>
  );
}
