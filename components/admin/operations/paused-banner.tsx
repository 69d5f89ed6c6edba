import { Alert, Button, Group, Text } from "@mantine/core";
import { IconPlayerPause } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { useTRPC } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { IfCan } from "../../ui/visitor";

/** On every page of a restored workspace, so that nobody waits for a schedule that will not run. */
export function PausedBanner(): ReactNode {
  const t = useTranslations("operations.paused");
  const trpc = useTRPC();
  const [asking, setAsking] = useState(false);
  const { data } = useQuery(trpc.workspace.get.queryOptions());
  const resume = useMutation(
    trpc.workspace.resume.mutationOptions({
      onSuccess: useRefresh("workspace"),
    }),
  );
  if (!data?.paused) return null;
  return (
    <Alert role="status" color="orange" radius={0} py={8} icon={<IconPlayerPause size={18} />}>
      <Group gap="xs">
        <Text size="sm" flex={1}>
          {t("text")}
        </Text>
        <IfCan scope="workspace:write">
          <Button size="compact-xs" onClick={() => setAsking(true)}>
            {t("resume")}
          </Button>
        </IfCan>
      </Group>
      {asking && (
        <ConfirmDialog
          title={t("resumeTitle")}
          confirmLabel={t("resume")}
          onConfirm={() => resume.mutate()}
          onClose={() => setAsking(false)}
          mutation={resume}
        >
          {t("resumeWarning")}
        </ConfirmDialog>
      )}
    </Alert>
  );
}
