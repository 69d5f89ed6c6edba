import { Divider, SimpleGrid, Stack } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { DEFAULT_REFRESH } from "@/server/shared/behaviours";
import type { Step } from "@/server/shared/rule";
import { PropertySelect } from "../../fields/events/name-select";
import { StepFields } from "../../fields/events/step-fields";
import { isFinished } from "../../fields/events/steps";
import { NamingFields, useNaming } from "../../fields/tags/naming";
import { toTiming, toTimingDraft } from "../../fields/timing/timing-draft";
import { TimingFields } from "../../fields/timing/timing-fields";
import { FormDialog } from "../../ui/form-dialog";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { WindowsField } from "../behaviours/windows-field";

export function addressOfGrid(key: string): string {
  return `/reports/rfm?${new URLSearchParams({ tag: key })}`;
}

/** Defines RFM, and goes on to its grid. */
export function RfmDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("rfm");
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const router = useRouter();
  const language = useLocale() === "zh" ? "zh" : "en";
  const naming = useNaming("RFM");
  const [step, setStep] = useState<Step>();
  const [amount, setAmount] = useState<string>();
  const [order, setOrder] = useState<string>();
  const [windows, setWindows] = useState<string[]>([]);
  const [timing, setTiming] = useState(() =>
    toTimingDraft({ cron: DEFAULT_REFRESH, onChange: false }),
  );
  const cron = toTiming(timing)?.cron;
  const isReady =
    step &&
    isFinished(step) &&
    amount !== undefined &&
    naming.values.key !== "" &&
    cron !== undefined;

  async function save(): Promise<void> {
    if (!isReady) return;
    await client.rfm.create.mutate({
      ...naming.values,
      ...step,
      amount,
      order,
      window: windows[0],
      cron,
      language,
    });
    await queryClient.invalidateQueries();
    router.push(addressOfGrid(naming.values.key));
    onClose();
  }

  return (
    <FormDialog
      size={820}
      title={t("new")}
      submitLabel={t("save")}
      disabled={!isReady}
      onSubmit={save}
      onClose={onClose}
    >
      <Hint size="sm">{t("about")}</Hint>
      <NamingFields naming={naming} example={t("nameHint")} />
      <SimpleGrid cols={2} spacing="xl">
        <StepFields label={t("event")} step={step} onChange={setStep} />
        <Stack gap="sm">
          <PropertySelect
            wantsNumbers
            label={t("amount")}
            event={step?.event}
            value={amount}
            onChange={setAmount}
          />
          <PropertySelect
            clearable
            label={t("order")}
            placeholder={t("eachEvent")}
            event={step?.event}
            value={order}
            onChange={setOrder}
            onClear={() => setOrder(undefined)}
          />
          <WindowsField isSingle value={windows} onChange={setWindows} />
        </Stack>
      </SimpleGrid>
      <Divider />
      <TimingFields clockOnly value={timing} onChange={setTiming} />
    </FormDialog>
  );
}
