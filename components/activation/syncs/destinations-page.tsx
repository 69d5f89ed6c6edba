"use client";

import { Badge, Box, Button, Card, Group, Title } from "@mantine/core";
import { IconPlugConnected, IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Destination } from "@/server/shared/destinations";
import { EmptyState, LoadingState, QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useCan } from "../../ui/visitor";
import { AddDestinationDialog } from "../destinations/add-dialog";
import { DestinationActions } from "../destinations/destination-actions";
import { usePlatform, useWords } from "../destinations/use-platforms";
import { WaitingApprovals } from "./approval/waiting";
import { SyncsTable } from "./parts/syncs-table";
import { useSyncs } from "./parts/use-syncs";

interface DestinationCardProps {
  destination: Destination;
  syncs: ReturnType<typeof useSyncs>;
}

function DestinationCard({ destination, syncs }: DestinationCardProps): ReactNode {
  const t = useTranslations("destinations");
  const words = useWords();
  const can = useCan();
  const { id, name, type, needsApproval } = destination;
  const platform = usePlatform(type);
  return (
    <Card component="section" aria-label={name} p="lg" style={{ gap: 10 }}>
      <Group align="flex-start" wrap="nowrap" gap="xs">
        <Box flex={1} miw={0}>
          <Group gap={8}>
            <Title order={2} style={{ overflowWrap: "anywhere" }}>
              {name}
            </Title>
            <Badge color="gray">{platform ? words(platform.name) : type}</Badge>
            {needsApproval && <Badge>{t("needsApproval")}</Badge>}
          </Group>
          {platform && <Hint mt={2}>{words(platform.summary)}</Hint>}
        </Box>
        {can("destinations:write") && <DestinationActions destination={destination} />}
      </Group>
      <QueryState query={syncs} loading={<LoadingState rows={1} />}>
        {(data) => (
          <SyncsTable
            syncs={data.syncs.filter(({ destinationId }) => destinationId === id)}
            isOfDestination
            empty={t("noSyncs")}
          />
        )}
      </QueryState>
    </Card>
  );
}

/** The destinations, each with the syncs that go to it. */
export function DestinationsPage(): ReactNode {
  const t = useTranslations("destinations");
  const list = useQuery(useTRPC().destinations.list.queryOptions());
  const syncs = useSyncs({});
  const [isAdding, setIsAdding] = useState(false);
  const mayAdd = useCan()("destinations:write");
  const add = mayAdd && (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setIsAdding(true)}>
      {t("add")}
    </Button>
  );
  return (
    <TabFrame
      tab="deliveries.destinations"
      description={t("description")}
      actions={!!list.data?.destinations.length && add}
    >
      <WaitingApprovals />
      <QueryState query={list}>
        {({ destinations }) =>
          destinations.length === 0 ? (
            <Card>
              <EmptyState
                icon={<IconPlugConnected />}
                title={t("emptyTitle")}
                description={t(mayAdd ? "emptyHint" : "emptyAskAdmin")}
              >
                {add}
              </EmptyState>
            </Card>
          ) : (
            destinations.map((destination) => (
              <DestinationCard key={destination.id} destination={destination} syncs={syncs} />
            ))
          )
        }
      </QueryState>
      {isAdding && <AddDestinationDialog onClose={() => setIsAdding(false)} />}
    </TabFrame>
  );
}
