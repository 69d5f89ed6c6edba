"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Page } from "../ui/page";
import { KeysCard } from "./keys-card";
import { WorkspaceCard } from "./workspace-card";

export function SettingsPage(): ReactNode {
  const t = useTranslations("settings");
  return (
    <Page title={t("title")}>
      <WorkspaceCard />
      <KeysCard />
    </Page>
  );
}
