"use client";

import { Group, Progress, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

const REFRESH_MS = 1000;

export function MemoryCard(): ReactNode {
  const t = useTranslations("operations.memory");
  const format = useFormat();
  const query = useQuery(
    useTRPC().operations.memory.queryOptions(undefined, {
      refetchInterval: ({ state }) => state.data?.isLoading === true && REFRESH_MS,
    }),
  );
  return (
    <Section title={t("title")} description={t("description")}>
      <QueryState query={query}>
        {({ tags, tagsHeld: held, usedBytes, budgetBytes, isLoading }) => (
          <Stack gap={6}>
            <Group justify="space-between">
              <Text size="sm" fw={500}>
                {t(isLoading ? "loading" : "held", { held, tags })}
              </Text>
              <Hint size="sm">
                {t("used", { used: format.bytes(usedBytes), budget: format.bytes(budgetBytes) })}
              </Hint>
            </Group>
            <Progress
              value={(100 * usedBytes) / Math.max(1, budgetBytes)}
              animated={isLoading}
              aria-label={t("title")}
            />
            {held < tags && !isLoading && <Hint size="sm">{t("raise")}</Hint>}
          </Stack>
        )}
      </QueryState>
    </Section>
  );
}
