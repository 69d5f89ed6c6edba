import { Group, Stack, Tabs } from "@mantine/core";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { mayOpenPage } from "@/server/shared/pages";
import { Link } from "../link";
import classes from "../nav-link.module.css";
import { Page } from "../page";
import { useVisitor } from "../visitor";
import { AlertCount } from "./alert-count";
import { sectionOf, type TabName, tabsOf } from "./tabs";

export interface TabFrameProps {
  tab: TabName;
  /** The tab's label by default. */
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A page with the tabs of its section, leaving out those that the visitor may not open. */
export function TabFrame({ tab, title, children, ...header }: TabFrameProps): ReactNode {
  const t = useTranslations("tabs");
  const router = useRouter();
  const { scopes } = useVisitor();
  const section = sectionOf(tab);
  const tabs = tabsOf(section).filter(({ href }) => mayOpenPage(scopes, href));

  /** The dates, audiences and breakdown go along from one event analysis to the next. */
  function open(href: string): void {
    const scope = section === "events" && new URLSearchParams(window.location.search).get("scope");
    router.push(scope ? `${href}?${new URLSearchParams({ scope })}` : href);
  }

  // The settings share one heading, and their tabs are drawn as a row of links.
  if (section === "settings") {
    return (
      <Page title={t("settings")} {...header}>
        {tabs.length > 1 && (
          <Group component="nav" gap={4} aria-label={t("settings")}>
            {tabs.map(({ name, href }) => (
              <Link
                key={name}
                href={href}
                className={classes.link}
                aria-current={name === tab ? "page" : undefined}
              >
                {t(`labels.${name}`)}
              </Link>
            ))}
          </Group>
        )}
        {children}
      </Page>
    );
  }

  return (
    <Page title={title ?? t(`labels.${tab}`)} {...header}>
      <Tabs value={tab} activateTabWithKeyboard={false}>
        <Tabs.List mb="lg">
          {tabs.map(({ name, href, icon: Icon }) => (
            <Tabs.Tab
              key={name}
              value={name}
              leftSection={Icon && <Icon size={16} />}
              rightSection={name === "data.alerts" && <AlertCount />}
              onClick={() => open(href)}
            >
              {t(`labels.${name}`)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={tab}>
          <Stack gap="lg">{children}</Stack>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
