// What a restore does about the erasures and opt-outs that its backup knows nothing of.
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { type LedgerContents, surveyIfOwn } from "../../privacy/ledger/format";
import { writeLedger } from "../../privacy/ledger/keeper";
import { rememberOriginal } from "../../privacy/ledger/original";
import { type Replayed, replayLedger } from "../../privacy/replay-ledger";
import type { Manifest } from "./manifest";

/** A path, false for none, or nothing for the place where it was kept. */
export type LedgerChoice = string | false | undefined;

export interface LedgerPlaces {
  /** Those that exist, of which one is applied. */
  readonly found: readonly string[];
  /** Where the original may go on writing. */
  readonly kept: readonly string[];
}

export function findLedger(
  choice: LedgerChoice,
  { ledgerPaths }: Manifest,
  configured: string | undefined,
): LedgerPlaces | undefined {
  if (choice === false) return undefined;
  const kept = [...new Set([configured ? resolve(configured) : [], ledgerPaths].flat())];
  const places = choice === undefined ? kept : [resolve(choice)];
  const found = places.filter((place) => existsSync(place));
  if (found.length > 0) return { found, kept: [...new Set([...found, ...kept])] };
  throw new CorralError("ledger.missing", { place: places.join(", ") || "none" });
}

/** A copy on another disk may have fallen behind, and a new workspace may have taken over the old directory. */
async function chooseFullest(
  paths: readonly string[],
  workspace: string,
): Promise<LedgerContents & { path: string }> {
  const copies = [];
  for (const path of paths) {
    const contents = await surveyIfOwn(path, workspace);
    if (contents) copies.push({ ...contents, path });
  }
  const [fullest] = copies.sort((left, right) => right.keys.size - left.keys.size);
  if (!fullest) throw new CorralError("ledger.foreign", { place: paths.join(", ") });
  return fullest;
}

export interface AppliedLedger extends Omit<Replayed, "warnings"> {
  readonly path: string;
}

/** Also pauses the workspace, since the original may still be sending. */
export async function applyLedger(
  stores: Stores,
  places: LedgerPlaces | undefined,
): Promise<{ ledger: AppliedLedger | null; warnings: Notice[] }> {
  const { db } = stores;
  const { identity } = await db.workspace.update({
    where: { id: 1 },
    data: { pausedAt: new Date() },
  });
  if (!places) return { ledger: null, warnings: [notice("ledger.skipped")] };

  const { path, keys, size } = await chooseFullest(places.found, identity);
  for (const { key } of await db.ledgerEntry.findMany({ select: { key: true } })) {
    if (!keys.delete(key)) throw new CorralError("ledger.older", { place: path });
  }
  const isCutShort = (await stat(path)).size > size;
  const { warnings, ...figures } = await replayLedger(stores, path, keys);
  await writeLedger(stores);
  await rememberOriginal(stores.settings, places.kept);
  return {
    ledger: { path, ...figures },
    warnings: [...(isCutShort ? [notice("ledger.cutShort")] : []), ...warnings],
  };
}
