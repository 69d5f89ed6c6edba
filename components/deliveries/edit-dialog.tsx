import { Divider, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Delivery } from "@/server/shared/deliveries";
import type { Shaping } from "@/server/shared/packages";
import { isValidShaping, ShapingFields } from "../packages/shaping-fields";
import { useRefreshPackages } from "../packages/use-refresh";
import { toTiming, toTimingDraft } from "../schedules/timing-draft";
import { TimingFields } from "../schedules/timing-fields";
import { FormDialog } from "../ui/form-dialog";
import { useTRPC } from "../ui/trpc";
import { findArmsProblem, toArmDraft, toArmRequest } from "./arms-draft";
import { ArmsFields } from "./arms-fields";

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
  const schedule = toTiming(timing);
  const update = useMutation(
    useTRPC().deliveries.update.mutationOptions({ onSuccess: () => refresh().then(onClose) }),
  );

  function submit(): void {
    const shares = arms.map(toArmRequest).map(({ holdout: _fixed, ...arm }) => arm);
    update.mutate({ id, name, ...shaping, arms: shares, schedule });
  }

  return (
    <FormDialog
      size={640}
      title={t("editTitle")}
      submitLabel={t("save")}
      mutation={update}
      disabled={!name.trim() || !schedule || !isValidShaping(shaping) || !!findArmsProblem(arms)}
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
    </FormDialog>
  );
}
