// Where at a destination a new sync is to go, checked against its platform and against what is there.

import type { Stores } from "#kernel/stores";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { Remote } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { Format } from "#shared/packages";
import type { SyncChoices } from "#shared/syncs";
import { foldName } from "#shared/text";
import { openDestination } from "../destinations/access";
import { listRemotes } from "../destinations/ask";
import { listSyncsAt } from "../destinations/same-place";
import { placeOf } from "../destinations/settings";
import type { Platform } from "../platforms/kit/define";
import { platformOf } from "../platforms/registry";
import { extensionOf } from "../presets/define";
import { requirePreset } from "../presets/registry";
import { checkPattern, defaultPattern } from "./files/names";
import { RowShape } from "./rows/wanted";
import { remoteOf } from "./state/record";

export interface Place {
  readonly destination: DestinationRow;
  readonly remote: Remote;
  readonly remoteKey: string;
  readonly sendsChanges: boolean;
}

export function checkOutput(
  { name, type }: DestinationRow,
  format: Format,
  choices: SyncChoices,
): void {
  const platform = platformOf(type);
  const { presets, sending } = platform;
  if (!presets.includes(format.preset))
    throw new CorralError("sync.wrongPreset", { name, presets: presets.join(", ") });
  if (choices.remoteId !== undefined && choices.remoteName !== undefined)
    throw new CorralError("sync.whichRemote");
  if (sending.kind === "files") return;
  if (choices.sendsChanges) throw new CorralError("sync.onlyForFiles", { name });
  if (new RowShape(format, platform).hasRecords && format.idType !== USER_ID_TYPE)
    throw new CorralError("sync.userFirst", { name });
}

/** The name as it is stored. */
export function storedName(
  { sending }: Platform,
  format: Format,
  name: string,
  sendsChanges = false,
): string {
  if (sending.kind !== "files") return name;
  return checkPattern(name, extensionOf(requirePreset(format.preset)), sendsChanges);
}

/** The audience's name or, if another sync has that, the same after the type of ID, which no cut then loses. */
function defaultName(
  platform: Platform,
  format: Format,
  audienceName: string,
  sendsChanges: boolean,
  isTaken: (name: string) => boolean,
): string {
  const [plain, longer] = [audienceName, `${format.idType} ${audienceName}`].map((name) =>
    platform.sending.kind === "files"
      ? defaultPattern(name, sendsChanges)
      : (platform.nameFor?.(name) ?? name),
  ) as [string, string];
  return isTaken(plain) ? longer : plain;
}

/** The remotes that have a sync, also through another destination that leads to the same place. */
async function listFilled({ db }: Stores, destination: DestinationRow): Promise<Remote[]> {
  const syncs = await listSyncsAt(db, destination);
  // Where no setting names the account, as with an API key alone, a remote's ID still tells it from any other.
  const hasAccounts = Object.keys(placeOf(destination)).some((key) => key !== "endpoint");
  return syncs.map((sync) =>
    hasAccounts || sync.destinationId === destination.id
      ? remoteOf(sync)
      : { ...remoteOf(sync), name: "" },
  );
}

export async function findPlace(
  stores: Stores,
  destination: DestinationRow,
  format: Format,
  audienceName: string,
  choices: SyncChoices,
  list = listRemotes,
): Promise<Place> {
  checkOutput(destination, format, choices);
  const { name } = destination;
  const { remoteId, remoteName, sendsChanges = false } = choices;
  const { platform, access } = openDestination(stores, destination, new AbortController().signal);
  const filled = await listFilled(stores, destination);
  const isTaken = (own: string): boolean =>
    filled.some((other) => foldName(other.name) === foldName(own));

  async function choose(id: string): Promise<Remote> {
    const remote = (await list(stores, destination)).find((own) => own.id === id);
    if (!remote) throw new CorralError("sync.noSuchRemote", { name, remote: id });
    if (filled.some((other) => other.id === id || (other.id === "" && other.name === remote.name)))
      throw new CorralError("sync.remoteTaken", { name, remote: remote.name });
    return remote;
  }

  const newName = (): string =>
    remoteName === undefined
      ? defaultName(platform, format, audienceName, sendsChanges, isTaken)
      : storedName(platform, format, remoteName, sendsChanges);
  const remote = remoteId === undefined ? { id: "", name: newName() } : await choose(remoteId);
  platform.checkFit?.(access.settings, format, remote);
  if (remoteId !== undefined)
    return { destination, remote, remoteKey: `id ${remoteId}`, sendsChanges };

  if (isTaken(remote.name))
    throw new CorralError("sync.remoteTaken", { name, remote: remote.name });
  const known = platform.remotes ? await list(stores, destination) : [];
  const namesake = known.find((own) => foldName(own.name) === foldName(remote.name));
  if (namesake)
    throw new CorralError("sync.remoteExists", { name, remote: namesake.name, id: namesake.id });
  return { destination, remote, remoteKey: `name ${foldName(remote.name)}`, sendsChanges };
}
