import { Anchor, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { withValues } from "../values/values";
import { ChosenValues, type ValuePickerProps } from "./chosen-values";
import { PasteDialog } from "./paste-dialog";
import { GuardedNote } from "./personal";

/** The picker for a personal tag. The visitor may not list its values, but can paste ones they already know. */
export function GuardedValuePicker(props: ValuePickerProps): ReactNode {
  const t = useTranslations("tagFields.values");
  const { tag, chosen, onChange } = props;
  const [pasting, setPasting] = useState(false);
  function add(values: string[]): void {
    onChange(withValues(chosen, values));
    setPasting(false);
  }
  return (
    <Stack gap={8} align="flex-start">
      <GuardedNote />
      <Anchor component="button" size="xs" data-autofocus onClick={() => setPasting(true)}>
        {t("paste")}
      </Anchor>
      <ChosenValues {...props} />
      {pasting && <PasteDialog tag={tag} onAdd={add} onClose={() => setPasting(false)} />}
    </Stack>
  );
}
