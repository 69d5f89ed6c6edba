import { Badge, NativeSelect, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type PresetInfo, type PresetOptions, presetOptionsSchema } from "@/server/shared/presets";
import { Hint } from "../../ui/text";
import { WholeNumberInput } from "../../ui/whole-number-input";
import { bearsOn, namesOf, type OptionName } from "./options";

const CHOICES = {
  deviceCase: ["usual", "upper", "lower"],
  idfaCase: ["upper", "lower"],
  phoneForm: ["e164", "digits", "national"],
} as const;

interface OptionFieldsProps {
  preset: PresetInfo;
  /** Leaves out the options that make no difference to these kinds of ID. */
  idTypes?: readonly string[];
  value: PresetOptions;
  onChange(value: PresetOptions): void;
}

function OptionField({
  name,
  value,
  onChange,
}: OptionFieldsProps & { name: OptionName }): ReactNode {
  const t = useTranslations("presets");
  const label = t(`options.${name}`);
  const set = (chosen: unknown): void => onChange({ ...value, [name]: chosen });
  switch (name) {
    case "mostMegabytes":
      return (
        <WholeNumberInput
          label={label}
          placeholder={t("noLimit")}
          min={1}
          max={100_000}
          value={value[name] ?? null}
          onChange={set}
        />
      );
    case "minimum":
      return (
        <WholeNumberInput
          label={label}
          placeholder={t("noMinimum")}
          value={value[name] || null}
          onChange={(count) => set(count ?? 0)}
        />
      );
    case "deviceHeader":
    case "userHeader":
      return (
        <TextInput
          label={label}
          maxLength={60}
          error={!presetOptionsSchema.shape[name].safeParse(value[name]).success && t("badHeader")}
          value={value[name]}
          onChange={(event) => set(event.target.value)}
        />
      );
    default:
      return (
        <NativeSelect
          label={label}
          data={CHOICES[name].map((choice) => ({ value: choice, label: t(`choices.${choice}`) }))}
          value={value[name]}
          onChange={(event) => set(event.target.value)}
        />
      );
  }
}

/** The options that the preset takes. Those that are only Corral's guess say so. */
export function OptionFields({
  columns,
  ...props
}: OptionFieldsProps & { columns: number }): ReactNode {
  const t = useTranslations("presets");
  const { defaults, assumed, name: platform } = props.preset;
  const names = namesOf(defaults).filter(
    (name) => props.idTypes?.some((idType) => bearsOn(name, idType)) ?? true,
  );
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: columns }} verticalSpacing="sm">
        {names.map((name) => (
          <Stack key={name} gap={4} role="group" aria-label={t(`options.${name}`)}>
            <OptionField name={name} {...props} />
            {assumed.includes(name) && <Badge color="yellow">{t("assumed")}</Badge>}
          </Stack>
        ))}
      </SimpleGrid>
      {names.some((name) => assumed.includes(name)) && (
        <Hint>{t("assumedHint", { platform })}</Hint>
      )}
    </>
  );
}
