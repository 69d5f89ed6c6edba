import { Text } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { PresetInfo } from "@/server/shared/presets";
import { blankValue, toDraft, toRule } from "../tags/derived/draft";
import { Conditions, LiveCount } from "../tags/derived/value-card";
import { FormDialog } from "../ui/form-dialog";
import { useTRPC } from "../ui/trpc";

export function ConsentDialog({
  preset,
  onClose,
}: {
  preset: PresetInfo;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("privacy.consent");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { key, name, consent } = preset;
  const [draft, setDraft] = useState(() =>
    consent ? toDraft({ value: "", rule: consent }) : blankValue(),
  );
  const rule = toRule(draft);
  const save = useMutation(
    trpc.presets.setConsent.mutationOptions({
      onSuccess: () => queryClient.invalidateQueries(trpc.presets.pathFilter()).then(onClose),
    }),
  );
  return (
    <FormDialog
      size={720}
      title={t("dialogTitle", { platform: name })}
      submitLabel={t("save")}
      mutation={save}
      disabled={!rule}
      onSubmit={() => rule && save.mutate({ key, rule })}
      onClose={onClose}
    >
      <Text size="sm">{t("hint", { platform: name })}</Text>
      <Conditions draft={draft} ownKey={undefined} onChange={setDraft} />
      <LiveCount rule={rule} />
    </FormDialog>
  );
}
