"use client";

import { Group } from "@mantine/core";
import { usePathname } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Visitor } from "@/server/shared/accounts";
import { mayOpenPage } from "@/server/shared/pages";
import { PausedBanner } from "../admin/operations/paused-banner";
import { Link } from "../ui/link";
import navLink from "../ui/nav-link.module.css";
import { AlertCount } from "../ui/tabs/alert-count";
import { VisitorContext } from "../ui/visitor";
import { AccountMenu } from "./account-menu";
import { Brand } from "./brand";
import { linkOfPage, navigation } from "./navigation";
import { Preferences } from "./preferences";
import classes from "./shell.module.css";

export function Shell({ visitor, children }: { visitor: Visitor; children: ReactNode }): ReactNode {
  const t = useTranslations("shell");
  const section = linkOfPage(usePathname());
  return (
    <VisitorContext value={visitor}>
      <header className={classes.bar}>
        <a href="#content" className={`${navLink.link} ${classes.skip}`}>
          {t("skip")}
        </a>
        <Brand />
        <nav className={classes.links} aria-label={t("mainNavigation")}>
          {navigation
            .filter(({ href }) => mayOpenPage(visitor.scopes, href))
            .map(({ href, label, icon: Icon }) => (
              <Link
                key={href}
                href={href}
                className={navLink.link}
                aria-current={href === section ? "page" : undefined}
              >
                <Icon size={16} stroke={1.8} aria-hidden />
                {t(`navigation.${label}`)}
                {href === "/data" && <AlertCount />}
              </Link>
            ))}
        </nav>
        <Group gap={4} wrap="nowrap">
          <Preferences />
          <AccountMenu />
        </Group>
      </header>
      <main id="content">
        <PausedBanner />
        {children}
      </main>
    </VisitorContext>
  );
}
