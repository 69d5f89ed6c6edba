import { Button, Card } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { EventCatalogue } from "@/server/shared/events";
import { EmptyState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { IfCan } from "../../ui/visitor";

interface WithEventsProps {
  /** The catalogue reads every event, so only the page that shows it asks again each time. */
  fresh?: boolean;
  children(catalogue: EventCatalogue): ReactNode;
}

/** Its children once there are events, and until then the ways to get some. */
export function WithEvents({ fresh, children }: WithEventsProps): ReactNode {
  const t = useTranslations("events");
  const query = useQuery(
    useTRPC().events.catalogue.queryOptions(undefined, {
      staleTime: ({ state }) => (fresh || state.data?.events.length === 0 ? 0 : Infinity),
    }),
  );
  return (
    <QueryState query={query}>
      {(catalogue) =>
        catalogue.events.length > 0 ? (
          children(catalogue)
        ) : (
          <Card>
            <EmptyState
              icon={<IconBolt />}
              title={t("empty")}
              description={
                catalogue.anonymous > 0
                  ? t("catalogue.anonymous", { count: catalogue.anonymous })
                  : t("emptyHint")
              }
            >
              <IfCan scope="imports:write">
                <Button component={Link} href="/import/events">
                  {t("import")}
                </Button>
                <Button component={Link} href="/events/tracking" variant="default">
                  {t("setUpTracking")}
                </Button>
              </IfCan>
            </EmptyState>
          </Card>
        )
      }
    </QueryState>
  );
}
