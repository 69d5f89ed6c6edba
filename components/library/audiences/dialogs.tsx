import { Select, TagsInput, Textarea, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import { type AudienceSummary, LABELS_PER_AUDIENCE } from "@/server/shared/audiences";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { FormDialog } from "../../ui/form-dialog";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { forgetDrafts, useDraftPrefix } from "./drafts";

export interface AudienceDialogProps {
  audience: AudienceSummary;
  onClose(): void;
}

export function DeleteDialog({
  audience,
  onClose,
  onDeleted,
}: AudienceDialogProps & { onDeleted?(): void }): ReactNode {
  const t = useTranslations("audiences");
  const draftPrefix = useDraftPrefix(audience.id);
  const refresh = useRefreshAudiences();
  const client = useTRPCClient();

  async function remove(): Promise<void> {
    await client.audiences.delete.mutate({ audience: audience.id });
    forgetDrafts(draftPrefix);
    (onDeleted ?? refresh)();
  }

  return (
    <ConfirmDialog
      title={t("deleteTitle", { name: audience.name })}
      confirmLabel={t("delete")}
      onConfirm={remove}
      onClose={onClose}
    >
      {t("deleteWarning")}
    </ConfirmDialog>
  );
}

export function DuplicateDialog({ audience, onClose }: AudienceDialogProps): ReactNode {
  const t = useTranslations("audiences");
  const refresh = useRefreshAudiences();
  const { showSuccess } = useNotice();
  const [name, setName] = useState(t("copyName", { name: audience.name }));
  const client = useTRPCClient();

  async function duplicate(): Promise<void> {
    const saved = await client.audiences.duplicate.mutate({ audience: audience.id, name });
    showSuccess(t("savedNotice", { name: saved.name, count: saved.count }));
    refresh();
    onClose();
  }

  return (
    <FormDialog
      title={t("duplicate")}
      submitLabel={t("duplicate")}
      disabled={!name.trim()}
      onSubmit={duplicate}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label={t("name")}
        maxLength={200}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
    </FormDialog>
  );
}

export function EditDialog({ audience: latest, onClose }: AudienceDialogProps): ReactNode {
  const t = useTranslations("audiences");
  const trpc = useTRPC();
  const refresh = useRefreshAudiences();
  // Only fields changed since the dialog opened are sent, so that other people's changes are kept.
  const [opened] = useState(latest);
  const [name, setName] = useState(opened.name);
  const [description, setDescription] = useState(opened.description);
  const [ownerId, setOwnerId] = useState(opened.owner?.id ?? null);
  const [labels, setLabels] = useState(opened.labels);
  const accounts = useQuery(trpc.audiences.owners.queryOptions()).data ?? [];
  const others = useQuery(trpc.audiences.summaries.queryOptions()).data ?? [];
  const owners = new Map(
    [...accounts, ...(opened.owner ? [opened.owner] : [])].map(({ id, name }) => [id, name]),
  );
  const client = useTRPCClient();
  const isLocked = latest.lock !== null;

  function submit(): Promise<void> {
    const isReworded = name !== opened.name || description !== opened.description;
    const edit = {
      audience: opened.id,
      ...(isReworded && { name, description, expectedVersion: opened.version }),
      ...(ownerId !== (opened.owner?.id ?? null) && { ownerId }),
      addLabels: labels.filter((label) => !opened.labels.includes(label)),
      removeLabels: opened.labels.filter((label) => !labels.includes(label)),
    };
    return client.audiences.edit.mutate(edit).finally(refresh).then(onClose);
  }

  return (
    <FormDialog
      title={t("edit")}
      submitLabel={t("save")}
      disabled={!name.trim()}
      onSubmit={submit}
      onClose={onClose}
    >
      {isLocked && <Hint>{t("lock.onlyLabels")}</Hint>}
      <TextInput
        disabled={isLocked}
        data-autofocus
        label={t("name")}
        maxLength={200}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <TagsInput
        label={t("labels")}
        description={t("labelsHint")}
        maxLength={40}
        maxTags={LABELS_PER_AUDIENCE}
        splitChars={[",", "，"]}
        limit={5}
        data={[...new Set(others.flatMap((other) => other.labels))]}
        value={labels}
        onChange={setLabels}
      />
      <Select
        label={t("owner")}
        placeholder={t("noOwner")}
        searchable
        disabled={isLocked}
        data={[...owners].map(([value, label]) => ({ value, label }))}
        value={ownerId}
        onChange={setOwnerId}
      />
      <Textarea
        label={t("about")}
        maxLength={2000}
        rows={3}
        disabled={isLocked}
        value={description}
        onChange={(event) => setDescription(event.target.value)}
      />
    </FormDialog>
  );
}
