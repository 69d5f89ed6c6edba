"use client";

import { Anchor, Badge, Button, Table, Text, VisuallyHidden } from "@mantine/core";
import { IconKey, IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { useTRPCClient } from "@/components/ui/trpc";
import { useRefresh } from "@/components/ui/use-refresh";
import type { ApiKey } from "@/server/shared/keys";
import { SCOPES } from "@/server/shared/scopes";
import { Section } from "../../../ui/section";
import { EmptyState, QueryState } from "../../../ui/states";
import { TabFrame } from "../../../ui/tabs/tab-frame";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { NewKeyDialog } from "./new-key-dialog";

function KeyTable({ keys, onRevoke }: { keys: ApiKey[]; onRevoke(key: ApiKey): void }): ReactNode {
  const t = useTranslations("keys");
  const format = useFormat();
  return (
    <Table layout="fixed" verticalSpacing="xs">
      <Table.Thead>
        <Table.Tr>
          <Table.Th w="24%">{t("name")}</Table.Th>
          <Table.Th>{t("scopes")}</Table.Th>
          <Table.Th w={150}>{t("created")}</Table.Th>
          <Table.Th w={140}>{t("lastUsed")}</Table.Th>
          <Table.Th w={104}>
            <VisuallyHidden>{t("revoke")}</VisuallyHidden>
          </Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {keys.map((key) => (
          <Table.Tr key={key.id} c={key.revokedAt ? "dimmed" : undefined}>
            <Table.Td>
              <Text size="sm" fw={500} truncate>
                {key.name}
              </Text>
              <Hint ff="monospace">{key.prefix}…</Hint>
            </Table.Td>
            <Table.Td fz="xs">
              {key.scopes.length === SCOPES.length ? t("allScopes") : key.scopes.join(", ")}
            </Table.Td>
            <Table.Td>
              {format.date(key.createdAt)}
              <Hint truncate>{key.createdBy}</Hint>
            </Table.Td>
            <Table.Td>{key.lastUsedAt ? format.relative(key.lastUsedAt) : t("never")}</Table.Td>
            <Table.Td ta="right">
              {key.revokedAt ? (
                <Badge color="gray">{t("revoked")}</Badge>
              ) : (
                <Button variant="default" size="xs" onClick={() => onRevoke(key)}>
                  {t("revoke")}
                </Button>
              )}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function KeysPage(): ReactNode {
  const t = useTranslations("keys");
  const client = useTRPCClient();
  const refresh = useRefresh("keys");
  const query = useQuery(useTRPC().keys.list.queryOptions());
  const [creating, setCreating] = useState(false);
  const [revoking, setRevoking] = useState<ApiKey>();
  const link = (text: ReactNode): ReactNode => (
    <Anchor href="/api/v1/openapi.json" target="_blank" underline="always" inherit>
      {text}
    </Anchor>
  );

  return (
    <TabFrame tab="settings.keys">
      <Section
        title={t("title")}
        description={t.rich("description", { link })}
        actions={
          <Button
            variant="default"
            leftSection={<IconPlus size={16} />}
            onClick={() => setCreating(true)}
          >
            {t("new")}
          </Button>
        }
      >
        <QueryState query={query}>
          {({ keys }) =>
            keys.length > 0 ? (
              <KeyTable keys={keys} onRevoke={setRevoking} />
            ) : (
              <EmptyState icon={<IconKey />} title={t("empty")} />
            )
          }
        </QueryState>
      </Section>
      {creating && <NewKeyDialog onClose={() => setCreating(false)} />}
      {revoking && (
        <ConfirmDialog
          title={t("revokeTitle", { name: revoking.name })}
          confirmLabel={t("revoke")}
          onConfirm={() => client.keys.revoke.mutate({ id: revoking.id }).then(refresh)}
          onClose={() => setRevoking(undefined)}
        >
          {t("revokeWarning")}
        </ConfirmDialog>
      )}
    </TabFrame>
  );
}
