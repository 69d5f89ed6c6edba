import { Button, Checkbox, Group, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { KeyDraft } from "@/server/shared/keys";
import { knownScopes, ROLE_SCOPES, roleSchema, SCOPES } from "@/server/shared/scopes";
import { CodeBlock } from "../../../ui/copy";
import { Dialog } from "../../../ui/dialog";
import { Form } from "../../../ui/form";
import { ErrorState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useRefresh } from "../../../ui/use-refresh";

interface KeyFormProps {
  pending: boolean;
  error: unknown;
  onSubmit(draft: KeyDraft): void;
}

function KeyForm({ pending, error, onSubmit }: KeyFormProps): ReactNode {
  const tKeys = useTranslations("keys");
  const tAccounts = useTranslations("accounts");
  const [name, setName] = useState("");
  const [scopes, setScopes] = useState([...ROLE_SCOPES.viewer]);
  return (
    <Form onSubmit={() => onSubmit({ name, scopes })}>
      <Stack>
        <TextInput
          label={tKeys("name")}
          placeholder={tKeys("nameExample")}
          maxLength={100}
          data-autofocus
          value={name}
          onChange={({ currentTarget }) => setName(currentTarget.value)}
        />
        <Checkbox.Group
          label={tKeys("scopes")}
          value={scopes}
          onChange={(chosen) => setScopes(knownScopes(chosen))}
        >
          <Group gap={6} mt={4} mb="md">
            <Hint>{tKeys("likeRole")}</Hint>
            {roleSchema.options.map((role) => (
              <Button
                key={role}
                variant="default"
                size="compact-xs"
                onClick={() => setScopes([...ROLE_SCOPES[role]])}
              >
                {tAccounts(`roles.${role}`)}
              </Button>
            ))}
          </Group>
          <SimpleGrid cols={2} verticalSpacing={8}>
            {SCOPES.map((scope) => (
              <Checkbox
                key={scope}
                value={scope}
                label={tKeys(`scopeNames.${scope}`)}
                description={scope}
                styles={{ description: { marginTop: 0 } }}
              />
            ))}
          </SimpleGrid>
        </Checkbox.Group>
        {error ? <ErrorState error={error} /> : null}
        <Group justify="flex-end">
          <Button type="submit" disabled={!name.trim() || scopes.length === 0} loading={pending}>
            {tKeys("create")}
          </Button>
        </Group>
      </Stack>
    </Form>
  );
}

export function NewKeyDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("keys");
  const create = useMutation(
    useTRPC().keys.create.mutationOptions({
      gcTime: 0,
      onSuccess: useRefresh("keys"),
    }),
  );

  return (
    <Dialog size="lg" title={t("new")} onClose={onClose} closeOnClickOutside={false}>
      {create.data ? (
        <Stack>
          <Text size="sm">{t("shownOnce")}</Text>
          <CodeBlock code={create.data.key} label={t("copy")} />
          <Group justify="flex-end">
            <Button onClick={onClose}>{t("done")}</Button>
          </Group>
        </Stack>
      ) : (
        <KeyForm pending={create.isPending} error={create.error} onSubmit={create.mutate} />
      )}
    </Dialog>
  );
}
