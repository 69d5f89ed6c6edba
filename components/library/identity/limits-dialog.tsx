import { Alert } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import {
  IDENTITY_LIMITS,
  type IdentitySettings,
  identitySettingsSchema,
} from "@/server/shared/identity";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPCClient } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { WholeNumberInput } from "../../ui/whole-number-input";

export const LIMITS = ["mostSharing", "largestGroup"] as const;
const limitsSchema = identitySettingsSchema.omit({ by: true });

interface LimitsDialogProps {
  settings: IdentitySettings;
  /** Called in place of `onClose` if saving has switched the rule off, with the types that it had. */
  onSwitchedOff(by: string[]): void;
  onClose(): void;
}

export function LimitsDialog({ settings, onSwitchedOff, onClose }: LimitsDialogProps): ReactNode {
  const t = useTranslations("identity.limits");
  const tUi = useTranslations("ui");
  const client = useTRPCClient();
  const refresh = useRefresh("identity");
  const { by, ...saved } = settings;
  const [draft, setDraft] = useState<Record<keyof typeof saved, number | null>>(saved);
  const limits = limitsSchema.safeParse(draft).data;
  // A dry run goes by the saved limits, and a rule that is on would act on them before anyone had seen it.
  const needsPreview = by.length > 0 && LIMITS.some((name) => (draft[name] ?? 0) > saved[name]);

  async function save(): Promise<void> {
    await client.identity.update.mutate({ ...limits, ...(needsPreview && { by: [] }) });
    if (needsPreview) onSwitchedOff(by);
    else onClose();
    await refresh();
  }

  return (
    <FormDialog
      title={t("title")}
      submitLabel={tUi("save")}
      disabled={!limits}
      onSubmit={save}
      onClose={onClose}
    >
      {LIMITS.map((name) => (
        <WholeNumberInput
          key={name}
          label={t(`${name}.label`)}
          description={t(`${name}.hint`)}
          error={
            !limitsSchema.shape[name].safeParse(draft[name]).success &&
            t("range", { most: IDENTITY_LIMITS.largestGroup })
          }
          value={draft[name]}
          onChange={(value) => setDraft({ ...draft, [name]: value })}
        />
      ))}
      {needsPreview && (
        <Alert color="yellow" role="status">
          {t("needsPreview")}
        </Alert>
      )}
    </FormDialog>
  );
}
