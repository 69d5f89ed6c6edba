"use client";

import { Button, Card, SimpleGrid } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { IconArrowsJoin } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Figure } from "../../ui/figure";
import { QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { IfCan } from "../../ui/visitor";
import { DuplicatesCard } from "./duplicates-card";
import { ExceptionCards } from "./exception-cards";
import { HistoryCard, useMerges } from "./history-card";
import { MergeDialog } from "./merge-dialog";
import { ReportDrawer } from "./report-drawer";
import { RuleCard } from "./rule-card";

export function IdentityPage(): ReactNode {
  const t = useTranslations("identity");
  const format = useFormat();
  const query = useQuery(useTRPC().identity.get.queryOptions());
  const history = useMerges().data;
  const loaded = useIdentifierTypes().data?.types.filter((type) => type.loaded) ?? [];
  const [reportId, setReportId] = useSearchParameter("report");
  const [mergingBy, mergeBy] = useState<string[]>();
  const ruleTypes = query.data?.settings.by ?? [];

  // The figures take a count, so they follow the history and are not polled themselves.
  useDidUpdate(() => void query.refetch({ cancelRefetch: false }), [history]);

  return (
    <TabFrame
      tab="users.identity"
      description={t("description")}
      actions={
        <IfCan scope="users:merge">
          <Button leftSection={<IconArrowsJoin size={16} />} onClick={() => mergeBy(ruleTypes)}>
            {t("merge.title")}
          </Button>
        </IfCan>
      }
    >
      <QueryState query={query}>
        {(identity) => (
          <>
            <Card p="lg">
              <SimpleGrid cols={{ base: 1, sm: 3 }}>
                {(["users", "groups", "absorbed"] as const).map((name) => (
                  <Figure
                    key={name}
                    label={t(`figures.${name}`)}
                    value={format.count(identity[name])}
                  />
                ))}
              </SimpleGrid>
            </Card>
            <RuleCard settings={identity.settings} />
            <DuplicatesCard
              jobId={identity.latestRuleJobId}
              merges={history?.merges ?? []}
              types={ruleTypes.length > 0 ? ruleTypes : loaded.map(({ key }) => key)}
              onMerge={mergeBy}
            />
            <HistoryCard onReport={setReportId} />
            <ExceptionCards identity={identity} />
          </>
        )}
      </QueryState>
      {mergingBy && <MergeDialog types={mergingBy} onClose={() => mergeBy(undefined)} />}
      {reportId && <ReportDrawer jobId={reportId} onClose={() => setReportId(null)} />}
    </TabFrame>
  );
}
