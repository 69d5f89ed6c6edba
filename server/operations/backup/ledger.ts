// What a restore does about the erasures and opt-outs that its backup knows nothing of.
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { writeLedger } from "../../privacy/ledger/copies";
import { surveyLedger } from "../../privacy/ledger/format";
import { type Replayed, replayLedger } from "../../privacy/ledger/replay";
import { CorralError } from "../../shared/errors";
import { type Notice, notice } from "../../shared/notices";
import type { Stores } from "../../stores";
import type { Manifest } from "./manifest";

/** A path, false for none, or nothing for the place where it was kept. */
export type LedgerChoice = string | false | undefined;

export function findLedger(
  choice: LedgerChoice,
  { ledgerPaths }: Manifest,
  configured: string | undefined,
): string | undefined {
  if (choice === false) return undefined;
  const places = choice === undefined ? [configured ?? [], ledgerPaths].flat() : [resolve(choice)];
  const found = places.find((place) => existsSync(place));
  if (found) return found;
  throw new CorralError("ledger.missing", { place: [...new Set(places)].join(", ") || "none" });
}

export interface AppliedLedger extends Omit<Replayed, "warnings"> {
  readonly path: string;
}

/** Also pauses the workspace, since the original may still be sending. */
export async function applyLedger(
  stores: Stores,
  path: string | undefined,
): Promise<{ ledger: AppliedLedger | null; warnings: Notice[] }> {
  const { db } = stores;
  const { identity } = await db.workspace.update({
    where: { id: 1 },
    data: { pausedAt: new Date() },
  });
  if (!path) return { ledger: null, warnings: [notice("ledger.skipped")] };

  const { keys, size } = await surveyLedger(path, identity);
  for (const { key } of await db.ledgerEntry.findMany({ select: { key: true } })) {
    if (!keys.delete(key)) throw new CorralError("ledger.older", { place: path });
  }
  const isCutShort = (await stat(path)).size > size;
  const { warnings, ...figures } = await replayLedger(stores, path, keys);
  await writeLedger(stores);
  return {
    ledger: { path, ...figures },
    warnings: [...(isCutShort ? [notice("ledger.cutShort")] : []), ...warnings],
  };
}
