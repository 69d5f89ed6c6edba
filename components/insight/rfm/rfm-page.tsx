"use client";

import { Button, Card, Group, NativeSelect, Stack } from "@mantine/core";
import { IconLayoutGrid, IconPlus } from "@tabler/icons-react";
import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { keyOfScore, RFM_PARTS, RFM_SCORES } from "@/server/shared/rfm";
import { RFM_SOURCE, type Tag } from "@/server/shared/tags";
import { LibraryContext, useLibraryQueries } from "../../fields/library";
import { RfmDialog } from "../../ingest/rfm/rfm-dialog";
import { JobProgress } from "../../ui/jobs/job-progress";
import { EmptyState, ErrorState, LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { IfCan } from "../../ui/visitor";
import { Section } from "../sheet/parts";
import { Sheet } from "../sheet/sheet";
import shared from "../sheet/sheet.module.css";
import { Grid } from "./grid";

function Report({ tag, leastMonetary }: { tag: Tag; leastMonetary: number }): ReactNode {
  const t = useTranslations("rfmReport");
  const format = useFormat();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { data } = useQuery(trpc.behaviours.list.queryOptions());
  const keys = RFM_PARTS.map((part) => keyOfScore(tag.key, part));
  const scores = data?.behaviours.filter(({ key }) => keys.includes(key)) ?? [];
  const awaited = scores.flatMap(({ refreshedAt, job }) => (!refreshedAt && job ? job.id : []));
  const query = useQuery(
    trpc.rfm.grid.queryOptions(
      { key: tag.key, leastMonetary },
      { enabled: !!data && awaited.length === 0, placeholderData: keepPreviousData },
    ),
  );
  const [oldest] = scores.map(({ refreshedAt }) => refreshedAt).sort();
  return (
    <Section
      title={tag.name}
      note={awaited.length === 0 && t("note", { when: format.relative(oldest) })}
    >
      {awaited.length > 0 ? (
        <Stack>
          {awaited.map((jobId) => (
            <JobProgress key={jobId} jobId={jobId} onEnd={() => queryClient.invalidateQueries()} />
          ))}
        </Stack>
      ) : (
        <QueryState query={query} loading={<LoadingState rows={5} height={72} />}>
          {(grid) => <Grid tag={tag} grid={grid} />}
        </QueryState>
      )}
    </Section>
  );
}

export function RfmPage(): ReactNode {
  const t = useTranslations("rfmReport");
  const { library, error, retry } = useLibraryQueries();
  const [key, setKey] = useSearchParameter("tag");
  const [leastMonetary, setLeastMonetary] = useState(1);
  const [isDefining, setDefining] = useState(false);
  const tags = library.tags.filter(({ source }) => source.type === RFM_SOURCE);
  const tag = tags.find((own) => own.key === key) ?? tags[0];
  const newRfm = useTranslations("rfm")("new");
  const actions = (
    <IfCan scope="tags:write">
      <Button leftSection={<IconPlus size={16} />} onClick={() => setDefining(true)}>
        {newRfm}
      </Button>
    </IfCan>
  );

  function body(): ReactNode {
    if (error) return <ErrorState error={error} onRetry={retry} />;
    if (!library.loaded) return <LoadingState />;
    if (!tag)
      return (
        <EmptyState icon={<IconLayoutGrid />} title={t("empty")} description={t("emptyNote")} />
      );
    // That score may have been deleted or restricted by itself.
    const hasMonetary = library.tags.some((own) => own.key === keyOfScore(tag.key, "monetary"));
    const least = hasMonetary ? leastMonetary : 1;
    return (
      <>
        <Card className={shared.screenOnly}>
          <Group grow>
            <NativeSelect
              label={t("tiers")}
              data={tags.map((own) => ({ value: own.key, label: own.name }))}
              value={tag.key}
              onChange={({ currentTarget }) => setKey(currentTarget.value)}
            />
            <NativeSelect
              disabled={!hasMonetary}
              label={t("monetary")}
              data={RFM_SCORES.map((score) => ({
                value: String(score),
                label: t("leastScore", { score }),
              }))}
              value={least}
              onChange={({ currentTarget }) => setLeastMonetary(Number(currentTarget.value))}
            />
          </Group>
        </Card>
        <Report key={tag.key} tag={tag} leastMonetary={least} />
      </>
    );
  }

  return (
    <LibraryContext value={library}>
      <Sheet tab="reports.rfm" description={t("description")} actions={actions}>
        {body()}
        {isDefining && <RfmDialog onClose={() => setDefining(false)} />}
      </Sheet>
    </LibraryContext>
  );
}
