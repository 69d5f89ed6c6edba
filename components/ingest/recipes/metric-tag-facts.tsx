import { Anchor, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Tag } from "@/server/shared/tags";
import { Link } from "../../ui/link";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { RECIPE_POLL_MS, RefreshState } from "./refresh-state";

export function MetricTagFacts({ tag: { key } }: { tag: Tag }): ReactNode {
  const t = useTranslations("recipes.metric");
  const client = useTRPCClient();
  const { data } = useQuery(
    useTRPC().metricTags.list.queryOptions(undefined, { refetchInterval: RECIPE_POLL_MS }),
  );
  const own = data?.tags.find((each) => each.key === key);
  if (!own) return null;
  const { metric, column } = own.definition;
  return (
    <Stack gap="xs" component="section" aria-label={t("title")}>
      <Title order={3}>{t("title")}</Title>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {t("words", { column })}{" "}
        <Anchor inherit underline="always" component={Link} href={`/metrics/${metric}`}>
          {t("open")}
        </Anchor>
      </Text>
      <RefreshState
        state={own}
        schedule={t("schedule")}
        onRefresh={() => client.metricTags.refresh.mutate({ key })}
      />
    </Stack>
  );
}
