import { useLocale, useTranslations } from "next-intl";
import type { UserProfile } from "@/server/shared/users";
import { useLibrary } from "../../fields/library";
import { useValueLabel } from "../../fields/values/use-value-label";
import { useFormat } from "../../ui/use-format";

/** A user's values of one tag, in the reader's words. */
export function useUserValues(): (held: UserProfile["tags"][number], most?: number) => string {
  const t = useTranslations("users");
  const format = useFormat();
  const labelOf = useValueLabel();
  const { findTag } = useLibrary();
  const list = new Intl.ListFormat(useLocale(), { style: "narrow" });
  return ({ key, values, total }, most = values.length) => {
    const tag = findTag(key);
    const named = values.slice(0, most).map(({ value, label, dimensions }) => {
      const shown = label ?? (tag?.kind === "date" ? format.date(value) : labelOf(tag, value));
      return dimensions
        ? t("underDimensions", { dimensions: Object.values(dimensions).join(" · "), value: shown })
        : shown;
    });
    const more = total - named.length;
    return more > 0 ? `${list.format(named)} ${t("more", { count: more })}` : list.format(named);
  };
}
