import { useLocale } from "next-intl";
import type { Locale } from "../i18n/locale";
import { createFormat, type Format } from "./format";

const formats: Record<Locale, Format> = { en: createFormat("en"), zh: createFormat("zh") };

/** Numbers and dates in the reader's locale. */
export function useFormat(): Format {
  return formats[useLocale()];
}
