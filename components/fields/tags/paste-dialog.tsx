import { Textarea } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Tag } from "@/server/shared/tags";
import { FormDialog } from "../../ui/form-dialog";
import { splitValuesOf } from "../values/values";

interface PasteDialogProps {
  tag: Tag;
  onAdd(values: string[]): unknown;
  onClose(): void;
}

export function PasteDialog({ tag, onAdd, onClose }: PasteDialogProps): ReactNode {
  const t = useTranslations("tagFields.values");
  const common = useTranslations("ui");
  const [text, setText] = useState("");
  const values = splitValuesOf(tag, text);
  return (
    <FormDialog
      title={t("paste")}
      submitLabel={t("add", { count: values?.length ?? 0 })}
      disabled={!values?.length}
      onSubmit={() => onAdd(values ?? [])}
      onClose={onClose}
    >
      <Textarea
        data-autofocus
        rows={10}
        label={t("pasteLabel")}
        error={values === null && common("ambiguousCommas")}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </FormDialog>
  );
}
