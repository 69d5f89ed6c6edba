import { Button, Checkbox, Group, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { knownScopes, ROLE_SCOPES, roleSchema, SCOPES } from "@/server/shared/scopes";
import { CodeBlock } from "../../../ui/copy";
import { Dialog } from "../../../ui/dialog";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useRefresh } from "../../../ui/use-refresh";

export function NewKeyDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("keys");
  const tAccounts = useTranslations("accounts");
  const [name, setName] = useState("");
  const [scopes, setScopes] = useState([...ROLE_SCOPES.viewer]);
  const create = useMutation(
    useTRPC().keys.create.mutationOptions({ gcTime: 0, onSuccess: useRefresh("keys") }),
  );
  if (create.data) {
    return (
      <Dialog size="lg" title={t("new")} onClose={onClose} closeOnClickOutside={false}>
        <Stack>
          <Text size="sm">{t("shownOnce")}</Text>
          <CodeBlock code={create.data.key} label={t("copy")} />
          <Button ml="auto" onClick={onClose}>
            {t("done")}
          </Button>
        </Stack>
      </Dialog>
    );
  }
  return (
    <FormDialog
      size={620}
      title={t("new")}
      submitLabel={t("create")}
      disabled={!name.trim() || scopes.length === 0}
      onSubmit={() => create.mutateAsync({ name, scopes })}
      onClose={onClose}
    >
      <TextInput
        label={t("name")}
        placeholder={t("nameExample")}
        maxLength={100}
        data-autofocus
        value={name}
        onChange={({ currentTarget }) => setName(currentTarget.value)}
      />
      <Checkbox.Group
        label={t("scopes")}
        value={scopes}
        onChange={(chosen) => setScopes(knownScopes(chosen))}
      >
        <Group gap={6} mt={4} mb="md">
          <Hint>{t("likeRole")}</Hint>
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
              label={t(`scopeNames.${scope}`)}
              description={scope}
              styles={{ description: { marginTop: 0 } }}
            />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
    </FormDialog>
  );
}
