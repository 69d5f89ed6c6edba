import { useTranslations } from "next-intl";
import { useCallback } from "react";
import type { TagKind } from "@/server/shared/tags";

/** A tag's value as people read it. Only yes and no differ from how they are stored. */
export function useValueLabel(): (kind: TagKind | undefined, value: string) => string {
  const t = useTranslations("ui");
  return useCallback(
    (kind, value) => {
      if (kind === "boolean" && /^(true|yes|1)$/i.test(value)) {
        return t("yes");
      }
      if (kind === "boolean" && /^(false|no|0)$/i.test(value)) {
        return t("no");
      }
      return value;
    },
    [t],
  );
}
