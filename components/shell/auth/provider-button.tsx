import { Button, Divider } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ErrorState } from "../../ui/states";
import { authClient } from "../auth-client";
import { destination } from "./destination";
import { useWaysIn } from "./ways-in";

/** The button for signing in through OIDC, shown only if the server has a provider. */
export function ProviderButton({ next }: { next: string | null }): ReactNode {
  const t = useTranslations("auth.oidc");
  const { provider } = useWaysIn();
  const start = useMutation({
    async mutationFn() {
      const { error } = await authClient.signIn
        .social({
          provider: "oidc",
          callbackURL: destination(next, window.location.origin),
          errorCallbackURL: "/sign-in",
        })
        .catch((error: unknown) => ({ error }));
      if (error) throw new Error(t("unreachable"));
    },
  });
  return (
    provider && (
      <>
        <Button variant="default" loading={start.isPending} onClick={() => start.mutate()}>
          {provider.name ? t("named", { name: provider.name }) : t("unnamed")}
        </Button>
        {start.error && <ErrorState error={start.error} />}
        <Divider label={t("or")} />
      </>
    )
  );
}
