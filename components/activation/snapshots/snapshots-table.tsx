import { Badge, Group, Menu, Text } from "@mantine/core";
import { IconPackage, IconPencil, IconTrash, IconUsersPlus } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Snapshot } from "@/server/shared/snapshots";
import { MoreMenu } from "../../ui/more-menu";
import { Pager, usePaging } from "../../ui/paging";
import { Rows } from "../../ui/rows";
import { LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useCan } from "../../ui/visitor";
import { DeleteDialog, NameDialog, SaveDialog, SnapshotPackageDialog } from "./dialogs";

const ACTIONS = [
  { key: "name", scope: "audiences:write", icon: IconPencil, dialog: NameDialog },
  { key: "save", scope: "audiences:write", icon: IconUsersPlus, dialog: SaveDialog },
  { key: "package", scope: "packages:write", icon: IconPackage, dialog: SnapshotPackageDialog },
  { key: "delete", scope: "audiences:write", icon: IconTrash, dialog: DeleteDialog },
] as const;

type Action = (typeof ACTIONS)[number];

function SnapshotMenu({
  snapshot,
  onChoose,
}: {
  snapshot: Snapshot;
  onChoose(action: Action): void;
}): ReactNode {
  const t = useTranslations("snapshots");
  const can = useCan();
  // A delivery's snapshot may hold a holdout, so only its outputs make packages of it.
  const actions = ACTIONS.filter(
    ({ key, scope }) => can(scope) && (key !== "package" || snapshot.deliveryId === null),
  );
  if (actions.length === 0) return null;
  return (
    <MoreMenu label={t("menu")}>
      {actions.map((action) => (
        <Menu.Item
          key={action.key}
          color={action.key === "delete" ? "red" : undefined}
          leftSection={<action.icon size={15} />}
          onClick={() => onChoose(action)}
        >
          {t(`actions.${action.key}`)}
        </Menu.Item>
      ))}
    </MoreMenu>
  );
}

function Change({ count, sign }: { count: number | null; sign: "+" | "−" }): ReactNode {
  const format = useFormat();
  if (!count) return count ?? "–";
  return (
    <Text span inherit c={`var(--mantine-color-${sign === "+" ? "teal" : "red"}-text)`}>
      {sign}
      {format.count(count)}
    </Text>
  );
}

/** An audience's snapshots, or a delivery's runs. */
export function SnapshotsTable({
  of,
}: {
  of: { audience: string } | { delivery: string };
}): ReactNode {
  const t = useTranslations("snapshots");
  const format = useFormat();
  const paging = usePaging(8);
  const [open, setOpen] = useState<{ action: Action; snapshot: Snapshot }>();
  const query = useQuery(
    useTRPC().snapshots.list.queryOptions(
      { ...of, ...paging.range },
      { placeholderData: keepPreviousData },
    ),
  );
  return (
    <>
      <QueryState query={query} loading={<LoadingState rows={2} />}>
        {({ snapshots, total }) => (
          <>
            <Rows
              rows={snapshots}
              keyOf={({ id }) => id}
              empty={t("delivery" in of ? "noRuns" : "empty")}
              columns={[
                {
                  heading: t("taken"),
                  cell: ({ createdAt, name }) => (
                    <Group gap={8}>
                      {format.dateTime(createdAt)}
                      {name && <Badge maw={280}>{name}</Badge>}
                    </Group>
                  ),
                },
                { heading: t("cause"), cell: ({ cause }) => t(`causes.${cause}`) },
                { heading: t("version"), kind: "number", cell: (row) => row.audienceVersion },
                { heading: t("members"), kind: "number", cell: (row) => format.count(row.members) },
                {
                  heading: t("entered"),
                  kind: "number",
                  cell: (row) => <Change count={row.entered} sign="+" />,
                },
                {
                  heading: t("exited"),
                  kind: "number",
                  cell: (row) => <Change count={row.exited} sign="−" />,
                },
                {
                  heading: t("menu"),
                  kind: "actions",
                  cell: (snapshot) => (
                    <SnapshotMenu
                      snapshot={snapshot}
                      onChoose={(action) => setOpen({ action, snapshot })}
                    />
                  ),
                },
              ]}
            />
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
      {open && <open.action.dialog snapshot={open.snapshot} onClose={() => setOpen(undefined)} />}
    </>
  );
}
