import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { IconUserCheck } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ApprovalSummary } from "@/server/shared/syncs";
import { Link } from "../../../ui/link";
import { useTRPC } from "../../../ui/trpc";
import { SCHEDULE_POLL_MS } from "../../run-status";

export function useApprovals(): ApprovalSummary[] {
  const query = useQuery(
    useTRPC().syncs.approvals.queryOptions(undefined, { refetchInterval: SCHEDULE_POLL_MS }),
  );
  return query.data?.approvals ?? [];
}

function WaitingLine({ approval }: { approval: ApprovalSummary }): ReactNode {
  const t = useTranslations("syncs.approval");
  const { deliveryId, deliveryName: delivery, isChange, syncs } = approval;
  const count = syncs.filter(({ isNew }) => isNew).length;
  return (
    <Group gap="xs" wrap="nowrap">
      <Text size="sm" flex={1} style={{ overflowWrap: "anywhere" }}>
        {count > 0 && t("waitingSyncs", { delivery, count })}{" "}
        {isChange && t("waitingChange", { delivery })}
      </Text>
      <Button
        component={Link}
        href={`/deliveries/${deliveryId}`}
        size="compact-sm"
        variant="default"
        flex="none"
      >
        {t("review")}
      </Button>
    </Group>
  );
}

/** The deliveries that wait for a second account or, given a `syncId`, the one that this sync waits on. */
export function WaitingApprovals({ syncId }: { syncId?: string }): ReactNode {
  const t = useTranslations("syncs.approval");
  const approvals = useApprovals().filter(
    ({ syncs, isChange }) =>
      !syncId || syncs.some(({ id, isNew }) => id === syncId && (isNew || isChange)),
  );
  if (approvals.length === 0) return null;
  return (
    <Alert color="yellow" role="status" icon={<IconUserCheck />} title={t("title")}>
      <Stack gap={6}>
        {approvals.map((approval) => (
          <WaitingLine key={approval.deliveryId} approval={approval} />
        ))}
      </Stack>
    </Alert>
  );
}
