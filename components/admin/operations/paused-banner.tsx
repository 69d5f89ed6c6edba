import { Alert, Button, Group, Text } from "@mantine/core";
import { IconPlayerPause } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { useTRPC } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { IfCan } from "../../ui/visitor";

/** On every page of a restored workspace, so that nobody waits for a schedule that will not run. */
export function PausedBanner(): ReactNode {
  const t = useTranslations("operations.paused");
  const [asking, setAsking] = useState(false);
  const { data } = useQuery(useTRPC().workspace.get.queryOptions());
  const client = useTRPCClient();
  const refresh = useRefresh("workspace");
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
          onConfirm={() => client.workspace.resume.mutate().then(refresh)}
          onClose={() => setAsking(false)}
        >
          {t("resumeWarning")}
        </ConfirmDialog>
      )}
    </Alert>
  );
}
