import { Alert, Checkbox, List, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useRefresh } from "@/components/ui/use-refresh";
import { erasureResultSchema } from "@/server/shared/privacy";
import { IdSourceFields, useIdSource } from "../../../fields/files/id-source";
import { JobDialog } from "../../../ui/jobs/job-dialog";
import { Warnings } from "../../../ui/states";
import { useTRPCClient } from "../../../ui/trpc";

interface EraseDialogProps {
  /** The one user to erase. Without it, the dialog asks for IDs. */
  userId?: string;
  onClose(erased: boolean): void;
}

function Report({ result }: { result: unknown }): ReactNode {
  const t = useTranslations("users.erasure.done");
  const { entries, erased, rebuilt, warnings } = erasureResultSchema.parse(result);
  return (
    <>
      <Text size="sm" fw={500}>
        {t("erased", { count: erased })}
      </Text>
      {entries > erased && (
        <Alert color="yellow" icon={<IconAlertTriangle />} role="status">
          {t("unknown", { count: entries - erased })}
        </Alert>
      )}
      <Text size="sm">{t("next", { count: rebuilt })}</Text>
      <Warnings notices={warnings} />
    </>
  );
}

export function EraseDialog({ userId, onClose }: EraseDialogProps): ReactNode {
  const t = useTranslations("users.erasure");
  const client = useTRPCClient();
  const source = useIdSource();
  // A confirmation holds only for the list of IDs that it was given for.
  const [confirmed, setConfirmed] = useState<typeof source.draft>();
  const isConfirmed = confirmed === source.draft;
  const isOne = userId !== undefined;
  return (
    <JobDialog
      danger
      title={isOne ? t("oneTitle", { id: userId }) : t("erase")}
      submitLabel={t("submit")}
      disabled={!isConfirmed || !(isOne || source.isReady)}
      start={async () =>
        client.privacy.erase.mutate(isOne ? { ids: [userId] } : await source.read())
      }
      report={(result) => <Report result={result} />}
      onEnd={useRefresh("privacy")}
      onClose={onClose}
    >
      {!isOne && <IdSourceFields form={source} label={t("ids")} />}
      <Alert color="red" icon={<IconAlertTriangle />} role="note">
        <List size="sm" spacing={4}>
          {(["gone", "packages", "barred", "copies"] as const).map((effect) => (
            <List.Item key={effect}>{t(`effects.${effect}`)}</List.Item>
          ))}
        </List>
      </Alert>
      <Checkbox
        color="red"
        label={t("confirm")}
        checked={isConfirmed}
        onChange={(event) => setConfirmed(event.target.checked ? source.draft : undefined)}
      />
    </JobDialog>
  );
}
