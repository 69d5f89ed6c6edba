"use client";

import { Stack, Tabs } from "@mantine/core";
import {
  IconBookmarks,
  IconChartBar,
  IconCirclesRelation,
  IconFlask,
  IconUsersPlus,
} from "@tabler/icons-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { mayOpenPage } from "@/server/shared/pages";
import { Page } from "../../ui/page";
import { useVisitor } from "../../ui/visitor";
import classes from "./sheet.module.css";
import { useLightPrinting } from "./use-light-printing";

/** `name` is a key under `reports.tabs`. */
const TABS = [
  { name: "tgi", href: "/reports", icon: IconChartBar },
  { name: "saved", href: "/reports/saved", icon: IconBookmarks },
  { name: "overlap", href: "/reports/overlap", icon: IconCirclesRelation },
  { name: "lookalikes", href: "/reports/lookalikes", icon: IconUsersPlus },
  { name: "lift", href: "/reports/lift", icon: IconFlask },
] as const;

export const SHEET_ID = "report-sheet";

interface ReportsFrameProps {
  tab: (typeof TABS)[number]["name"];
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** What the pages of the Reports section share: the tab bar, and a look that suits paper. */
export function ReportsFrame({ tab, actions, children, ...header }: ReportsFrameProps): ReactNode {
  const t = useTranslations("reports.tabs");
  const router = useRouter();
  const { scopes } = useVisitor();
  useLightPrinting();
  return (
    <div id={SHEET_ID} className={classes.sheet}>
      <Page {...header} actions={actions && <div className={classes.screenOnly}>{actions}</div>}>
        <Tabs value={tab} activateTabWithKeyboard={false}>
          <Tabs.List className={classes.screenOnly} mb="lg">
            {TABS.filter(({ href }) => mayOpenPage(scopes, href)).map(
              ({ name, href, icon: Icon }) => (
                <Tabs.Tab
                  key={name}
                  value={name}
                  leftSection={<Icon size={16} />}
                  onClick={() => router.push(href)}
                >
                  {t(name)}
                </Tabs.Tab>
              ),
            )}
          </Tabs.List>
          <Tabs.Panel value={tab}>
            <Stack gap="lg">{children}</Stack>
          </Tabs.Panel>
        </Tabs>
      </Page>
    </div>
  );
}
