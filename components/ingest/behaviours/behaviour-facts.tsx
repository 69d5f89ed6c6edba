import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useEffect } from "react";
import { z } from "zod";
import { Hint } from "@/components/ui/text";
import { type Behaviour, startsAtZero } from "@/server/shared/behaviours";
import { isFinished } from "@/server/shared/jobs";
import { noticeSchema } from "@/server/shared/notices";
import { BEHAVIOUR_SOURCE, type Tag } from "@/server/shared/tags";
import { useEventWords } from "../../fields/events/use-event-words";
import { useTimingWords } from "../../fields/timing/use-timing-words";
import { JobProgress } from "../../ui/jobs/job-progress";
import { ErrorState, Warnings } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { IfCan } from "../../ui/visitor";

const refreshSchema = z.object({ warnings: z.array(noticeSchema) });

/** The tag's behaviour definition. Undefined for other kinds of tag, and while it loads. */
export function useBehaviour({ key, source }: Tag): Behaviour | undefined {
  const enabled = source.type === BEHAVIOUR_SOURCE;
  const { data } = useQuery(useTRPC().behaviours.list.queryOptions(undefined, { enabled }));
  return data?.behaviours.find((behaviour) => behaviour.key === key);
}

export function BehaviourFacts({ behaviour }: { behaviour: Behaviour }): ReactNode {
  const t = useTranslations("behaviours");
  const format = useFormat();
  const list = new Intl.ListFormat(useLocale());
  const queryClient = useQueryClient();
  const { key, definition, cron, refreshedAt, job } = behaviour;
  const { aggregate, property = "", windows, by, score } = definition;
  const event = useEventWords().step(definition);
  const schedule = useTimingWords().describe({ cron, onChange: false });
  const readAgain = (): Promise<void> => queryClient.invalidateQueries();
  const trpc = useTRPC();
  // A refresh may have ended after the tag's figures were loaded, so they are loaded again.
  useEffect(() => {
    if (!refreshedAt) return;
    const figures = trpc.tags.pathFilter();
    queryClient.cancelQueries(figures).then(() => queryClient.invalidateQueries(figures));
  }, [refreshedAt, queryClient, trpc]);
  const refresh = useMutation(
    trpc.behaviours.refresh.mutationOptions({
      onSuccess: readAgain,
      onError: useNotice().showError,
    }),
  );
  const isRunning = job !== null && !isFinished(job);
  const days = windows.map((window) => String(Number.parseInt(window, 10)));
  const sentences = [
    t(`words.${aggregate}`, { event, property }),
    windows.length > 0 ? t("words.windows", { days: list.format(days) }) : t("words.allTime"),
    by.length > 0 && t("words.by", { properties: list.format(by) }),
    score && t("words.score"),
    startsAtZero(definition) && t("words.zero"),
  ];

  return (
    <Stack gap="xs" component="section" aria-label={t("definition")}>
      <Title order={3}>{t("definition")}</Title>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {sentences.filter(Boolean).join(" ")}
      </Text>
      <Group gap="xs" wrap="nowrap">
        <Hint flex={1}>
          {schedule} ·{" "}
          {refreshedAt ? t("refreshed", { when: format.relative(refreshedAt) }) : t("notYet")}
        </Hint>
        <IfCan scope="tags:write">
          <Button
            size="xs"
            variant="default"
            loading={refresh.isPending}
            disabled={isRunning}
            onClick={() => refresh.mutate({ key })}
          >
            {t("refresh")}
          </Button>
        </IfCan>
      </Group>
      {isRunning && <JobProgress jobId={job.id} onEnd={readAgain} />}
      {job?.state === "failed" && <ErrorState error={job.error} />}
      <Warnings notices={refreshSchema.safeParse(job?.result).data?.warnings ?? []} />
    </Stack>
  );
}
