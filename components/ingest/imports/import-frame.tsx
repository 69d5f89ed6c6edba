"use client";

import { Button, Stack, Tabs } from "@mantine/core";
import { IconBolt, IconDatabase, IconFileText } from "@tabler/icons-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Page } from "../../ui/page";

const TABS = [
  { name: "file", href: "/import", icon: IconFileText },
  { name: "events", href: "/import/events", icon: IconBolt },
] as const;

interface ImportFrameProps {
  tab: (typeof TABS)[number]["name"];
  children: ReactNode;
}

/** What the pages for each way of importing share. */
export function ImportFrame({ tab, children }: ImportFrameProps): ReactNode {
  const t = useTranslations("imports");
  const router = useRouter();
  const sync = (
    <Button
      component={Link}
      href="/data"
      variant="default"
      leftSection={<IconDatabase size={16} />}
    >
      {t("sync")}
    </Button>
  );
  return (
    <Page
      title={t(tab === "events" ? "eventsTitle" : "title")}
      description={t("description")}
      actions={sync}
    >
      <Tabs value={tab} activateTabWithKeyboard={false}>
        <Tabs.List>
          {TABS.map(({ name, href, icon: Icon }) => (
            <Tabs.Tab
              key={name}
              value={name}
              leftSection={<Icon size={16} />}
              onClick={() => router.push(href)}
            >
              {t(`tabs.${name}`)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={tab} pt="lg">
          <Stack gap="lg">{children}</Stack>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
