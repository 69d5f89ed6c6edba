import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { RejectionList, Source } from "@/server/shared/sources";
import { SideDrawer } from "../../ui/dialog";
import { type Column, Rows } from "../../ui/rows";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";

export function RejectionsDrawer({
  source,
  onClose,
}: {
  source: Source;
  onClose(): void;
}): ReactNode {
  const t = useTranslations();
  const format = useFormat();
  const { text } = useNotice();
  const list = useQuery(
    useTRPC().sources.rejections.queryOptions({ source: source.id }, { staleTime: 0 }),
  );
  const place: Column<RejectionList["rejections"][number]> = {
    heading: t("sources.rejections.place"),
    width: 140,
    cell: (row) => row.place,
  };
  return (
    <SideDrawer
      size={780}
      title={t("sources.rejections.title", { name: source.name })}
      onClose={onClose}
    >
      <Stack>
        <Hint size="sm">{t("sources.rejections.hint")}</Hint>
        <QueryState query={list}>
          {({ rejections }) => (
            <Rows
              rows={rejections}
              keyOf={(_, index) => index}
              empty={t("sources.rejections.none")}
              columns={[
                {
                  heading: t("sources.rejections.when"),
                  width: 190,
                  cell: ({ at }) => format.dateTime(at),
                },
                ...(rejections.some((row) => row.place) ? [place] : []),
                { heading: t("sources.rejections.why"), cell: ({ reason }) => text(reason) },
              ]}
            />
          )}
        </QueryState>
      </Stack>
    </SideDrawer>
  );
}
