import { notifications } from "@mantine/notifications";
import { isTRPCClientError } from "@trpc/client";
import { useLocale, useTranslations } from "next-intl";
import { useMemo } from "react";
import { type Notice, noticeSchema, translateNotice } from "@/server/shared/notices";

/** The notice that a failed call carries, if the server named a cause. */
export function noticeOf(error: unknown): Notice | undefined {
  const carried = isTRPCClientError(error) ? error.data?.notice : error;
  return noticeSchema.safeParse(carried).data;
}

export interface NoticeReader {
  /** A warning, job step or job error in the reader's language. */
  text(notice: Notice): string;
  /** The cause of a failed call in the reader's language. */
  errorText(error: unknown): string;
  showError(error: unknown): void;
  showSuccess(message: string): void;
  showWarning(notice: Notice): void;
}

export function useNotice(): NoticeReader {
  const locale = useLocale();
  const t = useTranslations("ui");
  return useMemo(() => {
    const text = (notice: Notice): string => translateNotice(notice, locale);
    const errorText = (error: unknown): string => {
      const notice = noticeOf(error);
      if (notice) {
        return text(notice);
      }
      if (isTRPCClientError(error) && !error.data) {
        return t("unreachable");
      }
      return error instanceof Error ? error.message : t("failed");
    };
    const closeButtonProps = { "aria-label": t("close") };
    return {
      text,
      errorText,
      showError: (error) => {
        notifications.show({
          color: "red",
          message: errorText(error),
          autoClose: 10_000,
          closeButtonProps,
        });
      },
      showWarning: (notice) => {
        notifications.show({
          color: "yellow",
          message: text(notice),
          autoClose: 10_000,
          closeButtonProps,
        });
      },
      showSuccess: (message) => {
        notifications.show({ color: "teal", message, role: "status", closeButtonProps });
      },
    };
  }, [locale, t]);
}
