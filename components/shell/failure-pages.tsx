"use client";

import { Button, Center } from "@mantine/core";
import { IconAlertTriangle, IconMapOff } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "../ui/link";
import { EmptyState } from "../ui/states";

export function NotFoundPage(): ReactNode {
  const t = useTranslations("shell.notFound");
  return (
    <Center component="main" mih="80vh">
      <EmptyState wholePage icon={<IconMapOff />} title={t("title")} description={t("description")}>
        <Button component={Link} href="/">
          {t("home")}
        </Button>
      </EmptyState>
    </Center>
  );
}

export function CrashPage(): ReactNode {
  const t = useTranslations("shell.crash");
  return (
    <Center component="main" mih="80vh">
      <EmptyState
        wholePage
        icon={<IconAlertTriangle />}
        title={t("title")}
        description={t("description")}
      >
        <Button onClick={() => window.location.reload()}>{t("reload")}</Button>
      </EmptyState>
    </Center>
  );
}
