import { Radio, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { StartedSync, Sync } from "@/server/shared/syncs";
import { ConfirmDialog } from "../../../ui/confirm-dialog";
import { useTRPCClient } from "../../../ui/trpc";
import { usePlatform } from "../../destinations/use-platforms";

interface DeleteDialogProps {
  sync: Sync;
  onDeleted(started: StartedSync): unknown;
  onClose(): void;
}

/** Neither answer is safe for everyone, so none is chosen beforehand. */
export function DeleteDialog({ sync, onDeleted, onClose }: DeleteDialogProps): ReactNode {
  const t = useTranslations("syncs.delete");
  const client = useTRPCClient();
  const [choice, setChoice] = useState<string | null>(null);
  const { id, remote, destinationName } = sync;
  const sends = usePlatform(sync.type)?.sends ?? "rows";
  return (
    <ConfirmDialog
      title={t("title")}
      confirmLabel={t("confirm")}
      disabled={choice === null}
      choices={
        <Radio.Group aria-label={t("choice")} value={choice} onChange={setChoice}>
          <Stack gap="sm">
            <Radio value="empty" label={t("empty")} description={t(`emptyHints.${sends}`)} />
            <Radio value="leave" label={t("leave")} description={t("leaveHint")} />
          </Stack>
        </Radio.Group>
      }
      onConfirm={() =>
        client.syncs.delete.mutate({ id, empty: choice === "empty" }).then(onDeleted)
      }
      onClose={onClose}
    >
      {t("question", { remote: remote.name, name: destinationName })}
    </ConfirmDialog>
  );
}
