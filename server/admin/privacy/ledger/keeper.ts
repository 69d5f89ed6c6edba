// Each instance keeps the ledger as a file outside the stores, where restoring them does not undo it.
import { existsSync } from "node:fs";
import { rename, stat, truncate, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { Stores } from "#kernel/stores";
import { screenNewUsers } from "#library/suppression/screen";
import type { Settings } from "#platform/config/settings";
import { flushDirectory } from "#platform/files/flush";
import { log } from "#platform/runtime/log";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { runEveryStep } from "#platform/runtime/steps";
import { type Notice, notice } from "#shared/notices";
import { noteConsentChanges } from "./consent";
import { linesOfEntry } from "./entries";
import { headingOf, type LedgerContents, surveyLedger } from "./format";

const LOOK_MS = 5000;
const FAILURE = "The ledger was not brought up to date";

/** The ledger's files: the one at `CORRAL_LEDGER`, if that is set, and then the one in the data directory. */
export function ledgerPaths({ dataDirectory, ledgerPath }: Settings): string[] {
  return [...(ledgerPath ? [ledgerPath] : []), join(dataDirectory, "ledger.jsonl")];
}

/** By path: what the file held after the last write, and how many entries the workspace had. */
const written = new Map<string, LedgerContents & { entries: number }>();
const oneAtATime = pLimit(1);

async function openLedgerFile(path: string, workspace: string): Promise<LedgerContents> {
  if (!existsSync(path)) {
    await writeFile(`${path}.new`, headingOf(workspace), { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
    await flushDirectory(dirname(path));
  }
  const contents = await surveyLedger(path, workspace);
  // An entry that a crash cut short is written again.
  if ((await stat(path)).size > contents.size) await truncate(path, contents.size);
  return contents;
}

async function updateLedgerFile(stores: Stores, path: string, workspace: string): Promise<void> {
  const { db } = stores;
  const known = written.get(path);
  const isAsLeft = known && known.size === (await stat(path).catch(() => undefined))?.size;
  if (isAsLeft && known.entries === (await db.ledgerEntry.count())) return;

  written.delete(path);
  const { keys } = isAsLeft ? known : await openLedgerFile(path, workspace);
  const entries = await db.ledgerEntry.findMany({ orderBy: { id: "asc" } });
  for (const entry of entries.filter(({ key }) => !keys.has(key))) {
    await writeFile(path, linesOfEntry(stores, entry), { flag: "a", flush: true });
    keys.add(entry.key);
  }
  written.set(path, { keys, size: (await stat(path)).size, entries: entries.length });
}

/** Appends what the files lack. */
export function writeLedger(stores: Stores): Promise<void> {
  return oneAtATime(async () => {
    const { identity, pausedAt } = await stores.db.workspace.findFirstOrThrow();
    // A trial restore may have the original's settings, and must not write in the original's ledger.
    const paths = ledgerPaths(stores.settings).slice(pausedAt ? -1 : 0);
    await runEveryStep(paths.map((path) => () => updateLedgerFile(stores, path, identity)));
  });
}

/** For a job whose change has committed, and so must not fail now. */
export function tryToWriteLedger(stores: Stores): Promise<Notice[]> {
  return writeLedger(stores).then(
    () => [],
    (error: Error) => [notice("ledger.notWritten", { reason: error.message })],
  );
}

/** Also enters the opt-outs that come with data, and so have no job of their own. */
export function updateLedger(stores: Stores): Promise<void> {
  return runEveryStep([
    () => screenNewUsers(stores),
    () => noteConsentChanges(stores),
    () => writeLedger(stores),
  ]);
}

export function startLedgerKeeper(stores: Stores): Poller {
  const poller = startPolling(LOOK_MS, FAILURE, () => updateLedger(stores), { firstPauseMs: 0 });
  return {
    async stop() {
      await poller.stop();
      await updateLedger(stores).catch((error: unknown) => log.warn({ err: error }, FAILURE));
    },
  };
}
