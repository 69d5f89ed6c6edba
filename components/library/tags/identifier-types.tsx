import { Code, Select, SimpleGrid, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import {
  IDENTIFIER_FORMS,
  type NewIdentifierType,
  newIdentifierTypeSchema,
} from "@/server/shared/tag-edits";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { FormDialog } from "../../ui/form-dialog";
import { Rows } from "../../ui/rows";
import { QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useIdentifierTypes } from "../../ui/use-identifier-types";

const BLANK: NewIdentifierType = { key: "", name: "", form: "keep" };

export function IdentifierTypesDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("tags.identifiers");
  const tTagFields = useTranslations("tagFields");
  const trpc = useTRPC();
  const [draft, setDraft] = useState(BLANK);
  const query = useIdentifierTypes();
  const add = useMutation(
    trpc.tags.addIdentifierType.mutationOptions(useTagChange(() => setDraft(BLANK))),
  );
  const isKeyValid = newIdentifierTypeSchema.shape.key.safeParse(draft.key).success;
  return (
    <FormDialog
      title={t("title")}
      submitLabel={t("add")}
      disabled={!isKeyValid || !draft.name.trim()}
      onSubmit={() => add.mutateAsync(draft)}
      onClose={onClose}
    >
      <QueryState query={query}>
        {({ types }) => (
          <Rows
            rows={types}
            keyOf={({ key }) => key}
            columns={[
              { heading: t("name"), cell: ({ name }) => name },
              { heading: tTagFields("key"), cell: ({ key }) => <Code>{key}</Code> },
              { heading: t("form"), cell: ({ form }) => t(`forms.${form}`) },
            ]}
          />
        )}
      </QueryState>
      <SimpleGrid cols={2}>
        <TextInput
          label={t("name")}
          maxLength={100}
          value={draft.name}
          onChange={({ currentTarget }) => setDraft({ ...draft, name: currentTarget.value })}
        />
        <TextInput
          label={tTagFields("key")}
          maxLength={40}
          error={draft.key !== "" && !isKeyValid && t("keyHint")}
          value={draft.key}
          onChange={({ currentTarget }) => setDraft({ ...draft, key: currentTarget.value })}
        />
      </SimpleGrid>
      <Select<NewIdentifierType["form"]>
        label={t("form")}
        description={t("formHint")}
        allowDeselect={false}
        data={IDENTIFIER_FORMS.map((value) => ({ value, label: t(`forms.${value}`) }))}
        value={draft.form}
        onChange={(form) => setDraft({ ...draft, form: form ?? "keep" })}
      />
    </FormDialog>
  );
}
