import { Button, Group, SimpleGrid, Stack, Switch, Textarea, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { TagEdit } from "@/server/shared/tag-edits";
import { isWorkedOut, type ListedTag, whenMergedSchema } from "@/server/shared/tags";
import { CategoryField } from "../../fields/tags/category-field";
import { PersonalField } from "../../fields/tags/personal";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { ChoiceField } from "../../ui/choice-field";
import { Form } from "../../ui/form";
import { ErrorState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { splitNumbers } from "../../ui/typed-numbers";
import { IfCan } from "../../ui/visitor";
import { OwnerField, StateField } from "./fields";

export function TagForm({ tag, onDone }: { tag: ListedTag; onDone(): void }): ReactNode {
  const t = useTranslations("tags.edit");
  const tTagFields = useTranslations("tagFields");
  const tUi = useTranslations("ui");
  const personal = useTranslations("tagFields.personal");
  // Only what was touched is sent, so that it cannot undo someone else's change to the rest.
  const [edit, setEdit] = useState<TagEdit>({ key: tag.key });
  const [bins, setBins] = useState<string>();
  const update = useMutation(useTRPC().tags.update.mutationOptions(useTagChange(onDone)));
  const edges = bins === undefined ? undefined : splitNumbers(bins);
  const shown = { ...tag, ownerId: tag.owner?.id ?? null, ...edit };
  const change = (fields: Partial<TagEdit>): void => setEdit({ ...edit, ...fields });

  return (
    <Form
      busy={edges === null}
      onSubmit={() => update.mutate({ ...edit, bins: edges ?? undefined })}
    >
      <Stack gap="sm">
        <TextInput
          label={tTagFields("name")}
          description={t("nameHint", { key: tag.key })}
          maxLength={200}
          autoFocus
          value={shown.name}
          onChange={({ currentTarget }) => change({ name: currentTarget.value })}
        />
        <CategoryField value={shown.category} onChange={(category) => change({ category })} />
        <Textarea
          label={t("description")}
          maxLength={2000}
          rows={3}
          value={shown.description}
          onChange={({ currentTarget }) => change({ description: currentTarget.value })}
        />
        <SimpleGrid cols={2}>
          <OwnerField
            current={tag.owner}
            value={shown.ownerId}
            onChange={(ownerId) => change({ ownerId })}
          />
          <StateField value={shown.state} onChange={(state) => change({ state })} />
        </SimpleGrid>
        {(tag.kind === "number" || tag.kind === "date") && (
          <TextInput
            label={t("bins")}
            description={t("binsHint")}
            error={edges === null && tUi("ambiguousCommas")}
            placeholder={tag.kind === "date" ? "2024-01-01, 2025-01-01" : "18, 25, 35, 50"}
            value={bins ?? tag.bins.join(", ")}
            onChange={({ currentTarget }) => setBins(currentTarget.value)}
          />
        )}
        {!tag.multiple && !tag.derived && !isWorkedOut(tag.source) && (
          <ChoiceField
            label={t("whenMerged.label")}
            options={whenMergedSchema.options}
            nameOf={(option) => t(`whenMerged.${option}`)}
            value={shown.whenMerged ?? tag.whenMerged}
            onChange={(whenMerged) => change({ whenMerged })}
          />
        )}
        <PersonalField
          label={personal("label")}
          description={personal("hint")}
          value={edit.personal === undefined ? tag.personalMark : edit.personal}
          personal={tag.personalMark === null ? tag.personal : undefined}
          onChange={(mark) => change({ personal: mark })}
        />
        <IfCan scope="tags:restricted">
          <Switch
            label={t("restrict")}
            description={t("restrictHint")}
            checked={shown.restricted}
            onChange={({ currentTarget }) => change({ restricted: currentTarget.checked })}
          />
        </IfCan>
        {update.error && <ErrorState error={update.error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onDone}>
            {tUi("cancel")}
          </Button>
          <Button
            type="submit"
            disabled={!shown.name.trim() || edges === null}
            loading={update.isPending}
          >
            {tUi("save")}
          </Button>
        </Group>
      </Stack>
    </Form>
  );
}
