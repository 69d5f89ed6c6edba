import { Badge, Button } from "@mantine/core";
import { IconMinus, IconPlus, IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { SuppressionRequest } from "@/server/shared/privacy";
import { Figure } from "../../ui/figure";
import { Pager, usePaging } from "../../ui/paging";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useIdTypeName } from "../../ui/use-identifier-types";
import { CheckDialog } from "./check-dialog";
import { RunningJobs } from "./running-jobs";
import { SuppressionDialog } from "./suppression-dialog";

export function SuppressionCard(): ReactNode {
  const t = useTranslations("privacy.suppression");
  const common = useTranslations("privacy");
  const format = useFormat();
  const nameOf = useIdTypeName();
  const paging = usePaging(5);
  const [action, setAction] = useState<SuppressionRequest["action"]>();
  const [checking, setChecking] = useState(false);
  const query = useQuery(
    useTRPC().privacy.suppressions.queryOptions(paging.range, {
      placeholderData: keepPreviousData,
    }),
  );
  return (
    <Section
      title={t("title")}
      description={t("description")}
      actions={
        <>
          <Button
            size="xs"
            variant="default"
            leftSection={<IconSearch size={15} />}
            onClick={() => setChecking(true)}
          >
            {common("check.title")}
          </Button>
          <Button
            size="xs"
            variant="default"
            leftSection={<IconMinus size={15} />}
            onClick={() => setAction("remove")}
          >
            {t("remove")}
          </Button>
          <Button size="xs" leftSection={<IconPlus size={15} />} onClick={() => setAction("add")}>
            {t("add")}
          </Button>
        </>
      }
    >
      <QueryState query={query} loading={<LoadingState rows={2} />}>
        {({ suppressed, changes, total }) => (
          <>
            <Figure label={t("users")} value={format.count(suppressed)} />
            <Rows
              rows={changes}
              keyOf={({ id }) => id}
              empty={t("empty")}
              columns={[
                { heading: common("when"), cell: ({ createdAt }) => format.dateTime(createdAt) },
                { heading: common("who"), cell: ({ createdBy }) => createdBy },
                {
                  heading: t("change"),
                  cell: (row) => (
                    <Badge color={row.action === "add" ? "orange" : "gray"}>
                      {t(`actions.${row.action}`)}
                    </Badge>
                  ),
                },
                { heading: t("idType"), cell: ({ idType }) => nameOf(idType) },
                { heading: t("note"), cell: ({ note }) => note || "–" },
                {
                  heading: common("entries"),
                  kind: "number",
                  cell: ({ entries }) => format.count(entries),
                },
                {
                  heading: t("matched"),
                  kind: "number",
                  cell: ({ matched }) => format.count(matched),
                },
              ]}
            />
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
      {checking && <CheckDialog onClose={() => setChecking(false)} />}
      {action ? (
        <SuppressionDialog action={action} onClose={() => setAction(undefined)} />
      ) : (
        <RunningJobs kind="suppress" />
      )}
    </Section>
  );
}
