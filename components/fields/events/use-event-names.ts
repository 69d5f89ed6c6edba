import { useQuery } from "@tanstack/react-query";
import type { EventNames } from "@/server/shared/events";
import { foldName } from "@/server/shared/text";
import { useTRPC } from "../../ui/trpc";

type EventProperty = EventNames["events"][number]["properties"][number];

interface KnownEvents {
  names: string[];
  propertiesOf(event: string | undefined): EventProperty[];
}

export function useEventNames(): KnownEvents {
  const events = useQuery(useTRPC().events.names.queryOptions()).data?.events ?? [];
  return {
    names: events.map(({ name }) => name).sort((left, right) => left.localeCompare(right)),
    propertiesOf: (event = "") =>
      events.find(({ name }) => foldName(name) === foldName(event))?.properties ?? [],
  };
}
