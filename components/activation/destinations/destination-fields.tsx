import { Divider, Switch, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Destination, PlatformInfo, SettingField } from "@/server/shared/destinations";
import { Disclosure } from "../../ui/disclosure";
import { SettingInput } from "./setting-input";
import { needsSecretsAgain, type SettingsDraft } from "./settings-draft";

export interface DestinationDraft {
  name: string;
  settings: SettingsDraft;
  needsApproval: boolean;
}

interface DestinationFieldsProps {
  platform: PlatformInfo;
  /** Unset until it has been saved. */
  stored: Destination | undefined;
  value: DestinationDraft;
  onChange(value: DestinationDraft): void;
}

export function DestinationFields(props: DestinationFieldsProps): ReactNode {
  const t = useTranslations("destinations.form");
  const { platform, stored, value, onChange } = props;
  const { fields } = platform;
  const { name, settings, needsApproval } = value;
  const secrets = stored && needsSecretsAgain(fields, settings, stored) ? "neededAgain" : "kept";
  const isStored = ({ key }: SettingField): boolean => !!stored?.secrets.includes(key);
  // A stored secret may have to be given again, so it is never folded away.
  const isFolded = (field: SettingField): boolean => field.isAdvanced && !isStored(field);

  const input = (field: SettingField): ReactNode => (
    <SettingInput
      key={field.key}
      field={field}
      stored={isStored(field) ? secrets : undefined}
      value={settings[field.key]}
      onChange={(typed) => onChange({ ...value, settings: { ...settings, [field.key]: typed } })}
    />
  );

  return (
    <>
      <TextInput
        label={t("name")}
        description={t("nameHint")}
        required
        maxLength={200}
        autoComplete="off"
        autoFocus
        data-autofocus
        value={name}
        onChange={(event) => onChange({ ...value, name: event.target.value })}
      />
      {fields.filter((field) => !isFolded(field)).map(input)}
      {fields.some(isFolded) && (
        <Disclosure label={t("advanced")}>{fields.filter(isFolded).map(input)}</Disclosure>
      )}
      <Divider color="var(--line)" />
      <Switch
        label={t("approval")}
        description={t(
          stored?.needsApproval && !needsApproval ? "approvalOffHint" : "approvalHint",
        )}
        checked={needsApproval}
        onChange={(event) => onChange({ ...value, needsApproval: event.target.checked })}
      />
    </>
  );
}
