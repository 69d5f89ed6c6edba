import { SimpleGrid, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { MOST_EXCLUDED_DAYS, type Shaping, shapingSchema } from "@/server/shared/packages";
import { WholeNumberInput } from "../../ui/whole-number-input";

const LARGEST_LIMIT = 2 ** 31 - 1;

interface ShapingFieldsProps {
  value: Shaping;
  /** Whether the seed can be chosen. */
  withSeed: boolean;
  onChange(value: Shaping): void;
}

export function isValidShaping(shaping: Shaping): boolean {
  return shapingSchema.safeParse(shaping).success;
}

export function ShapingFields({ value, withSeed, onChange }: ShapingFieldsProps): ReactNode {
  const t = useTranslations("packages.shaping");
  const { limit = null, excludeDays = null, seed } = value;
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="sm">
      <WholeNumberInput
        label={t("limit")}
        description={t("limitHint")}
        placeholder={t("everyone")}
        min={1}
        max={LARGEST_LIMIT}
        value={limit}
        onChange={(typed) => onChange({ ...value, limit: typed })}
      />
      <WholeNumberInput
        label={t("excludeDays")}
        description={t("excludeDaysHint")}
        placeholder={t("nobody")}
        min={1}
        max={MOST_EXCLUDED_DAYS}
        value={excludeDays}
        onChange={(typed) => onChange({ ...value, excludeDays: typed })}
      />
      {withSeed && (limit !== null || seed !== undefined) && (
        <TextInput
          label={t("seed")}
          description={t("seedHint")}
          placeholder={t("optional")}
          inputWrapperOrder={["label", "input", "description", "error"]}
          maxLength={64}
          error={!isValidShaping({ seed }) && t("badSeed")}
          value={seed ?? ""}
          onChange={(event) => onChange({ ...value, seed: event.target.value || undefined })}
        />
      )}
    </SimpleGrid>
  );
}
