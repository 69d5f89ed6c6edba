"use client";

import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "../../ui/link";
import { AuthForm, EmailField, NameField, PasswordField } from "./auth-form";
import { AuthFrame } from "./auth-frame";
import { callOpenRoute, useWaysIn } from "./ways-in";

export function SetupPage(): ReactNode {
  const t = useTranslations("auth");
  const token = useSearchParams().get("token");
  const needsSetup = useWaysIn().needed;
  const create = useMutation({
    async mutationFn(fields: Record<string, string>) {
      await callOpenRoute("/api/setup", t("unreachable"), { ...fields, token });
      window.location.replace("/");
    },
  });

  if (needsSetup === false && create.isIdle) {
    return (
      <AuthFrame title={t("setup.doneTitle")} description={t("setup.done")}>
        <Button component={Link} href="/sign-in">
          {t("signIn")}
        </Button>
      </AuthFrame>
    );
  }
  if (!token) {
    return (
      <AuthFrame title={t("setup.title")}>
        <Text size="sm">{t("useLink")}</Text>
      </AuthFrame>
    );
  }
  return (
    <AuthFrame title={t("setup.title")} description={t("setup.description")}>
      <AuthForm submitLabel={t("setup.create")} mutation={create}>
        <NameField />
        <EmailField />
        <PasswordField isNew />
      </AuthForm>
    </AuthFrame>
  );
}
