"use client";

import { Alert, Button, PasswordInput, TextInput } from "@mantine/core";
import { IconInfoCircle } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { authClient } from "../shell/auth-client";
import { ErrorState } from "../ui/states";
import { AuthForm, AuthFrame } from "./auth-frame";
import { destination } from "./destination";
import { useNeedsSetup } from "./use-needs-setup";

const REFUSALS: Record<number, "wrong" | "foreignOrigin" | "throttled"> = {
  400: "wrong",
  401: "wrong",
  403: "foreignOrigin",
  429: "throttled",
};

export function SignInPage(): ReactNode {
  const t = useTranslations("auth");
  const next = useSearchParams().get("next");
  const needsSetup = useNeedsSetup();
  const signIn = useMutation({
    async mutationFn({ email = "", password = "" }: Record<string, string>) {
      const { error } = await authClient.signIn
        .email({ email, password })
        .catch(() => ({ error: { status: 0 } }));
      if (error) throw new Error(t(REFUSALS[error.status] ?? "unreachable"));
      window.location.assign(destination(next, window.location.origin));
    },
  });

  return (
    <AuthFrame title={t("signIn")}>
      {needsSetup && <Alert icon={<IconInfoCircle />}>{t("useLink")}</Alert>}
      <AuthForm onSubmit={signIn.mutate}>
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
          autoComplete="current-password"
          required
          withAsterisk={false}
          visibilityToggleButtonProps={{ "aria-label": t("showPassword") }}
        />
        {signIn.error && <ErrorState error={signIn.error} />}
        <Button type="submit" mt="xs" loading={signIn.isPending || signIn.isSuccess}>
          {t("signIn")}
        </Button>
      </AuthForm>
    </AuthFrame>
  );
}
