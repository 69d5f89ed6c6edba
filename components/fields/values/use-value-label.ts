import { useTranslations } from "next-intl";
import { useCallback } from "react";
import type { Tag } from "@/server/shared/tags";
import { labelOfValue, valueIdentity } from "./value-identity";

/** A tag's value as people read it: its label, what it was merged into, or yes and no. */
export function useValueLabel(): (tag: Tag | undefined, value: string) => string {
  const t = useTranslations("ui");
  return useCallback(
    (tag, value) => {
      if (!tag) return value;
      const identity = valueIdentity(tag, value);
      const isAnswer = tag.kind === "boolean" && (identity === "yes" || identity === "no");
      return labelOfValue(tag, value) ?? (isAnswer ? t(identity) : value);
    },
    [t],
  );
}
