import { Select } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { BulkEdit } from "@/server/shared/tag-edits";
import { CategoryField } from "../../fields/tags/category-field";
import { PersonalField } from "../../fields/tags/personal";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPC } from "../../ui/trpc";
import { IfCan } from "../../ui/visitor";
import { OwnerField, StateField } from "./fields";

interface BulkDialogProps {
  keys: string[];
  onDone(): void;
  onClose(): void;
}

export function BulkDialog({ keys, onDone, onClose }: BulkDialogProps): ReactNode {
  const t = useTranslations("tags");
  const tUi = useTranslations("ui");
  const tTagFields = useTranslations("tagFields");
  const [edit, setEdit] = useState<Omit<BulkEdit, "keys">>({});
  const update = useMutation(useTRPC().tags.updateMany.mutationOptions(useTagChange(onDone)));
  const placeholder = t("bulk.unchanged");
  return (
    <FormDialog
      title={t("bulk.title", { count: keys.length })}
      submitLabel={tUi("save")}
      disabled={Object.values(edit).every((field) => field === undefined)}
      onSubmit={() => update.mutateAsync({ ...edit, keys })}
      onClose={onClose}
    >
      <CategoryField
        placeholder={placeholder}
        value={edit.category}
        onChange={(category) => setEdit({ ...edit, category: category || undefined })}
      />
      <OwnerField
        placeholder={placeholder}
        value={edit.ownerId}
        onChange={(ownerId) => setEdit({ ...edit, ownerId })}
      />
      <StateField
        placeholder={placeholder}
        value={edit.state}
        onChange={(state) => setEdit({ ...edit, state })}
      />
      <PersonalField
        label={tTagFields("personal.label")}
        placeholder={placeholder}
        value={edit.personal}
        onChange={(personal) => setEdit({ ...edit, personal })}
      />
      <IfCan scope="tags:restricted">
        <Select
          label={t("bulk.access")}
          placeholder={placeholder}
          data={[
            { value: "open", label: t("bulk.open") },
            { value: "restricted", label: t("restricted") },
          ]}
          onChange={(access) =>
            setEdit({ ...edit, restricted: access ? access === "restricted" : undefined })
          }
        />
      </IfCan>
    </FormDialog>
  );
}
