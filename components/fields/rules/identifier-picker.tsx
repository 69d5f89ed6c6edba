import { MultiSelect, NativeSelect, TagsInput } from "@mantine/core";
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useMemo } from "react";
import type { ConditionOf } from "@/server/shared/rule";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import { countryOptions } from "../countries";

interface IdentifierPickerProps {
  condition: ConditionOf<"identifier">;
  onChange(condition: ConditionOf<"identifier">): void;
}

const unlessEmpty = (items: string[]): string[] | undefined =>
  items.length > 0 ? items : undefined;

export function IdentifierPicker({ condition, onChange }: IdentifierPickerProps): ReactNode {
  const t = useTranslations("rules.identifier");
  const locale = useLocale();
  const countries = useMemo(() => countryOptions(locale), [locale]);
  const { id, type, idType, domain = [], country = [] } = condition;
  const types = useIdentifierTypes().data?.types ?? [];
  return (
    <>
      <NativeSelect
        size="xs"
        label={t("type")}
        data={types
          .filter(({ key, loaded }) => loaded || key === idType)
          .map(({ key, name }) => ({ value: key, label: name }))}
        value={idType}
        onChange={({ target }) => onChange({ id, type, idType: target.value })}
      />
      {idType === "email" && (
        <TagsInput
          size="xs"
          data-autofocus
          label={t("domains")}
          placeholder={domain.length === 0 ? t("anyDomain") : undefined}
          splitChars={[",", ";", " ", "\n", "\t", "，"]}
          value={domain}
          onChange={(domains) => onChange({ ...condition, domain: unlessEmpty(domains) })}
        />
      )}
      {types.find(({ key }) => key === idType)?.form === "phone" && (
        <MultiSelect
          size="xs"
          searchable
          label={t("countries")}
          placeholder={country.length === 0 ? t("anyCountry") : undefined}
          data={countries}
          value={country.map((code) => code.toUpperCase())}
          onChange={(codes) => onChange({ ...condition, country: unlessEmpty(codes) })}
        />
      )}
    </>
  );
}
