"use client";

import { ActionIcon, Menu, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconLogout, IconUserCircle } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { authClient } from "./auth-client";

export function AccountMenu(): ReactNode {
  const t = useTranslations("shell");
  const account = authClient.useSession().data?.user;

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
        </Menu.Label>
        <Menu.Divider />
        <Menu.Item leftSection={<IconLogout size={16} />} onClick={signOut}>
          {t("signOut")}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
