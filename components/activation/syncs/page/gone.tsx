import { Button } from "@mantine/core";
import { IconCircleCheck, IconMapOff } from "@tabler/icons-react";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Sync } from "@/server/shared/syncs";
import { Link } from "../../../ui/link";
import { EmptyState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";

interface GoneProps {
  /** As the page last saw it. Unset if it never did. */
  sync: Sync | undefined;
  /** The run that was to empty the remote audience, if the page knows of one. */
  emptyingJobId: string | null | undefined;
}

/** In place of a sync that is no more. It calls the remote audience emptied only if that run succeeded. */
export function Gone({ sync, emptyingJobId }: GoneProps): ReactNode {
  const t = useTranslations("syncs.gone");
  const job = useQuery(
    useTRPC().jobs.get.queryOptions(emptyingJobId ? { id: emptyingJobId } : skipToken),
  );
  const hint = job.data?.state === "succeeded" ? "emptiedHint" : "deletedHint";
  return (
    <EmptyState
      wholePage
      icon={sync ? <IconCircleCheck /> : <IconMapOff />}
      title={t(sync ? "deleted" : "missing")}
      description={
        sync ? t(hint, { remote: sync.remote.name, name: sync.destinationName }) : t("missingHint")
      }
    >
      {sync && (
        <Button component={Link} href={`/audiences/${sync.audienceId}/details`} variant="default">
          {t("audience")}
        </Button>
      )}
      <Button component={Link} href="/deliveries/destinations">
        {t("destinations")}
      </Button>
    </EmptyState>
  );
}
