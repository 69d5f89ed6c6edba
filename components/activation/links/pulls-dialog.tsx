import { Badge, Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Link } from "@/server/shared/packages";
import { Dialog } from "../../ui/dialog";
import { Pager, usePaging } from "../../ui/paging";
import { Rows } from "../../ui/rows";
import { QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

export function PullsDialog({ link, onClose }: { link: Link; onClose(): void }): ReactNode {
  const t = useTranslations("links.log");
  const format = useFormat();
  const paging = usePaging(10);
  const query = useQuery(
    useTRPC().links.pulls.queryOptions(
      { id: link.id, ...paging.range },
      { placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  return (
    <Dialog
      size={900}
      title={[t("title"), link.name].filter(Boolean).join(" · ")}
      onClose={onClose}
    >
      <QueryState query={query}>
        {({ pulls, total }) => (
          <Stack>
            <Rows
              rows={pulls}
              keyOf={(_, index) => index}
              empty={t("empty")}
              columns={[
                { heading: t("when"), cell: ({ pulledAt }) => format.dateTime(pulledAt) },
                { heading: t("file"), cell: ({ fileName }) => fileName },
                { heading: t("client"), cell: ({ userAgent }) => userAgent || "–" },
                {
                  heading: t("size"),
                  kind: "number",
                  cell: ({ start, end }) =>
                    start > 0
                      ? t("range", { size: format.bytes(end - start), start })
                      : format.bytes(end),
                },
                {
                  heading: t("outcome"),
                  kind: "number",
                  cell: ({ finished }) => (
                    <Badge color={finished ? "teal" : "yellow"} miw="max-content">
                      {t(finished ? "sent" : "unfinished")}
                    </Badge>
                  ),
                },
              ]}
            />
            <Pager paging={paging} total={total} />
          </Stack>
        )}
      </QueryState>
    </Dialog>
  );
}
