import { Button, Group } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect } from "react";
import { z } from "zod";
import { isFinished } from "@/server/shared/jobs";
import { noticeSchema } from "@/server/shared/notices";
import type { RecipeState } from "@/server/shared/recipes";
import { JobProgress } from "../../ui/jobs/job-progress";
import { ErrorState, Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { IfCan } from "../../ui/visitor";

/** The scheduler starts a refresh unasked, so an open page looks for one this often. */
export const RECIPE_POLL_MS = 5000;

const resultSchema = z.object({ warnings: z.array(noticeSchema) });

interface RefreshStateProps {
  state: Pick<RecipeState, "refreshedAt" | "job"> & { isBehind?: boolean };
  /** When it is refreshed, in words. */
  schedule: string;
  onRefresh(): Promise<unknown>;
}

/** The latest refresh of a tag that is worked out, and a button to start another. */
export function RefreshState({ state, schedule, onRefresh }: RefreshStateProps): ReactNode {
  const t = useTranslations("recipes");
  const format = useFormat();
  const queryClient = useQueryClient();
  const trpc = useTRPC();
  const { refreshedAt, job, isBehind } = state;
  const readAgain = (): Promise<void> => queryClient.invalidateQueries();
  // A refresh may have ended after the tag's figures were loaded, so they are loaded again.
  useEffect(() => {
    if (!refreshedAt) return;
    const figures = trpc.tags.pathFilter();
    queryClient.cancelQueries(figures).then(() => queryClient.invalidateQueries(figures));
  }, [refreshedAt, queryClient, trpc]);
  const refresh = useMutation({
    mutationFn: onRefresh,
    onSuccess: readAgain,
    onError: useNotice().showError,
  });
  const isRunning = job !== null && !isFinished(job);
  const facts = [
    schedule,
    refreshedAt ? t("refreshed", { when: format.relative(refreshedAt) }) : t("notYet"),
    refreshedAt && isBehind && t("behind"),
  ];

  return (
    <>
      <Group gap="xs" wrap="nowrap">
        <Hint flex={1}>{facts.filter(Boolean).join(" · ")}</Hint>
        <IfCan scope="tags:write">
          <Button
            size="xs"
            variant="default"
            loading={refresh.isPending}
            disabled={isRunning}
            onClick={() => refresh.mutate()}
          >
            {t("refresh")}
          </Button>
        </IfCan>
      </Group>
      {isRunning && <JobProgress jobId={job.id} onEnd={readAgain} />}
      {job?.state === "failed" && <ErrorState error={job.error} />}
      <Warnings notices={resultSchema.safeParse(job?.result).data?.warnings ?? []} />
    </>
  );
}
