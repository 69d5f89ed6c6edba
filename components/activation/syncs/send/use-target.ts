// Where a send is to go: a destination, and the remote audience there.
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Destination, PlatformInfo } from "@/server/shared/destinations";
import type { SyncChoices } from "@/server/shared/syncs";
import { useTRPC } from "../../../ui/trpc";
import { usePlatforms } from "../../destinations/use-platforms";

interface Offer {
  destination: Destination;
  platform: PlatformInfo;
  /** Whether the platform takes what is to be sent. */
  fits: boolean;
}

interface RemoteDraft {
  kind: "new" | "existing";
  /** Left empty, it follows the audience's name. */
  name: string;
  id: string | null;
  sendsChanges: boolean;
}

const NEW_REMOTE: RemoteDraft = { kind: "new", name: "", id: null, sendsChanges: false };

export interface Target {
  /** Unset until the destinations and the platforms have loaded. */
  offers: Offer[] | undefined;
  error: unknown;
  chosen: Offer | undefined;
  remote: RemoteDraft;
  /** Unset while something is yet to be chosen. */
  choices: SyncChoices | undefined;
  choose(destinationId: string): void;
  changeRemote(change: Partial<RemoteDraft>): void;
  retry(): void;
}

function toChoices({ destination, platform }: Offer, remote: RemoteDraft): SyncChoices | undefined {
  if (remote.kind === "existing")
    return remote.id === null ? undefined : { destination: destination.id, remoteId: remote.id };
  return {
    destination: destination.id,
    remoteName: remote.name.trim() || undefined,
    sendsChanges: platform.sends === "files" ? remote.sendsChanges : undefined,
  };
}

export function useTarget(takes: (platform: PlatformInfo) => boolean = () => true): Target {
  const list = useQuery(useTRPC().destinations.list.queryOptions());
  const described = usePlatforms();
  const [chosenId, setChosenId] = useState<string>();
  const [remote, setRemote] = useState(NEW_REMOTE);
  const platforms = described.data?.platforms;
  const offers =
    platforms &&
    list.data?.destinations.flatMap((destination) => {
      const platform = platforms.find(({ type }) => type === destination.type);
      return platform ? { destination, platform, fits: takes(platform) } : [];
    });
  const fitting = offers?.filter(({ fits }) => fits) ?? [];
  const chosen = fitting.find(
    ({ destination }) => destination.id === chosenId || fitting.length === 1,
  );
  return {
    offers,
    error: list.error ?? described.error,
    chosen,
    remote,
    choices: chosen && toChoices(chosen, remote),
    choose(destinationId) {
      setChosenId(destinationId);
      setRemote(NEW_REMOTE);
    },
    changeRemote: (change) => setRemote({ ...remote, ...change }),
    retry: () => Promise.all([list.refetch(), described.refetch()]),
  };
}
