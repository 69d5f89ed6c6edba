import { PasswordInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { PASSWORD_LENGTH } from "@/server/shared/setup";
import { FormDialog } from "../../ui/form-dialog";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";

export function PasswordDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("accounts");
  const { showSuccess } = useNotice();
  const [current, setCurrent] = useState("");
  const [password, setPassword] = useState("");
  const change = useMutation(
    useTRPC().accounts.changePassword.mutationOptions({
      gcTime: 0,
      onSuccess() {
        showSuccess(t("password.changed"));
        onClose();
      },
    }),
  );
  const shared = {
    required: true,
    withAsterisk: false,
    visibilityToggleButtonProps: { "aria-label": t("showPassword") },
  };
  return (
    <FormDialog
      title={t("password.title")}
      submitLabel={t("password.title")}
      mutation={change}
      onSubmit={() => change.mutate({ current, password })}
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
