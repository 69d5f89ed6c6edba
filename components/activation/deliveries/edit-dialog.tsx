import { Divider, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Delivery } from "@/server/shared/deliveries";
import type { Shaping } from "@/server/shared/packages";
import { toTiming, toTimingDraft } from "../../fields/timing/timing-draft";
import { TimingFields } from "../../fields/timing/timing-fields";
import { FormDialog } from "../../ui/form-dialog";
import { isValidShaping, ShapingFields } from "../packages/shaping-fields";
import { useRefreshPackages } from "../use-refresh";
import { findArmsProblem, toArmDraft, toArmRequest } from "./arms-draft";
import { ArmsFields } from "./arms-fields";
import { BoundsFields, toBounds, toBoundsDraft } from "./bounds-fields";

export function EditDialog({
  delivery,
  onClose,
}: {
  delivery: Delivery;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("deliveries");
  const refresh = useRefreshPackages();
  const { id, limit, excludeDays } = delivery;
  const [name, setName] = useState(delivery.name);
  const [shaping, setShaping] = useState<Shaping>({ limit, excludeDays });
  const [arms, setArms] = useState(() => delivery.arms.map(toArmDraft));
  const [timing, setTiming] = useState(() => toTimingDraft(delivery.schedule));
  const [boundsDraft, setBounds] = useState(() => toBoundsDraft(delivery.bounds));
  // The page keeps polling, so the version to save over is fixed when the dialog opens, like its
  // fields.
  const [expectedUpdatedAt] = useState(delivery.updatedAt);
  const schedule = toTiming(timing);
  const bounds = toBounds(boundsDraft);
  const client = useTRPCClient();

  function submit(): Promise<void> {
    const shares = arms.map(toArmRequest).map(({ holdout: _fixed, ...arm }) => arm);
    const edit = { id, name, ...shaping, arms: shares, schedule, bounds, expectedUpdatedAt };
    return client.deliveries.update.mutate(edit).finally(refresh).then(onClose);
  }

  return (
    <FormDialog
      size={640}
      title={t("editTitle")}
      submitLabel={t("save")}
      disabled={
        !name.trim() || !schedule || !bounds || !isValidShaping(shaping) || !!findArmsProblem(arms)
      }
      onSubmit={submit}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label={t("name")}
        maxLength={120}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <ShapingFields withSeed={false} value={shaping} onChange={setShaping} />
      {arms.length > 0 && (
        <>
          <Divider color="var(--line)" />
          <ArmsFields fixed arms={arms} onChange={setArms} />
        </>
      )}
      <Divider color="var(--line)" />
      <TimingFields value={timing} onChange={setTiming} />
      <Divider color="var(--line)" />
      <BoundsFields value={boundsDraft} onChange={setBounds} />
    </FormDialog>
  );
}
