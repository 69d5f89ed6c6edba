"use client";

import { Button, PasswordInput, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { PASSWORD_LENGTH } from "@/server/shared/setup";
import { ErrorState } from "../../ui/states";
import { AuthForm, AuthFrame } from "./auth-frame";
import { callOpenRoute, useWaysIn } from "./ways-in";

export function SetupPage(): ReactNode {
  const t = useTranslations("auth");
  const tAccounts = useTranslations("accounts");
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
      <AuthForm onSubmit={create.mutate}>
        <TextInput
          name="name"
          label={t("setup.name")}
          autoComplete="name"
          maxLength={100}
          required
          withAsterisk={false}
        />
        <TextInput
          name="email"
          type="email"
          label={t("email")}
          autoComplete="username"
          required
          withAsterisk={false}
        />
        <PasswordInput
          name="password"
          label={t("password")}
          description={tAccounts("passwordHint", { min: PASSWORD_LENGTH.min })}
          autoComplete="new-password"
          minLength={PASSWORD_LENGTH.min}
          maxLength={PASSWORD_LENGTH.max}
          required
          withAsterisk={false}
          visibilityToggleButtonProps={{ "aria-label": tAccounts("showPassword") }}
        />
        {create.error && <ErrorState error={create.error} />}
        <Button type="submit" mt="xs" loading={create.isPending || create.isSuccess}>
          {t("setup.create")}
        </Button>
      </AuthForm>
    </AuthFrame>
  );
}
