"use client";

import { Stack, Tabs } from "@mantine/core";
import {
  IconBell,
  IconCalendarClock,
  IconDatabaseImport,
  IconPlugConnected,
  IconShieldCheck,
  IconSitemap,
} from "@tabler/icons-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { mayOpenPage } from "@/server/shared/pages";
import { Page } from "../page";
import { useVisitor } from "../visitor";
import { AlertCount } from "./alert-count";

/** `name` is a key under `data.tabs`. */
const TABS = [
  { name: "sources", href: "/data", icon: IconDatabaseImport },
  { name: "connections", href: "/data/connections", icon: IconPlugConnected },
  { name: "tasks", href: "/data/tasks", icon: IconCalendarClock },
  { name: "quality", href: "/data/quality", icon: IconShieldCheck },
  { name: "lineage", href: "/data/lineage", icon: IconSitemap },
  { name: "alerts", href: "/data/alerts", icon: IconBell },
] as const;

interface DataFrameProps {
  tab: (typeof TABS)[number]["name"];
  actions?: ReactNode;
  children: ReactNode;
}

export function DataFrame({ tab, actions, children }: DataFrameProps): ReactNode {
  const t = useTranslations("data");
  const router = useRouter();
  const { scopes } = useVisitor();
  return (
    <Page title={t(`tabs.${tab}`)} description={t(`descriptions.${tab}`)} actions={actions}>
      <Tabs value={tab} activateTabWithKeyboard={false}>
        <Tabs.List mb="lg">
          {TABS.filter(({ href }) => mayOpenPage(scopes, href)).map(
            ({ name, href, icon: Icon }) => (
              <Tabs.Tab
                key={name}
                value={name}
                leftSection={<Icon size={16} />}
                rightSection={name === "alerts" && <AlertCount />}
                onClick={() => router.push(href)}
              >
                {t(`tabs.${name}`)}
              </Tabs.Tab>
            ),
          )}
        </Tabs.List>
        <Tabs.Panel value={tab}>
          <Stack gap="lg">{children}</Stack>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
