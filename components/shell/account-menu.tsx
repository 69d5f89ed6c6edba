import { ActionIcon, Menu, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconKey, IconLogout, IconUserCircle } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { PasswordDialog } from "../admin/accounts/password-dialog";
import { useTRPC } from "../ui/trpc";
import { authClient } from "./auth-client";

export function AccountMenu(): ReactNode {
  const t = useTranslations("shell");
  const roleName = useTranslations("accounts.roles");
  const account = useQuery(useTRPC().accounts.own.queryOptions()).data;
  const [changingPassword, setChangingPassword] = useState(false);
  // Reading the session extends it, which keeps an active person signed in.
  authClient.useSession();

  async function signOut(): Promise<void> {
    const signedOut = await authClient.signOut().then(
      ({ error }) => !error,
      () => false,
    );
    // A full page load also drops everything that was cached for this account.
    if (signedOut) {
      window.location.assign("/sign-in");
    } else {
      notifications.show({ color: "red", message: t("signOutFailed") });
    }
  }

  return (
    <>
      <Menu position="bottom-end" width={220}>
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" size="lg" aria-label={t("account")}>
            <IconUserCircle size={20} stroke={1.6} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>
            <Text size="sm" fw={600} c="var(--mantine-color-text)" truncate>
              {account?.name}
            </Text>
            <Text size="xs" truncate>
              {account?.email}
            </Text>
            <Text size="xs">{account && roleName(account.role)}</Text>
          </Menu.Label>
          <Menu.Divider />
          {account?.methods.includes("password") && (
            <Menu.Item
              leftSection={<IconKey size={16} />}
              onClick={() => setChangingPassword(true)}
            >
              {t("changePassword")}
            </Menu.Item>
          )}
          <Menu.Item leftSection={<IconLogout size={16} />} onClick={signOut}>
            {t("signOut")}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {changingPassword && <PasswordDialog onClose={() => setChangingPassword(false)} />}
    </>
  );
}
