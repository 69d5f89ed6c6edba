import { NativeSelect, TextInput } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { LONGEST_ID } from "@/server/shared/users";
import { FormDialog } from "../../ui/form-dialog";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import { useNotice } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";

const ID_INPUT = { autoComplete: "off", spellCheck: false, maxLength: LONGEST_ID } as const;

function NoteField(props: { value: string; onChange(note: string): void }): ReactNode {
  const t = useTranslations("identity");
  return (
    <TextInput
      label={t("note")}
      placeholder={t("optional")}
      maxLength={500}
      value={props.value}
      onChange={(event) => props.onChange(event.target.value)}
    />
  );
}

export function BlockDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("identity.blocked");
  const client = useTRPCClient();
  const refresh = useRefresh("identity");
  const types = useIdentifierTypes().data?.types ?? [];
  const [draft, change] = useSetState({ type: "email", value: "", note: "" });
  return (
    <FormDialog
      title={t("add")}
      submitLabel={t("submit")}
      disabled={draft.value.trim() === ""}
      onSubmit={() => client.identity.block.mutate(draft).then(refresh).then(onClose)}
      onClose={onClose}
    >
      <NativeSelect
        label={t("type")}
        data={types.map(({ key, name }) => ({ value: key, label: name }))}
        value={draft.type}
        onChange={(event) => change({ type: event.target.value })}
      />
      <TextInput
        {...ID_INPUT}
        data-autofocus
        label={t("value")}
        description={t("valueHint")}
        value={draft.value}
        onChange={(event) => change({ value: event.target.value })}
      />
      <NoteField value={draft.note} onChange={(note) => change({ note })} />
    </FormDialog>
  );
}

/** Marks two users as different people. On a user's page, `id` is the first of them. */
export function DifferentDialog({ id, onClose }: { id?: string; onClose(): void }): ReactNode {
  const t = useTranslations("identity.different");
  const client = useTRPCClient();
  const refresh = useRefresh("identity");
  const { showSuccess } = useNotice();
  const [{ first, second, note }, change] = useSetState({ first: "", second: "", note: "" });
  const ids = [id ?? first.trim(), second.trim()];

  async function mark(): Promise<void> {
    await client.identity.markDifferent.mutate({ ids, note });
    await refresh();
    showSuccess(t("marked"));
    onClose();
  }

  return (
    <FormDialog
      title={t("add")}
      submitLabel={t("submit")}
      disabled={ids.includes("")}
      onSubmit={mark}
      onClose={onClose}
    >
      <Hint size="sm">{t("description")}</Hint>
      <TextInput
        {...ID_INPUT}
        data-autofocus={id === undefined || undefined}
        label={t("first")}
        readOnly={id !== undefined}
        value={id ?? first}
        onChange={(event) => change({ first: event.target.value })}
      />
      <TextInput
        {...ID_INPUT}
        data-autofocus
        label={t("second")}
        value={second}
        onChange={(event) => change({ second: event.target.value })}
      />
      <NoteField value={note} onChange={(text) => change({ note: text })} />
    </FormDialog>
  );
}
