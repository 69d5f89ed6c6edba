import { Code, Stack, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Formula } from "@/server/shared/formulas";
import { FORMULA_SOURCE, type Tag } from "@/server/shared/tags";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { RECIPE_POLL_MS, RefreshState } from "../recipes/refresh-state";

/** The tag's formula. Undefined for other kinds of tag, and while it loads. */
export function useFormula({ key, source }: Tag): Formula | undefined {
  const options = { enabled: source.type === FORMULA_SOURCE, refetchInterval: RECIPE_POLL_MS };
  const { data } = useQuery(useTRPC().formulas.get.queryOptions({ key }, options));
  return options.enabled ? data : undefined;
}

export function FormulaFacts({ formula }: { formula: Formula }): ReactNode {
  const t = useTranslations("formulas");
  const client = useTRPCClient();
  const { key, definition } = formula;
  return (
    <Stack gap="xs" component="section" aria-label={t("formula")}>
      <Title order={3}>{t("formula")}</Title>
      <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {definition.expression}
      </Code>
      <RefreshState
        state={formula}
        schedule={t(definition.readsToday ? "daily" : "onChange")}
        onRefresh={() => client.formulas.refresh.mutate({ key })}
      />
    </Stack>
  );
}
