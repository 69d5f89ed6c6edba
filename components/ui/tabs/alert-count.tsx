import { Badge } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useTRPC } from "../trpc";

const POLL_MS = 15_000;

/** How many alerts are open, if any is. */
export function AlertCount(): ReactNode {
  const t = useTranslations("tabs");
  const { data } = useQuery(
    useTRPC().tasks.alerts.queryOptions(undefined, { refetchInterval: POLL_MS }),
  );
  const count = data?.alerts.filter(({ resolvedAt }) => resolvedAt === null).length ?? 0;
  if (count === 0) return null;
  return (
    <Badge color="red" size="sm" px={6} title={t("openAlerts", { count })}>
      {count}
    </Badge>
  );
}
