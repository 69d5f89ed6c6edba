import { Anchor, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Sync } from "@/server/shared/syncs";
import { Link } from "../../../ui/link";
import { type Column, Rows } from "../../../ui/rows";
import { useFormat } from "../../../ui/use-format";
import { SyncBadges } from "./badges";
import { syncHref } from "./use-syncs";

interface SyncsTableProps {
  syncs: readonly Sync[];
  /** For the syncs of one destination, which are told apart by their audiences. */
  isOfDestination?: boolean;
  empty?: string;
  action?(sync: Sync): ReactNode;
}

export function SyncsTable({ syncs, isOfDestination, empty, action }: SyncsTableProps): ReactNode {
  const t = useTranslations("syncs");
  const format = useFormat();
  const columns: Column<Sync>[] = [
    {
      heading: t("sync"),
      cell: ({ id, remote, destinationName }) => (
        <Anchor component={Link} href={syncHref(id)} size="sm" fw={500}>
          {isOfDestination ? remote.name : `${destinationName} · ${remote.name}`}
        </Anchor>
      ),
    },
    ...(isOfDestination
      ? [{ heading: t("audience"), cell: (sync: Sync) => sync.audienceName }]
      : []),
    { heading: t("state"), width: 170, cell: (sync) => <SyncBadges sync={sync} /> },
    {
      heading: t("members"),
      kind: "number",
      width: 110,
      cell: ({ members, rejected }) => (
        <>
          {format.count(members)}
          {rejected > 0 && (
            <Text size="xs" c="orange">
              {t("rejectedCount", { count: rejected })}
            </Text>
          )}
        </>
      ),
    },
    {
      heading: t("lastRun"),
      kind: "number",
      width: 130,
      cell: ({ lastRun }) => format.relative(lastRun?.startedAt),
    },
  ];
  if (action) columns.push({ heading: t("actions"), kind: "actions", width: 110, cell: action });
  return <Rows fixed rows={syncs} keyOf={({ id }) => id} empty={empty} columns={columns} />;
}
