import { PasswordInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import { PASSWORD_LENGTH } from "@/server/shared/setup";
import { FormDialog } from "../../ui/form-dialog";
import { Hint } from "../../ui/text";
import { useNotice } from "../../ui/use-notice";

export function PasswordDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("accounts");
  const { showSuccess } = useNotice();
  const [current, setCurrent] = useState("");
  const [password, setPassword] = useState("");
  const client = useTRPCClient();

  async function change(): Promise<void> {
    await client.accounts.changePassword.mutate({ current, password });
    showSuccess(t("password.changed"));
    onClose();
  }

  const shared = {
    required: true,
    withAsterisk: false,
    visibilityToggleButtonProps: { "aria-label": t("showPassword") },
  };
  return (
    <FormDialog
      title={t("password.title")}
      submitLabel={t("password.title")}
      onSubmit={change}
      onClose={onClose}
    >
      <PasswordInput
        {...shared}
        data-autofocus
        label={t("password.current")}
        autoComplete="current-password"
        value={current}
        onChange={(event) => setCurrent(event.target.value)}
      />
      <PasswordInput
        {...shared}
        label={t("password.new")}
        description={t("passwordHint", { min: PASSWORD_LENGTH.min })}
        autoComplete="new-password"
        minLength={PASSWORD_LENGTH.min}
        maxLength={PASSWORD_LENGTH.max}
        value={password}
        onChange={(event) => setPassword(event.target.value)}
      />
      <Hint>{t("password.hint")}</Hint>
    </FormDialog>
  );
}
