import { Alert, Badge, Card, Group, SimpleGrid } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Metric } from "@/server/shared/metrics";
import { Figure } from "../../ui/figure";
import { JobProgress } from "../../ui/jobs/job-progress";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { useMetricWords } from "./use-words";

const COLORS = { idle: "teal", waiting: "indigo", running: "indigo", failed: "red" };

export function MetricStatus({
  metric: { state, isLate, copy, result },
}: {
  metric: Metric;
}): ReactNode {
  const t = useTranslations("metrics.states");
  return (
    <Group gap={6}>
      {state === "idle" && !result ? (
        <Badge color="gray">{t("uncomputed")}</Badge>
      ) : (
        <Badge color={COLORS[state]}>{t(state)}</Badge>
      )}
      {isLate && <Badge color="yellow">{t("late")}</Badge>}
      {copy?.problem && <Badge color="yellow">{t("copyFailed")}</Badge>}
    </Group>
  );
}

export function StatusCard({
  metric,
  onComputed,
}: {
  metric: Metric;
  onComputed(): void;
}): ReactNode {
  const t = useTranslations("metrics");
  const format = useFormat();
  const words = useMetricWords();
  const { text } = useNotice();
  const { state, reason, result, delays, copy, jobId, definition } = metric;
  const facts = [
    words.interval(definition.cron),
    result && t("asOf", { when: format.dateTime(result.asOf) }),
    copy?.asOf &&
      t(copy.asOf === result?.asOf ? "copyCurrent" : "copyAsOf", {
        when: format.dateTime(copy.asOf),
      }),
  ];
  return (
    <Card component="section" aria-label={t("state")} p="lg" style={{ gap: 14 }}>
      <Group gap="sm">
        <MetricStatus metric={metric} />
        <Hint size="sm">{facts.filter(Boolean).join(" · ")}</Hint>
      </Group>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        <Figure label={t("rows")} value={format.count(result?.rows)} />
        <Figure label={t("age")} value={words.delay(delays.ageSeconds)} />
        <Figure
          label={t("writeDelay")}
          title={t("writeDelayHint")}
          value={words.delay(delays.writeSeconds)}
        />
        <Figure
          label={t("computeDelay")}
          title={t("computeDelayHint")}
          value={words.delay(delays.computeSeconds)}
        />
      </SimpleGrid>
      {state === "running" && jobId && !result && <JobProgress jobId={jobId} onEnd={onComputed} />}
      {state === "failed" && reason && (
        <Alert color="red" title={t(result ? "failedServing" : "failed")}>
          {text(reason)}
        </Alert>
      )}
      {state === "waiting" && reason && <Hint size="sm">{text(reason)}</Hint>}
      {copy?.problem && (
        <Alert color="yellow" title={t("states.copyFailed")}>
          {text(copy.problem)}
        </Alert>
      )}
    </Card>
  );
}
