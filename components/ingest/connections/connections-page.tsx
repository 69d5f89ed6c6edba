"use client";

import { Button, Card, Group, Text } from "@mantine/core";
import { IconPlugConnected, IconPlus } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import { useRefresh } from "@/components/ui/use-refresh";
import type { Connection } from "@/server/shared/connections";
import { DeleteButton } from "../../ui/delete-button";
import { Rows } from "../../ui/rows";
import { EmptyState, QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { ConnectionDialog } from "./connection-dialog";
import { addressOf, TYPE_NAMES } from "./fields";

const TYPES = ["postgres", "mysql", "clickhouse", "kafka", "s3", "redis"] as const;

function Actions({ connection }: { connection: Connection }): ReactNode {
  const t = useTranslations("connections");
  const trpc = useTRPC();
  const { showError, showSuccess } = useNotice();
  const [isEditing, setIsEditing] = useState(false);
  const { id, name } = connection;
  const check = useMutation(
    trpc.connections.check.mutationOptions({
      onSuccess: () => showSuccess(t("works", { name })),
      onError: showError,
    }),
  );
  const client = useTRPCClient();
  const refresh = useRefresh("connections");
  return (
    <Group gap="xs" justify="flex-end" wrap="nowrap">
      <Button
        variant="default"
        size="xs"
        loading={check.isPending}
        onClick={() => check.mutate({ connection: id })}
      >
        {t("test")}
      </Button>
      <Button variant="default" size="xs" onClick={() => setIsEditing(true)}>
        {t("edit")}
      </Button>
      <DeleteButton
        label={t("remove")}
        title={t("removeTitle", { name })}
        warning={t("removeText")}
        remove={() => client.connections.delete.mutate({ connection: id }).then(refresh)}
      />
      {isEditing && (
        <ConnectionDialog
          connection={connection}
          types={TYPES}
          onClose={() => setIsEditing(false)}
        />
      )}
    </Group>
  );
}

export function ConnectionsPage(): ReactNode {
  const t = useTranslations("connections");
  const list = useQuery(useTRPC().connections.list.queryOptions());
  const [isAdding, setIsAdding] = useState(false);
  const add = (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setIsAdding(true)}>
      {t("add")}
    </Button>
  );
  return (
    <TabFrame tab="data.connections" description={t("description")} actions={add}>
      <QueryState query={list}>
        {({ connections }) => (
          <Card p="lg">
            {connections.length === 0 ? (
              <EmptyState
                icon={<IconPlugConnected />}
                title={t("noneYet")}
                description={t("emptyHint")}
              />
            ) : (
              <Rows
                rows={connections}
                keyOf={({ id }) => id}
                columns={[
                  {
                    heading: t("name"),
                    cell: ({ name }) => (
                      <Text size="sm" fw={500}>
                        {name}
                      </Text>
                    ),
                  },
                  {
                    heading: t("type"),
                    width: 160,
                    cell: ({ settings }) => TYPE_NAMES[settings.type],
                  },
                  { heading: t("fields.url"), cell: ({ settings }) => addressOf(settings) },
                  { heading: t("fields.user"), cell: ({ settings }) => settings.user },
                  {
                    heading: t("actions"),
                    kind: "actions",
                    cell: (row) => <Actions connection={row} />,
                  },
                ]}
              />
            )}
          </Card>
        )}
      </QueryState>
      {isAdding && <ConnectionDialog types={TYPES} onClose={() => setIsAdding(false)} />}
    </TabFrame>
  );
}
