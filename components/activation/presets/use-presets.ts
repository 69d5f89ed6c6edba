import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useCallback } from "react";
import type { PresetInfo } from "@/server/shared/presets";
import { useTRPC } from "../../ui/trpc";

/** The presets whose names differ by language. */
const TRANSLATED = ["text", "tencent", "oceanengine"] as const;

export function usePresets(): UseQueryResult<PresetInfo[], unknown> {
  const t = useTranslations("presets.names");
  const select = useCallback(
    ({ presets }: { presets: PresetInfo[] }) =>
      presets.map((preset) => {
        const known = TRANSLATED.find((key) => key === preset.key);
        return known ? { ...preset, name: t(known) } : preset;
      }),
    [t],
  );
  return useQuery(useTRPC().presets.list.queryOptions(undefined, { select }));
}

export function usePresetName(): (key: string) => string {
  const presets = usePresets().data;
  return (key) => presets?.find((preset) => preset.key === key)?.name ?? key;
}
