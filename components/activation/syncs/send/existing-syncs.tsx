import { Button, Divider } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Sync } from "@/server/shared/syncs";
import { useTRPC } from "../../../ui/trpc";
import { useNotice } from "../../../ui/use-notice";
import { useMayExport } from "../../use-may-export";
import { SyncsTable } from "../parts/syncs-table";
import { useSyncs } from "../parts/use-syncs";
import { useOpenSync } from "./use-open-sync";

function RunAgainButton({ sync }: { sync: Sync }): ReactNode {
  const t = useTranslations("syncs.send");
  const { isOpening, open } = useOpenSync();
  const run = useMutation(
    useTRPC().syncs.run.mutationOptions({ onSuccess: open, onError: useNotice().showError }),
  );
  if (!useMayExport()(sync.format) || sync.state !== "active") return null;
  return (
    <Button
      size="xs"
      variant="light"
      loading={run.isPending || isOpening}
      onClick={() => run.mutate({ id: sync.id, runsDelivery: true })}
    >
      {t("runAgain")}
    </Button>
  );
}

/** The syncs that an audience has. Running one of them again is what is most often wanted. */
export function ExistingSyncs({ audience }: { audience: string }): ReactNode {
  const t = useTranslations("syncs.send");
  const syncs = useSyncs({ audience }).data?.syncs ?? [];
  if (syncs.length === 0) return null;
  return (
    <>
      <SyncsTable syncs={syncs} action={(sync) => <RunAgainButton sync={sync} />} />
      <Divider color="var(--line)" label={t("elsewhere")} labelPosition="left" />
    </>
  );
}
