"use client";

import { Badge, Button, Menu, Table, Text, VisuallyHidden } from "@mantine/core";
import { IconUserPlus } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useRefresh } from "@/components/ui/use-refresh";
import type { Account, Invitation } from "@/server/shared/accounts";
import { MoreMenu } from "../../ui/more-menu";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { DeactivateDialog, EditDialog, InviteDialog, ResetDialog } from "./dialogs";

const DIALOGS = { edit: EditDialog, reset: ResetDialog, deactivate: DeactivateDialog };

function AccountRow({ account }: { account: Account }): ReactNode {
  const t = useTranslations("accounts");
  const roleName = useTranslations("accounts.roles");
  const format = useFormat();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const update = useMutation(
    useTRPC().accounts.update.mutationOptions({
      onSuccess: useRefresh("accounts"),
      onError: useNotice().showError,
    }),
  );
  const { id, name, email, role, active, methods, signedInAt } = account;
  const Dialog = open && DIALOGS[open];
  return (
    <Table.Tr>
      <Table.Td>
        <Text size="sm" fw={500} truncate>
          {name}
        </Text>
        <Hint truncate>{email}</Hint>
      </Table.Td>
      <Table.Td>{roleName(role)}</Table.Td>
      <Table.Td>
        <Badge color={active ? "teal" : "gray"}>{t(active ? "active" : "deactivated")}</Badge>
      </Table.Td>
      <Table.Td>
        {format.relative(signedInAt)}
        <Hint>{methods.map((method) => t(`methods.${method}`)).join(" · ")}</Hint>
      </Table.Td>
      <Table.Td ta="right">
        <MoreMenu label={t("actions")}>
          <Menu.Item onClick={() => setOpen("edit")}>{t("edit")}</Menu.Item>
          {active ? (
            <>
              <Menu.Item onClick={() => setOpen("reset")}>{t("reset")}</Menu.Item>
              <Menu.Item color="red" onClick={() => setOpen("deactivate")}>
                {t("deactivate")}
              </Menu.Item>
            </>
          ) : (
            <Menu.Item onClick={() => update.mutate({ id, active: true })}>
              {t("reactivate")}
            </Menu.Item>
          )}
        </MoreMenu>
        {Dialog && <Dialog account={account} onClose={() => setOpen(undefined)} />}
      </Table.Td>
    </Table.Tr>
  );
}

function InvitationRow({ invitation }: { invitation: Invitation }): ReactNode {
  const t = useTranslations("accounts");
  const roleName = useTranslations("accounts.roles");
  const format = useFormat();
  const revoke = useMutation(
    useTRPC().accounts.revokeInvitation.mutationOptions({
      onSettled: useRefresh("accounts"),
      onError: useNotice().showError,
    }),
  );
  const { id, email, role, createdBy, expiresAt } = invitation;
  const hasExpired = Date.parse(expiresAt) < Date.now();
  return (
    <Table.Tr>
      <Table.Td>
        <Text size="sm" fw={500} truncate>
          {email}
        </Text>
        <Hint truncate>
          {t("invitedBy", { name: createdBy, expiry: format.dateTime(expiresAt) })}
        </Hint>
      </Table.Td>
      <Table.Td>{roleName(role)}</Table.Td>
      <Table.Td>
        <Badge color={hasExpired ? "gray" : "yellow"}>
          {t(hasExpired ? "expired" : "invited")}
        </Badge>
      </Table.Td>
      <Table.Td>–</Table.Td>
      <Table.Td ta="right">
        <Button
          variant="default"
          size="xs"
          loading={revoke.isPending}
          onClick={() => revoke.mutate({ id })}
        >
          {t("revoke")}
        </Button>
      </Table.Td>
    </Table.Tr>
  );
}

export function AccountsPage(): ReactNode {
  const t = useTranslations("accounts");
  const trpc = useTRPC();
  const accounts = useQuery(trpc.accounts.list.queryOptions());
  const invitations = useQuery(trpc.accounts.invitations.queryOptions());
  const [inviting, setInviting] = useState(false);
  return (
    <TabFrame tab="settings.accounts">
      <Section
        title={t("title")}
        description={t("description")}
        actions={
          <Button leftSection={<IconUserPlus size={16} />} onClick={() => setInviting(true)}>
            {t("invite")}
          </Button>
        }
      >
        <QueryState query={invitations.error ? { ...invitations, data: undefined } : accounts}>
          {(data) => (
            <Table layout="fixed" verticalSpacing="xs">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>{t("name")}</Table.Th>
                  <Table.Th w="15%">{t("role")}</Table.Th>
                  <Table.Th w="15%">{t("state")}</Table.Th>
                  <Table.Th w="22%">{t("signedIn")}</Table.Th>
                  <Table.Th w={104}>
                    <VisuallyHidden>{t("actions")}</VisuallyHidden>
                  </Table.Th>
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {data.accounts.map((account) => (
                  <AccountRow key={account.id} account={account} />
                ))}
                {invitations.data?.invitations.map((invitation) => (
                  <InvitationRow key={invitation.id} invitation={invitation} />
                ))}
              </Table.Tbody>
            </Table>
          )}
        </QueryState>
      </Section>
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </TabFrame>
  );
}
