import { Button, Group, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { PresetInfo } from "@/server/shared/presets";
import { Conditions, RuleCount } from "../../fields/rules/conditions";
import { blankValue, toDraft, toRule } from "../../fields/rules/draft";
import { Dialog } from "../../ui/dialog";
import { ErrorState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";

export function ConsentDialog({
  preset,
  onClose,
}: {
  preset: PresetInfo;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("privacy.consent");
  const common = useTranslations("ui");
  const refresh = useRefresh("presets");
  const { key, name, consent } = preset;
  const [draft, setDraft] = useState(() =>
    consent ? toDraft({ value: "", rule: consent }) : blankValue(),
  );
  const rule = toRule(draft);
  const save = useMutation(
    useTRPC().presets.setConsent.mutationOptions({
      onSuccess: () => refresh().then(onClose),
    }),
  );
  // Not a form: Enter belongs to the value picker, and must not save half a rule.
  return (
    <Dialog
      size={720}
      title={t("dialogTitle", { platform: name })}
      onClose={onClose}
      closeOnClickOutside={false}
    >
      <Stack>
        <Text size="sm">{t("hint", { platform: name })}</Text>
        <Conditions draft={draft} ownKey={undefined} onChange={setDraft} />
        {save.error && <ErrorState error={save.error} />}
        <Group justify="flex-end" gap="xs" wrap="nowrap">
          <RuleCount rule={rule} />
          <Button variant="default" flex="none" onClick={onClose}>
            {common("cancel")}
          </Button>
          <Button
            flex="none"
            disabled={!rule}
            loading={save.isPending}
            onClick={() => rule && save.mutate({ key, rule })}
          >
            {t("save")}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
