"use client";

import { Group } from "@mantine/core";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { mayOpenPage } from "@/server/shared/pages";
import classes from "../../shell/shell.module.css";
import { Page } from "../../ui/page";
import { useVisitor } from "../../ui/visitor";
import { KeysCard } from "../accounts/keys/keys-card";
import { WorkspaceCard } from "./workspace-card";

const SECTIONS = [
  { href: "/settings", label: "workspace" },
  { href: "/settings/presets", label: "presets" },
  { href: "/settings/webhooks", label: "webhooks" },
  { href: "/settings/accounts", label: "accounts" },
  { href: "/settings/keys", label: "keys" },
  { href: "/settings/audit", label: "audit" },
  { href: "/settings/storage", label: "storage" },
] as const;

export function SettingsFrame({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations("settings");
  const pathname = usePathname();
  const { scopes } = useVisitor();
  const sections = SECTIONS.filter(({ href }) => mayOpenPage(scopes, href));
  return (
    <Page title={t("title")}>
      {sections.length > 1 && (
        <Group component="nav" gap={4} aria-label={t("title")}>
          {sections.map(({ href, label }) => (
            <Link
              key={href}
              href={href}
              className={classes.link}
              aria-current={href === pathname ? "page" : undefined}
            >
              {t(`sections.${label}`)}
            </Link>
          ))}
        </Group>
      )}
      {children}
    </Page>
  );
}

export function SettingsPage(): ReactNode {
  return (
    <SettingsFrame>
      <WorkspaceCard />
    </SettingsFrame>
  );
}

export function KeysPage(): ReactNode {
  return (
    <SettingsFrame>
      <KeysCard />
    </SettingsFrame>
  );
}
