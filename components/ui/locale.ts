export const LOCALES = ["en", "zh"] as const;
export type Locale = (typeof LOCALES)[number];

export const LOCALE_COOKIE = "corral-locale";

/** Each language under its own name, so that a reader of either can find it. */
export const LOCALE_NAMES: Record<Locale, string> = { en: "English", zh: "简体中文" };

/** The reader's choice, or else the first language of their browser that Corral speaks. */
export function chooseLocale(chosen: string | undefined, acceptLanguage: string | null): Locale {
  const wanted = [chosen, ...(acceptLanguage ?? "").split(",")];
  for (const language of wanted) {
    const locale = LOCALES.find((known) => language?.trim().toLowerCase().startsWith(known));
    if (locale) {
      return locale;
    }
  }
  return "en";
}
