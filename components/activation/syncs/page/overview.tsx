import { Alert, Anchor, Card, Group, Progress, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Sync, SyncRun } from "@/server/shared/syncs";
import { Fact } from "../../../ui/fact";
import { Figure } from "../../../ui/figure";
import { Link } from "../../../ui/link";
import { ErrorState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useFormat } from "../../../ui/use-format";
import { useNotice } from "../../../ui/use-notice";
import { usePlatform, useWords } from "../../destinations/use-platforms";
import { isUnderWay } from "../parts/use-syncs";
import { useRangeWords } from "./use-range-words";

function RunProgress({ run: { state, step, progress } }: { run: SyncRun }): ReactNode {
  const t = useTranslations();
  const format = useFormat();
  const { text } = useNotice();
  return (
    <Stack gap={6}>
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" role="status">
          {step ? text(step) : t(`syncs.runStates.${state}`)}
        </Text>
        <Hint size="sm">{format.percent(Math.floor(progress * 100) / 100)}</Hint>
      </Group>
      <Progress
        value={progress * 100}
        animated
        transitionDuration={500}
        aria-label={t("ui.job.progress")}
      />
    </Stack>
  );
}

/** The run under way, or what is left open after the last one. */
function LatestRun({ sync: { lastRun, retryAt } }: { sync: Sync }): ReactNode {
  const t = useTranslations("syncs.page");
  const format = useFormat();
  if (!lastRun) return null;
  if (isUnderWay(lastRun)) return <RunProgress run={lastRun} />;
  if (lastRun.state === "processing") return <Hint size="sm">{t("processing")}</Hint>;
  if (lastRun.state !== "failed") return null;
  return (
    <Stack gap={6}>
      <Text size="sm" fw={500}>
        {t("failed")} {retryAt && t("retryAt", { when: format.dateTime(retryAt) })}
      </Text>
      <ErrorState error={lastRun.error} />
    </Stack>
  );
}

function LinkFact(props: { label: string; href: string; name: string }): ReactNode {
  return (
    <Fact label={props.label}>
      <Anchor component={Link} href={props.href} size="sm">
        {props.name}
      </Anchor>
    </Fact>
  );
}

export function Overview({ sync }: { sync: Sync }): ReactNode {
  const t = useTranslations("syncs");
  const format = useFormat();
  const words = useWords();
  const range = useRangeWords();
  const platform = usePlatform(sync.type);
  const { remote, status, lastRun } = sync;
  const matchRate = status?.matchRate ?? lastRun?.outcome?.matchRate;
  return (
    <Card component="section" aria-label={t("page.overview")} p="lg" style={{ gap: 16 }}>
      <Group gap="16px 48px">
        <Figure label={t("page.accepted")} value={format.count(sync.members)} />
        <Figure label={t("rejected")} value={format.count(sync.rejected)} />
        {status?.size && <Figure label={t("page.size")} value={range.size(status.size)} />}
        {matchRate && <Figure label={t("page.matchRate")} value={range.rate(matchRate)} />}
      </Group>
      <Group gap="8px 40px" align="flex-start">
        <LinkFact
          label={t("audience")}
          href={`/audiences/${sync.audienceId}/details`}
          name={sync.audienceName}
        />
        <LinkFact
          label={t("page.delivery")}
          href={`/deliveries/${sync.deliveryId}`}
          name={sync.deliveryName}
        />
        <LinkFact
          label={t("destination")}
          href="/deliveries/destinations"
          name={sync.destinationName}
        />
        {platform && (
          <Fact label={words(platform.remoteLabel)}>
            {remote.name}
            {remote.id && remote.id !== remote.name && <Hint>{remote.id}</Hint>}
          </Fact>
        )}
        {platform?.sends === "files" && (
          <Fact label={t("remote.contents")}>
            {t(`remote.sends.${sync.sendsChanges ? "changes" : "package"}`)}
          </Fact>
        )}
        {status?.state && <Fact label={t("page.status")}>{status.state}</Fact>}
        {remote.lifetimeDays !== undefined && (
          <Fact label={t("page.lifetime")}>{t("page.days", { count: remote.lifetimeDays })}</Fact>
        )}
      </Group>
      {status?.isTrouble && (
        <Alert color="orange" role="status" p="sm">
          {t("page.trouble", { name: sync.destinationName, state: status.state ?? "–" })}
        </Alert>
      )}
      <LatestRun sync={sync} />
    </Card>
  );
}
