"use client";

import { Button } from "@mantine/core";
import { IconLock } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "../ui/link";
import { EmptyState } from "../ui/states";

export function ForbiddenPage(): ReactNode {
  const t = useTranslations("shell");
  return (
    <EmptyState
      wholePage
      icon={<IconLock />}
      title={t("forbidden.title")}
      description={t("forbidden.description")}
    >
      <Button component={Link} href="/">
        {t("notFound.home")}
      </Button>
    </EmptyState>
  );
}
