import { useTranslations } from "next-intl";
import { readWindow } from "@/server/shared/windows";
import { useFormat } from "../../ui/use-format";

/** A window as people read it. */
export function useWindowWords(): (text: string) => string {
  const t = useTranslations("behaviours.window");
  const format = useFormat();
  return (text) => {
    const window = readWindow(text);
    switch (window?.type) {
      case "days": {
        const { from, to } = window;
        return to ? t("between", { from, to }) : t("days", { days: from });
      }
      case "calendar":
        return t(window.unit, { ago: window.ago });
      case "dates":
        return t("dates", { first: format.date(window.first), last: format.date(window.last) });
      default:
        return text;
    }
  };
}
