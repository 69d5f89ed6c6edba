import { Button, Modal, Radio, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Account, IssuedLink } from "@/server/shared/accounts";
import { type Role, roleSchema } from "@/server/shared/scopes";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { CodeBlock } from "../../ui/copy";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useRefresh } from "../../ui/use-refresh";
import { useVisitor } from "../../ui/visitor";

interface AccountDialogProps {
  account: Account;
  onClose(): void;
}

function RolePicker({ value, onChange }: { value: Role; onChange(role: Role): void }): ReactNode {
  const t = useTranslations("accounts");
  return (
    <Radio.Group label={t("role")} value={value} onChange={(role) => onChange(role as Role)}>
      <Stack gap="xs" mt={6}>
        {roleSchema.options.map((role) => (
          <Radio
            key={role}
            value={role}
            label={t(`roles.${role}`)}
            description={t(`roleHints.${role}`)}
            styles={{ description: { marginTop: 0 } }}
          />
        ))}
      </Stack>
    </Radio.Group>
  );
}

function LinkDialog({
  link,
  email,
  onClose,
}: {
  link: IssuedLink;
  email: string;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("accounts.link");
  const format = useFormat();
  return (
    <Modal
      opened
      size="lg"
      title={t("title")}
      onClose={onClose}
      closeOnClickOutside={false}
      withCloseButton={false}
    >
      <Stack>
        <Text size="sm">{t("send", { email, expiry: format.dateTime(link.expiresAt) })}</Text>
        <CodeBlock code={link.url} label={t("copy")} />
        <Button ml="auto" onClick={onClose}>
          {t("done")}
        </Button>
      </Stack>
    </Modal>
  );
}

export function InviteDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("accounts");
  const [email, setEmail] = useState("");
  const [role, setRole] = useState<Role>("viewer");
  const invite = useMutation(
    useTRPC().accounts.invite.mutationOptions({ gcTime: 0, onSuccess: useRefresh("accounts") }),
  );
  if (invite.data) {
    return <LinkDialog link={invite.data} email={email} onClose={onClose} />;
  }
  return (
    <FormDialog
      title={t("invite")}
      submitLabel={t("link.create")}
      onSubmit={() => invite.mutateAsync({ email, role })}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        type="email"
        required
        withAsterisk={false}
        label={t("email")}
        value={email}
        onChange={(event) => setEmail(event.target.value)}
      />
      <RolePicker value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function ResetDialog({ account, onClose }: AccountDialogProps): ReactNode {
  const t = useTranslations("accounts");
  const reset = useMutation(useTRPC().accounts.reset.mutationOptions({ gcTime: 0 }));
  if (reset.data) {
    return <LinkDialog link={reset.data} email={account.email} onClose={onClose} />;
  }
  return (
    <FormDialog
      title={t("reset")}
      submitLabel={t("link.create")}
      onSubmit={() => reset.mutateAsync({ id: account.id })}
      onClose={onClose}
    >
      <Text size="sm">{t("resetHint", { name: account.name })}</Text>
    </FormDialog>
  );
}

export function EditDialog({ account, onClose }: AccountDialogProps): ReactNode {
  const t = useTranslations("accounts");
  const refresh = useRefresh("accounts");
  const isOwn = useVisitor().id === account.id;
  const [name, setName] = useState(account.name);
  const [role, setRole] = useState(account.role);
  const client = useTRPCClient();

  async function save(): Promise<void> {
    await client.accounts.update.mutate({ id: account.id, name, role });
    // The visitor's scopes are read when a page loads, so a change to their own role loads the
    // home page anew.
    if (isOwn && role !== account.role) window.location.assign("/");
    else await refresh().then(onClose);
  }

  return (
    <FormDialog
      title={account.email}
      submitLabel={t("save")}
      disabled={!name.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <TextInput
        label={t("name")}
        maxLength={100}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <RolePicker value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function DeactivateDialog({ account, onClose }: AccountDialogProps): ReactNode {
  const t = useTranslations("accounts");
  const refresh = useRefresh("accounts");
  const client = useTRPCClient();
  return (
    <ConfirmDialog
      title={t("deactivateTitle", { name: account.name })}
      confirmLabel={t("deactivate")}
      onConfirm={() =>
        client.accounts.update.mutate({ id: account.id, active: false }).then(refresh)
      }
      onClose={onClose}
    >
      {t("deactivateWarning")}
    </ConfirmDialog>
  );
}
