import { useTranslations } from "next-intl";

/** An event that has no words yet is shown as it is sent. */
export function useEventName(): (event: string) => string {
  const t = useTranslations("webhooks.events");
  return (event) => {
    const key = event as Parameters<typeof t>[0];
    return t.has(key) ? t(key) : event;
  };
}
