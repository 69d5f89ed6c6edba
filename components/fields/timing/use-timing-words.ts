import { useQuery } from "@tanstack/react-query";
import { useLocale, useTranslations } from "next-intl";
import type { Timing } from "@/server/shared/snapshots";
import { useTRPC } from "../../ui/trpc";
import { toTimingDraft } from "./timing-draft";

interface TimingWords {
  /** The workspace's time zone, once it has loaded. */
  timeZone: string | undefined;
  weekday(day: number): string;
  /** Formats a time in the workspace's zone, since schedules run by that zone. */
  moment(at: Date): string;
  describe(timing: Timing): string;
}

export function useTimingWords(): TimingWords {
  const t = useTranslations("timing");
  const locale = useLocale();
  const timeZone = useQuery(useTRPC().workspace.get.queryOptions()).data?.timeZone;
  // 1 January 2023 was a Sunday.
  const weekday = (day: number): string =>
    new Date(2023, 0, 1 + day).toLocaleDateString(locale, { weekday: "long" });
  return {
    timeZone,
    weekday,
    moment: (at) =>
      timeZone
        ? `${at.toLocaleString(locale, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23", timeZone })} (${timeZone})`
        : "…",
    describe(timing) {
      const { repeat, time, day, cron, ...draft } = toTimingDraft(timing);
      if (repeat === "never") return t(timing.onChange ? "words.onChange" : "repeats.never");
      const clock = t(`words.${repeat}`, { time, day, cron, weekday: weekday(draft.weekday) });
      return timing.onChange ? t("words.both", { clock }) : clock;
    },
  };
}
