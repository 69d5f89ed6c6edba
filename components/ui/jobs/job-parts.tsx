import { Badge, Box, Progress, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Job } from "@/server/shared/jobs";
import type { SendResult } from "@/server/shared/syncs";
import { Hint } from "../text";
import { useNotice } from "../use-notice";

const STATE_COLORS = { queued: "gray", succeeded: "teal", failed: "red", cancelled: "gray" };

export function JobName({ job, note }: { job: Job; note?: string }): ReactNode {
  const t = useTranslations("ui.job.kinds");
  const kind = job.kind as Parameters<typeof t>[0];
  // Corral's own jobs have translated titles. Any other title is the name of somebody's file or
  // audience.
  // A merge that has neither a file nor a rule to be named after is called "Users".
  const untitled = job.title === "Users" ? t("usersTitle") : undefined;
  const title =
    {
      "load-sample": t("sampleTitle"),
      compact: t("compactTitle"),
      erase: t("eraseTitle"),
      purge: t("purgeTitle"),
      "merge-users": untitled,
      "merge-by-rule": untitled,
      "undo-merge": untitled,
      "split-user": untitled,
    }[job.kind] ?? job.title;
  return (
    <Box miw={0}>
      <Text size="sm" fw={500} title={title} truncate>
        {title}
      </Text>
      <Hint truncate>
        {t.has(kind) ? t(kind) : job.kind}
        {note && ` · ${note}`}
      </Hint>
    </Box>
  );
}

export function JobStatus({ job }: { job: Job }): ReactNode {
  const t = useTranslations("ui.job");
  const { text } = useNotice();
  // A send succeeds as a job even if rows were turned down, which must not read as "Done".
  const rejected = job.kind === "send" && (job.result as SendResult | null)?.rejected;
  if (job.state === "succeeded" && rejected) {
    return (
      <Badge color="orange" flex="none">
        {t("rejected", { count: rejected })}
      </Badge>
    );
  }
  if (job.state !== "running") {
    return (
      <Badge color={STATE_COLORS[job.state]} flex="none">
        {t(job.state)}
      </Badge>
    );
  }
  return (
    <Box w={220} flex="none">
      <Text size="xs" mb={4} truncate>
        {job.step ? text(job.step) : t("running")}
      </Text>
      <Progress
        value={job.progress * 100}
        size="sm"
        animated
        transitionDuration={500}
        aria-label={t("progress")}
      />
    </Box>
  );
}
