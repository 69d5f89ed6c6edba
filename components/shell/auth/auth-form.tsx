import { PasswordInput, Stack } from "@mantine/core";
import { useMounted } from "@mantine/hooks";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { PASSWORD_LENGTH } from "@/server/shared/setup";
import { Form } from "../../ui/form";

interface AuthFormProps {
  onSubmit(fields: Record<string, string>): void;
  children: ReactNode;
}

/** Disabled until its script runs, so that the browser never submits a password by itself. */
export function AuthForm({ onSubmit, children }: AuthFormProps): ReactNode {
  const ready = useMounted();
  return (
    <Form
      onSubmit={(form) =>
        onSubmit(Object.fromEntries(new FormData(form)) as Record<string, string>)
      }
    >
      <Stack renderRoot={(props) => <fieldset {...props} disabled={!ready} />} bd={0} m={0} p={0}>
        {children}
      </Stack>
    </Form>
  );
}

/** The password of an `AuthForm`. A new one is held to the limits on its length. */
export function PasswordField({ isNew }: { isNew?: boolean }): ReactNode {
  const t = useTranslations();
  const { min, max } = PASSWORD_LENGTH;
  return (
    <PasswordInput
      name="password"
      label={t("auth.password")}
      autoComplete={isNew ? "new-password" : "current-password"}
      required
      withAsterisk={false}
      visibilityToggleButtonProps={{ "aria-label": t("accounts.showPassword") }}
      {...(isNew && {
        description: t("accounts.passwordHint", { min }),
        minLength: min,
        maxLength: max,
      })}
    />
  );
}
