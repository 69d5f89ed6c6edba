import { Button, Card } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "../../ui/link";
import { EmptyState, QueryState } from "../../ui/states";
import { type Outputs, useTRPC } from "../../ui/trpc";
import { IfCan } from "../../ui/visitor";

export type EventDefinitions = Outputs["events"]["catalogue"];

interface WithEventsProps {
  /** Asks again on each visit. Listing the definitions scans every event, so only their own page does. */
  fresh?: boolean;
  children(definitions: EventDefinitions): ReactNode;
}

/** Shows its children once there are events, and until then the ways to load some. */
export function WithEvents({ fresh, children }: WithEventsProps): ReactNode {
  const t = useTranslations("events");
  const query = useQuery(
    useTRPC().events.catalogue.queryOptions(undefined, {
      staleTime: ({ state }) => (fresh || state.data?.events.length === 0 ? 0 : Infinity),
    }),
  );
  return (
    <QueryState query={query}>
      {(definitions) =>
        definitions.events.length > 0 ? (
          children(definitions)
        ) : (
          <Card>
            <EmptyState
              icon={<IconBolt />}
              title={t("empty")}
              description={
                definitions.anonymous > 0
                  ? t("definitions.anonymous", { count: definitions.anonymous })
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
