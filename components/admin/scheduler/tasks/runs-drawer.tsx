import { useQuery } from "@tanstack/react-query";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Run, Task } from "@/server/shared/tasks";
import { useTimingWords } from "../../../fields/timing/use-timing-words";
import { SideDrawer } from "../../../ui/dialog";
import { JobProgress } from "../../../ui/jobs/job-progress";
import { Rows } from "../../../ui/rows";
import { QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { Status, TASK_POLL_MS } from "./status";

export function RunsDrawer({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const t = useTranslations();
  const format = useFormat();
  const { timeZone } = useTimingWords();
  const clock = new Intl.DateTimeFormat(useLocale(), {
    dateStyle: "medium",
    timeStyle: "short",
    hourCycle: "h23",
    timeZone,
  });
  const list = useQuery(
    useTRPC().tasks.runs.queryOptions({ task: task.id }, { refetchInterval: TASK_POLL_MS }),
  );
  const covered = ({ start, end, cause }: Run): ReactNode => (
    <>
      {cause === "change"
        ? clock.format(new Date(end))
        : clock.formatRange(new Date(start), new Date(end))}
      <Hint>{t(`tasks.runs.causes.${cause}`)}</Hint>
    </>
  );
  const status = ({ state, reason, attempts, jobId }: Run): ReactNode =>
    state === "running" && jobId ? (
      <JobProgress jobId={jobId} />
    ) : (
      <Status state={state} reason={reason}>
        {attempts > 1 && t("tasks.runs.attempts", { count: attempts })}
      </Status>
    );
  return (
    <SideDrawer size={860} title={t("tasks.runs.title", { name: task.name })} onClose={onClose}>
      <QueryState query={list}>
        {({ runs }) => (
          <Rows
            rows={runs}
            keyOf={({ id }) => id}
            empty={t("tasks.runs.none")}
            columns={[
              {
                heading: t("tasks.runs.window", { timeZone: timeZone ?? "…" }),
                width: 320,
                cell: covered,
              },
              { heading: t("tasks.state"), cell: status },
              {
                heading: t("tasks.runs.ended"),
                width: 140,
                cell: ({ finishedAt }) => finishedAt && format.relative(finishedAt),
              },
            ]}
          />
        )}
      </QueryState>
    </SideDrawer>
  );
}
