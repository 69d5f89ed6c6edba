// "Send to…": from an audience to a destination in one step, by a delivery that is made for it or runs again.

import { isDeepStrictEqual } from "node:util";
import type { Actor } from "#kernel/actor/actor";
import type { CatalogAudience } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { type Format, type FormatRequest, idsOf } from "#shared/packages";
import type { SendRequest, StartedSync } from "#shared/syncs";
import { foldName } from "#shared/text";
import { createDelivery } from "../deliveries/create";
import { findDestination } from "../destinations/access";
import { checkFormat } from "../packages/format";
import { platformOf } from "../platforms/registry";
import { requireContents } from "../snapshots/access";
import { awaitingApproval, insertSync } from "./create";
import { startSyncRun } from "./manage";
import { checkOutput, findPlace, storedName } from "./place";
import { formatOf, remoteOf, type SyncRow, WITH_PARTS } from "./state/record";

const LONGEST_DELIVERY_NAME = 120;

export interface Send {
  readonly audience: CatalogAudience;
  readonly destination: DestinationRow;
  readonly output: FormatRequest;
  readonly format: Format;
  /** The sync that does just this already. */
  readonly existing: SyncRow | undefined;
}

async function findExisting(
  db: Transaction,
  { audience, destination, format }: Omit<Send, "existing" | "output">,
  { remoteId, remoteName, sendsChanges }: SendRequest,
): Promise<SyncRow | undefined> {
  const syncs = await db.sync.findMany({
    where: { destinationId: destination.id, output: { delivery: { audienceId: audience.id } } },
    include: WITH_PARTS,
  });
  const named = remoteName && storedName(platformOf(destination.type), format, remoteName);
  const isNamed = remoteId !== undefined || named !== undefined;
  const there = syncs.filter((sync) => {
    const { id, name } = remoteOf(sync);
    return !isNamed || id === remoteId || foldName(name) === foldName(named ?? "");
  });
  const alike = there.filter(
    (sync) =>
      isDeepStrictEqual(formatOf(sync), format) &&
      (sendsChanges ?? sync.sendsChanges) === sync.sendsChanges,
  );
  const params = { name: destination.name };
  const nameOf = (sync: SyncRow): string => remoteOf(sync).name;
  if (alike.length > 1)
    throw new CorralError("sync.several", { ...params, remotes: alike.map(nameOf).join(", ") });
  // Someone who repeats a command with an option forgotten does not mean a second audience of the same IDs.
  const other = there.find((sync) => isNamed || idsOf(formatOf(sync))[0]?.idType === format.idType);
  if (alike.length === 0 && other)
    throw new CorralError("sync.differs", { ...params, remote: nameOf(other) });
  return alike[0];
}

export async function readSend(stores: Stores, actor: Actor, request: SendRequest): Promise<Send> {
  const catalog = await stores.catalog.read();
  const audience = catalog.requireAudience(request.audience);
  const destination = await findDestination(stores.db, request.destination);
  const platform = platformOf(destination.type);
  const {
    preset = platform.presets[0],
    idType = platform.idType,
    hash,
    moreIds,
    columns,
    options,
  } = request;
  const output = { preset, idType, hash, moreIds, columns, options };
  const format = checkFormat(catalog, output);
  await requireContents(stores, actor, format);
  checkOutput(destination, format, request);
  const send = { audience, destination, format };
  return { ...send, output, existing: await findExisting(stores.db, send, request) };
}

async function nameDelivery(db: Transaction, { audience, destination }: Send): Promise<string> {
  const stem = [...`${audience.name} → ${destination.name}`]
    .slice(0, LONGEST_DELIVERY_NAME / 2)
    .join("")
    .trim();
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem} (${number})`;
    if ((await db.delivery.count({ where: { foldedName: foldName(name) } })) === 0) return name;
  }
}

export async function sendAudience(
  stores: Stores,
  actor: Actor,
  request: SendRequest,
): Promise<StartedSync> {
  const send = await readSend(stores, actor, request);
  const { audience, destination, format, output, existing } = send;
  if (existing) {
    return existing.isApproved
      ? startSyncRun(stores, actor, { id: existing.id, runsDelivery: true })
      : awaitingApproval(existing);
  }
  const catalog = await stores.catalog.read();
  const place = await findPlace(stores, destination, format, audience.name, request);
  const delivery = {
    name: request.name ?? (await nameDelivery(stores.db, send)),
    audience: audience.id,
    arms: [],
    outputs: [output],
    schedule: request.schedule,
  };
  let started: StartedSync | undefined;
  await createDelivery(stores, actor, delivery, async (transaction, { id: deliveryId, jobId }) => {
    const { id: outputId } = await transaction.output.findFirstOrThrow({ where: { deliveryId } });
    started = await insertSync(transaction, actor, catalog, place, { outputId, after: jobId });
  });
  return started as StartedSync;
}
