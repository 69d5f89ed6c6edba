import { Alert, Button, Group, Text } from "@mantine/core";
import { IconCheck } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Approval } from "@/server/shared/syncs";
import { ChangeLine } from "../../../fields/rules/rule-changes";
import { Figure } from "../../../ui/figure";
import { Section } from "../../../ui/section";
import { QueryState } from "../../../ui/states";
import { Hint, TextLink } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { noticeOf, useNotice } from "../../../ui/use-notice";
import { FormatBadges } from "../../packages/format-badges";
import { useRefreshPackages } from "../../use-refresh";
import { syncHref } from "../parts/use-syncs";
import { Changes, Differences } from "./differences";
import { useApprovals } from "./waiting";

function Counts({ approval: { counts, isChange } }: { approval: Approval }): ReactNode {
  const t = useTranslations("syncs.approval");
  const format = useFormat();
  if (!counts) return <Hint size="sm">{t("noCounts")}</Hint>;
  const { joined, left, stayed } = counts;
  return (
    <Group gap={48}>
      {isChange && (
        <>
          <Figure label={t("counts.approved")} value={format.count(left + stayed)} />
          <Figure label={t("counts.joined")} value={format.count(joined)} />
          <Figure label={t("counts.left")} value={format.count(left)} />
        </>
      )}
      <Figure
        label={t(isChange ? "counts.after" : "counts.members")}
        value={format.count(joined + stayed)}
      />
    </Group>
  );
}

function Syncs({ syncs }: Pick<Approval, "syncs">): ReactNode {
  const t = useTranslations("syncs.approval");
  return (
    <Changes title={t("syncs")}>
      {syncs.map(({ id, destinationName, remote, format, createdBy, isNew }) => (
        <ChangeLine key={id} change={isNew ? "added" : "same"}>
          <Group gap={8} fz="sm">
            <TextLink href={syncHref(id)}>{`${destinationName} · ${remote.name}`}</TextLink>
            <FormatBadges format={format} />
            {isNew && <Text size="xs">{t("askedBy", { author: createdBy })}</Text>}
          </Group>
          {format.columns.length > 0 && (
            <Text size="xs">{t("columns", { columns: format.columns.join(", ") })}</Text>
          )}
        </ChangeLine>
      ))}
    </Changes>
  );
}

function Verdict({ approval }: { approval: Approval }): ReactNode {
  const t = useTranslations("syncs.approval");
  const { text, showError, showSuccess } = useNotice();
  const { deliveryId: id, stamp, refusal } = approval;
  const approve = useMutation(
    useTRPC().syncs.approve.mutationOptions({
      onSuccess: () => showSuccess(t("approved")),
      onError: showError,
      onSettled: useRefreshPackages(),
    }),
  );
  if (refusal) {
    return (
      <Alert color="yellow" role="status" p="sm">
        {text(refusal)}
      </Alert>
    );
  }
  return (
    <Group gap="sm">
      <Button
        leftSection={<IconCheck size={16} />}
        loading={approve.isPending}
        onClick={() => approve.mutate({ id, stamp })}
      >
        {t("approve")}
      </Button>
      <Hint>{t("approveHint")}</Hint>
    </Group>
  );
}

function Review({ deliveryId, isChange }: Pick<Approval, "deliveryId" | "isChange">): ReactNode {
  const t = useTranslations("syncs.approval");
  // The review is not polled: what is approved has to be what the person has read.
  const query = useQuery(
    useTRPC().syncs.approval.queryOptions(
      { id: deliveryId },
      { gcTime: 0, refetchOnWindowFocus: false, trpc: { abortOnUnmount: true } },
    ),
  );
  if (noticeOf(query.error)?.code === "approval.nothingWaits") return null;
  return (
    <Section title={t("title")} description={t(isChange ? "changeHint" : "newHint")}>
      <QueryState query={query}>
        {(approval) => (
          <>
            <Counts approval={approval} />
            <Syncs syncs={approval.syncs} />
            <Differences approval={approval} />
            <Verdict approval={approval} />
          </>
        )}
      </QueryState>
    </Section>
  );
}

/** What of a delivery waits for a second account, if anything does. */
export function ApprovalCard({ deliveryId }: { deliveryId: string }): ReactNode {
  const waiting = useApprovals().find((approval) => approval.deliveryId === deliveryId);
  return waiting && <Review deliveryId={deliveryId} isChange={waiting.isChange} />;
}
