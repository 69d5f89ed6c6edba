import { Alert, Button, Group, Text } from "@mantine/core";
import { IconAlertCircle } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Sync } from "@/server/shared/syncs";
import { ConfirmDialog } from "../../../ui/confirm-dialog";
import { useTRPCClient } from "../../../ui/trpc";
import { useCan } from "../../../ui/visitor";
import { useMayExport } from "../../use-may-export";
import { useRefreshPackages } from "../../use-refresh";

interface RemovalAlertProps {
  sync: Sync;
  cause: "refusedRemovals" | "unknownMembers";
}

/** For people at the destination whom Corral cannot remove. Someone does so by hand, and says so here. */
export function RemovalAlert({ sync, cause }: RemovalAlertProps): ReactNode {
  const t = useTranslations(`syncs.${cause}`);
  const { syncs } = useTRPCClient();
  const refresh = useRefreshPackages();
  const [isAsking, setIsAsking] = useState(false);
  const { id, destinationName: name, refusedRemovals: count } = sync;
  const mayExport = useMayExport()(sync.format);
  const mayConfirm = useCan()("privacy:write") && mayExport;
  const confirm = cause === "refusedRemovals" ? syncs.giveUp : syncs.vouch;
  return (
    <Alert color="red" icon={<IconAlertCircle />}>
      <Group gap="xs">
        <Text size="sm" flex="1 1 320px">
          {t("problem", { name, count })} {!mayConfirm && t("askAdmin")}
        </Text>
        {mayConfirm && (
          <Button size="xs" variant="default" onClick={() => setIsAsking(true)}>
            {t("confirm")}
          </Button>
        )}
      </Group>
      {isAsking && (
        <ConfirmDialog
          title={t("title", { count })}
          confirmLabel={t("confirm")}
          onConfirm={() => confirm.mutate({ id }).then(refresh)}
          onClose={() => setIsAsking(false)}
        >
          {t("warning", { name })}
        </ConfirmDialog>
      )}
    </Alert>
  );
}
