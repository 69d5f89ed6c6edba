import { Badge, Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { MergeReport } from "@/server/shared/identity";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";
import { useCan } from "../../ui/visitor";
import { SharedValue } from "./names";
import { ReportTable, useGroupColumns } from "./report-parts";

function BlockButton({ type, value }: { type: string; value: string }): ReactNode {
  const t = useTranslations("identity");
  const block = useMutation(
    useTRPC().identity.block.mutationOptions({
      onSuccess: useRefresh("identity"),
      onError: useNotice().showError,
    }),
  );
  if (block.isSuccess) return <Badge color="gray">{t("held.reasons.blocked")}</Badge>;
  return (
    <Button
      size="compact-xs"
      variant="default"
      loading={block.isPending}
      onClick={() => block.mutate({ type, value })}
    >
      {t("blocked.submit")}
    </Button>
  );
}

/** The values and groups that the guard kept from joining anybody. */
export function HeldBack({ report }: { report: MergeReport }): ReactNode {
  const t = useTranslations("identity");
  const format = useFormat();
  const groupColumns = useGroupColumns();
  // A masked value is not the value, so blocking it would block nothing.
  const mayBlock = useCan()("users:merge") && !report.masked;
  const { heldValues, heldGroups, result } = report;
  const unlisted = result.heldBack - heldValues.length - heldGroups.length;
  return (
    <>
      <ReportTable
        title={t("held.values")}
        hint={t("held.valuesHint", { unlisted })}
        rows={heldValues}
        columns={[
          { heading: t("blocked.value"), cell: (held) => <SharedValue {...held} /> },
          { heading: t("held.sharedBy"), width: 100, cell: ({ users }) => format.count(users) },
          { heading: t("held.why"), width: 190, cell: ({ reason }) => t(`held.reasons.${reason}`) },
          {
            heading: t("actions"),
            kind: "actions",
            width: 100,
            cell: (held) => mayBlock && held.reason !== "blocked" && <BlockButton {...held} />,
          },
        ]}
      />
      <ReportTable<MergeReport["heldGroups"][number]>
        title={t("held.groups")}
        hint={t("held.groupsHint")}
        rows={heldGroups}
        columns={[
          ...groupColumns,
          { heading: t("held.why"), width: 190, cell: ({ reason }) => t(`held.reasons.${reason}`) },
        ]}
      />
    </>
  );
}
