import { Button, Menu, Text } from "@mantine/core";
import { IconPlayerPause, IconPlayerPlay, IconRefresh, IconTrash } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { StartedSync, Sync } from "@/server/shared/syncs";
import { FormDialog } from "../../../ui/form-dialog";
import { MoreMenu } from "../../../ui/more-menu";
import { useTRPCClient } from "../../../ui/trpc";
import { useMayExport } from "../../use-may-export";
import { useRefreshPackages } from "../../use-refresh";
import { isUnderWay } from "../parts/use-syncs";
import { DeleteDialog } from "./delete-dialog";
import { useSyncAction } from "./use-sync-action";

interface ActionsProps {
  sync: Sync;
  onDeleted(started: StartedSync): unknown;
}

export function Actions({ sync, onDeleted }: ActionsProps): ReactNode {
  const t = useTranslations("syncs.page");
  const { syncs } = useTRPCClient();
  const refresh = useRefreshPackages();
  const [asking, setAsking] = useState<"resend" | "delete">();
  const { id, state, lastRun, destinationName } = sync;
  const isActive = state === "active";
  const run = useSyncAction(() => syncs.run.mutate({ id, runsDelivery: true }));
  const pause = useSyncAction(() => syncs.update.mutate({ id, paused: isActive }));
  const close = (): void => setAsking(undefined);
  if (!useMayExport()(sync.format)) return null;
  return (
    <>
      {(isActive || state === "paused") && (
        <Button
          variant={isActive ? "default" : "filled"}
          leftSection={isActive ? <IconPlayerPause size={16} /> : <IconPlayerPlay size={16} />}
          loading={pause.isPending}
          onClick={() => pause.mutate()}
        >
          {t(isActive ? "pause" : "resume")}
        </Button>
      )}
      {isActive && (
        <Button
          leftSection={<IconPlayerPlay size={16} />}
          loading={run.isPending || isUnderWay(lastRun)}
          onClick={() => run.mutate()}
        >
          {t("run")}
        </Button>
      )}
      <MoreMenu label={t("more")}>
        <Menu.Item
          leftSection={<IconRefresh size={15} />}
          disabled={!isActive}
          onClick={() => setAsking("resend")}
        >
          {t("resend")}
        </Menu.Item>
        <Menu.Item
          color="red"
          leftSection={<IconTrash size={15} />}
          onClick={() => setAsking("delete")}
        >
          {t("delete")}
        </Menu.Item>
      </MoreMenu>
      {asking === "resend" && (
        <FormDialog
          title={t("resendTitle")}
          submitLabel={t("resend")}
          onSubmit={() => syncs.resend.mutate({ id }).then(refresh).then(close)}
          onClose={close}
        >
          <Text size="sm">{t("resendWarning", { name: destinationName })}</Text>
        </FormDialog>
      )}
      {asking === "delete" && <DeleteDialog sync={sync} onDeleted={onDeleted} onClose={close} />}
    </>
  );
}
