import { Button, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useMounted } from "@mantine/hooks";
import type { UseMutationResult } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ErrorState } from "@/components/ui/states";
import { PASSWORD_LENGTH } from "@/server/shared/setup";
import { Form } from "../../ui/form";

const REQUIRED = { required: true, withAsterisk: false };

interface AuthFormProps {
  submitLabel: string;
  /** The call that takes the fields. It leaves the page if it succeeds. */
  mutation: UseMutationResult<void, Error, Record<string, string>>;
  children: ReactNode;
}

/** Disabled until its script runs, so that the browser never submits a password by itself. */
export function AuthForm({ submitLabel, mutation, children }: AuthFormProps): ReactNode {
  const ready = useMounted();
  return (
    <Form
      onSubmit={(form) =>
        mutation.mutate(Object.fromEntries(new FormData(form)) as Record<string, string>)
      }
    >
      <Stack renderRoot={(props) => <fieldset {...props} disabled={!ready} />} bd={0} m={0} p={0}>
        {children}
        {mutation.error && <ErrorState error={mutation.error} />}
        <Button type="submit" mt="xs" loading={mutation.isPending || mutation.isSuccess}>
          {submitLabel}
        </Button>
      </Stack>
    </Form>
  );
}

export function NameField(): ReactNode {
  const label = useTranslations("auth")("setup.name");
  return <TextInput name="name" label={label} autoComplete="name" maxLength={100} {...REQUIRED} />;
}

export function EmailField(): ReactNode {
  const label = useTranslations("auth")("email");
  return (
    <TextInput name="email" type="email" label={label} autoComplete="username" {...REQUIRED} />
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
      {...REQUIRED}
      visibilityToggleButtonProps={{ "aria-label": t("accounts.showPassword") }}
      {...(isNew && {
        description: t("accounts.passwordHint", { min }),
        minLength: min,
        maxLength: max,
      })}
    />
  );
}
