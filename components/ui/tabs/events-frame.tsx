"use client";

import { Stack, Tabs } from "@mantine/core";
import {
  IconAntennaBars5,
  IconChartLine,
  IconChartSankey,
  IconFilter,
  IconGridDots,
  IconList,
  IconSortDescending,
} from "@tabler/icons-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { mayOpenPage } from "@/server/shared/pages";
import { Page } from "../page";
import { useVisitor } from "../visitor";

/** `name` is a key under `events.tabs`. */
const TABS = [
  { name: "catalogue", href: "/events", icon: IconList },
  { name: "trend", href: "/events/trends", icon: IconChartLine },
  { name: "topValues", href: "/events/top-values", icon: IconSortDescending },
  { name: "funnel", href: "/events/funnels", icon: IconFilter },
  { name: "paths", href: "/events/paths", icon: IconChartSankey },
  { name: "retention", href: "/events/retention", icon: IconGridDots },
  { name: "tracking", href: "/events/tracking", icon: IconAntennaBars5 },
] as const;

interface EventsFrameProps {
  tab: (typeof TABS)[number]["name"];
  actions?: ReactNode;
  children: ReactNode;
}

export function EventsFrame({ tab, actions, children }: EventsFrameProps): ReactNode {
  const t = useTranslations("events");
  const router = useRouter();
  const { scopes } = useVisitor();

  /** The dates, audiences and breakdown go along from one analysis to the next. */
  function open(href: string): void {
    const scope = new URLSearchParams(window.location.search).get("scope");
    router.push(scope ? `${href}?${new URLSearchParams({ scope })}` : href);
  }

  return (
    <Page title={t(`titles.${tab}`)} description={t(`descriptions.${tab}`)} actions={actions}>
      <Tabs value={tab} activateTabWithKeyboard={false}>
        <Tabs.List mb="lg">
          {TABS.filter(({ href }) => mayOpenPage(scopes, href)).map(
            ({ name, href, icon: Icon }) => (
              <Tabs.Tab
                key={name}
                value={name}
                leftSection={<Icon size={16} />}
                onClick={() => open(href)}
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
