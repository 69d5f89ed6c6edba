"use client";

import { Button, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { LinkOffer } from "@/server/shared/accounts";
import { Link } from "../../ui/link";
import { ErrorState, LoadingState } from "../../ui/states";
import { AuthForm, NameField, PasswordField } from "./auth-form";
import { AuthFrame } from "./auth-frame";
import { ProviderButton } from "./provider-button";
import { callOpenRoute } from "./ways-in";

/** Where an invitation or a reset link leads. */
export function JoinPage(): ReactNode {
  const t = useTranslations("auth");
  const roleName = useTranslations("accounts.roles");
  const token = useSearchParams().get("token") ?? "";
  const { data: offer, error } = useQuery({
    queryKey: ["join", token],
    queryFn: () =>
      callOpenRoute<LinkOffer>(`/api/join?${new URLSearchParams({ token })}`, t("unreachable")),
    staleTime: "static",
    retry: false,
  });
  const redeem = useMutation({
    async mutationFn({ name, password }: Record<string, string>) {
      await callOpenRoute("/api/join", t("unreachable"), { token, name, password });
      window.location.replace("/");
    },
  });

  if (error) {
    return (
      <AuthFrame title={t("join.failed")}>
        <ErrorState error={error} />
        <Button component={Link} href="/sign-in" variant="default">
          {t("signIn")}
        </Button>
      </AuthFrame>
    );
  }
  if (!offer) {
    return (
      <AuthFrame title="Corral">
        <LoadingState rows={3} />
      </AuthFrame>
    );
  }
  const { kind, email, role } = offer;
  return (
    <AuthFrame
      title={t(`join.${kind}.title`)}
      description={t(`join.${kind}.description`, { role: roleName(role) })}
    >
      {kind === "invitation" && <ProviderButton next={null} />}
      <AuthForm submitLabel={t(`join.${kind}.submit`)} mutation={redeem}>
        <TextInput
          label={t("email")}
          autoComplete="username"
          variant="filled"
          value={email}
          readOnly
        />
        {kind === "invitation" && <NameField />}
        <PasswordField isNew />
      </AuthForm>
    </AuthFrame>
  );
}
