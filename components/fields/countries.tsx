import { NativeSelect } from "@mantine/core";
import { getCountries } from "libphonenumber-js";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";

export function countryOptions(locale: string): { value: string; label: string }[] {
  const names = new Intl.DisplayNames(locale, { type: "region" });
  return getCountries()
    .map((code) => ({ value: code, label: `${names.of(code)} (${code})` }))
    .sort((a, b) => a.label.localeCompare(b.label, locale));
}

interface CountrySelectProps {
  /** Undefined stands for the workspace's default country. */
  value: string | undefined;
  flex?: number;
  onChange(country: string | undefined): void;
}

/** The country of phone numbers that are written without a country code. */
export function CountrySelect({ value, flex, onChange }: CountrySelectProps): ReactNode {
  const t = useTranslations("fields");
  const locale = useLocale();
  return (
    <NativeSelect
      label={t("country")}
      flex={flex}
      data={[{ value: "", label: t("defaultCountry") }, ...countryOptions(locale)]}
      value={value ?? ""}
      onChange={(event) => onChange(event.target.value || undefined)}
    />
  );
}
