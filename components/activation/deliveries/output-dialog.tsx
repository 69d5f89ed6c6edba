import { Checkbox, Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ArmRequest } from "@/server/shared/deliveries";
import type { FormatRequest } from "@/server/shared/packages";
import { FormDialog } from "../../ui/form-dialog";
import { FormatFields, useFormatForm } from "../packages/format-fields";

interface OutputDialogProps<Arm> {
  arms: readonly Arm[];
  /** `chosen` is unset when it takes all the arms that are not holdouts. */
  onAdd(format: FormatRequest, chosen: Arm[] | undefined): unknown;
  onClose(): void;
}

export function OutputDialog<Arm extends Pick<ArmRequest, "name" | "holdout">>({
  arms,
  onAdd,
  onClose,
}: OutputDialogProps<Arm>): ReactNode {
  const t = useTranslations("deliveries.outputs");
  const form = useFormatForm();
  const request = form.plan?.request;
  const open = arms.flatMap(({ holdout }, position) => (holdout ? [] : String(position)));
  const [positions, setPositions] = useState(open);
  const chosen = arms.filter((_, position) => positions.includes(String(position)));
  return (
    <FormDialog
      size={640}
      title={t("add")}
      submitLabel={t("submit")}
      disabled={!request || (arms.length > 0 && chosen.length === 0)}
      onSubmit={() => request && onAdd(request, chosen.length < open.length ? chosen : undefined)}
      onClose={onClose}
    >
      <FormatFields form={form} />
      {arms.length > 0 && (
        <Checkbox.Group
          label={t("arms")}
          description={t("armsHint")}
          value={positions}
          onChange={setPositions}
        >
          <Group mt={8}>
            {[...arms.entries()].map(([position, { name, holdout }]) => (
              <Checkbox key={position} value={String(position)} label={name} disabled={holdout} />
            ))}
          </Group>
        </Checkbox.Group>
      )}
    </FormDialog>
  );
}
