import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ApiKey } from "@/server/shared/keys";
import { ConfirmDialog } from "../../../ui/confirm-dialog";
import { useTRPC } from "../../../ui/trpc";
import { useRefresh } from "../../../ui/use-refresh";

export function RevokeDialog({ apiKey, onClose }: { apiKey: ApiKey; onClose(): void }): ReactNode {
  const t = useTranslations("keys");
  const refresh = useRefresh("keys");
  const revoke = useMutation(
    useTRPC().keys.revoke.mutationOptions({
      onSuccess: () => refresh().then(onClose),
    }),
  );
  return (
    <ConfirmDialog
      title={t("revokeTitle", { name: apiKey.name })}
      confirmLabel={t("revoke")}
      onConfirm={() => revoke.mutate({ id: apiKey.id })}
      onClose={onClose}
      mutation={revoke}
    >
      {t("revokeWarning")}
    </ConfirmDialog>
  );
}
