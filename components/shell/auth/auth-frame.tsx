"use client";

import { Card, Group, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useMounted } from "@mantine/hooks";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { PASSWORD_LENGTH } from "@/server/shared/setup";
import { Form } from "../../ui/form";
import { DocumentTitle } from "../../ui/page";
import { Brand } from "../brand";
import { Preferences } from "../preferences";

interface AuthFrameProps {
  title: string;
  description?: string;
  children: ReactNode;
}

export function AuthFrame({ title, description, children }: AuthFrameProps): ReactNode {
  return (
    <Stack component="main" maw={432} mx="auto" px="md" pt="14vh" pb="xl">
      <DocumentTitle title={title} />
      <Group justify="space-between">
        <Brand />
        <Group gap={4}>
          <Preferences />
        </Group>
      </Group>
      <Card p="xl">
        <Title order={1}>{title}</Title>
        {description && (
          <Text c="dimmed" size="sm" mt={4}>
            {description}
          </Text>
        )}
        <Stack mt="lg">{children}</Stack>
      </Card>
    </Stack>
  );
}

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
