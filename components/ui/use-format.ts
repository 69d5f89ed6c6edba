import { useLocale } from "next-intl";
import { createFormat, type Format } from "./format";
import type { Locale } from "./locale";

const formats: Record<Locale, Format> = { en: createFormat("en"), zh: createFormat("zh") };

/** Numbers and dates in the reader's locale. */
export function useFormat(): Format {
  return formats[useLocale()];
}
