import { Alert, Button, Group, Text } from "@mantine/core";
import { IconHandStop } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Delivery } from "@/server/shared/deliveries";
import type { Hold } from "@/server/shared/delivery-bounds";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { Link } from "../../ui/link";
import { useRefreshPackages } from "../use-refresh";
import { useMayManage } from "./use-may-manage";

export function HeldRun({ delivery, hold }: { delivery: Delivery; hold: Hold }): ReactNode {
  const t = useTranslations("deliveries.held");
  const mayRelease = useMayManage(delivery);
  const refresh = useRefreshPackages();
  // The size being confirmed is copied here, so that a later run cannot change it while the dialog
  // is open.
  const [asked, setAsked] = useState<number>();
  const client = useTRPCClient();
  const { before, after } = hold;
  return (
    <Alert color="orange" icon={<IconHandStop size={18} />} title={t("title", { before, after })}>
      <Group gap="xs">
        <Text size="sm" flex="1 1 320px">
          {t("meanwhile")} {!mayRelease && t("notYours")}
        </Text>
        <Button
          component={Link}
          href={`/audiences/${delivery.audienceId}/details`}
          size="xs"
          variant="default"
        >
          {t("review")}
        </Button>
        {mayRelease && (
          <Button size="xs" onClick={() => setAsked(after)}>
            {t("release")}
          </Button>
        )}
      </Group>
      {asked !== undefined && (
        <ConfirmDialog
          title={t("releaseTitle", { count: asked })}
          confirmLabel={t("release")}
          onConfirm={() =>
            client.deliveries.release.mutate({ id: delivery.id, members: asked }).finally(refresh)
          }
          onClose={() => setAsked(undefined)}
        >
          {t("releaseWarning")}
        </ConfirmDialog>
      )}
    </Alert>
  );
}
