// What a package's own card and a delivery's output both show.
import { Alert, Badge, Button, Tooltip } from "@mantine/core";
import { IconAlertTriangle, IconClockOff, IconRefresh } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Package } from "@/server/shared/packages";
import { JobProgress } from "../../ui/jobs/job-progress";
import { ErrorState, Warnings } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useMayExport } from "../use-may-export";
import { useRefreshPackages } from "../use-refresh";
import { Files } from "./files";
import { Funnel } from "./funnel";

const STATE_COLORS = {
  building: "brand",
  ready: "teal",
  failed: "red",
  stale: "yellow",
  expired: "gray",
};

export function StateBadge({ item: { state } }: { item: Package }): ReactNode {
  const t = useTranslations("packages.states");
  return <Badge color={STATE_COLORS[state]}>{t(state)}</Badge>;
}

export function RebuildButton({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages");
  const mayExport = useMayExport();
  const rebuild = useMutation(
    useTRPC().packages.rebuild.mutationOptions({
      onSuccess: useRefreshPackages(),
      onError: useNotice().showError,
    }),
  );
  if (item.state === "building" || item.state === "expired" || !mayExport(item)) return null;
  return (
    <Tooltip label={t("rebuildHint")} multiline maw={300}>
      <Button
        size="xs"
        variant={item.state === "ready" ? "default" : "filled"}
        leftSection={<IconRefresh size={15} />}
        loading={rebuild.isPending}
        onClick={() => rebuild.mutate({ id: item.id })}
      >
        {t("rebuild")}
      </Button>
    </Tooltip>
  );
}

export function PackageBody({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages");
  const refresh = useRefreshPackages();
  const { state, error } = item;
  if (state === "building") return <JobProgress jobId={item.jobId} onEnd={refresh} />;
  return (
    <>
      {(error || state === "failed") && <ErrorState error={error ?? new Error(t("stopped"))} />}
      {state === "stale" && (
        <Alert color="yellow" icon={<IconAlertTriangle />} role="status">
          {t("stale")}
        </Alert>
      )}
      {state === "expired" && (
        <Alert color="gray" icon={<IconClockOff />} role="status">
          {t("expired")}
        </Alert>
      )}
      <Funnel item={item} />
      {state === "ready" && (
        <>
          <Warnings notices={item.warnings} />
          <Files item={item} />
        </>
      )}
    </>
  );
}
