// Uploads the files that a link would serve, and keeps the same record of them.

import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import type { JobContext } from "#kernel/jobs/context";
import type { Holding } from "#platform/db/generated/client";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { figuresSchema } from "#shared/packages";
import { writeChanges } from "../../links/changes";
import { findDifference, NO_LINES } from "../../links/difference";
import { addDoubt, listHoldings, lockLink, settle } from "../../links/holdings";
import { type StoredFile, storedFilesSchema } from "../../packages/files/store";
import { linesIn, writeFiles } from "../../packages/files/write";
import { layoutOf } from "../../packages/format";
import { storedLines } from "../../packages/lines";
import type { FileSender, FileSending } from "../../platforms/kit/define";
import { beginPackage, type Goal } from "../state/goal";
import { type Counts, logAccepted } from "../state/log";
import type { Pace } from "../state/pace";
import { type OpenSync, type SyncRow, updateOwn } from "../state/record";
import { fillPattern, renamed, stemOfName } from "./names";

export interface FileOrder {
  readonly sync: SyncRow;
  readonly destination: OpenSync;
  readonly sending: FileSending<Record<string, unknown>>;
  readonly goal: Goal;
  readonly pace: Pace;
}

interface Upload {
  /** In order, under the names that they get. */
  readonly files: StoredFile[];
  readonly counts: Counts;
}

function under(stem: string, files: readonly StoredFile[]): StoredFile[] {
  return files.map((file) => ({ ...file, name: renamed(file.name, stem) }));
}

/** A reader that goes by name, or by time, meets the remove file first. */
async function listChanges(run: Run, order: FileOrder, holdings: Holding[]): Promise<Upload> {
  const { format, remote } = order.destination.target;
  const changes = await writeChanges(run, format, order.goal.served?.linesId ?? null, holdings);
  const stem = fillPattern(remote.name, run.now, changes.linesId);
  const files = [
    ...under(`${stem}-1-remove`, changes.remove),
    ...under(`${stem}-2-add`, changes.add),
  ];
  return {
    files: files.filter(({ lines }) => lines > 0),
    counts: { added: linesIn(changes.add), removed: linesIn(changes.remove), changed: 0 },
  };
}

/** A package keeps its name through opt-outs, so that the file which holds them is replaced. */
async function listPackage(run: Run, order: FileOrder, holdings: Holding[]): Promise<Upload> {
  const { format, remote } = order.destination.target;
  const { served } = order.goal;
  const bench = await openWorkbench(run, "scratch");
  const wanted = served?.linesId ? storedLines(served.linesId) : NO_LINES;
  const changes = await findDifference(bench, wanted, holdings);
  const counts = await bench.row<Counts>(
    sql`SELECT countIf(isAdded) AS added, countIf(NOT isAdded) AS removed, 0 AS changed FROM ${changes}`,
  );
  if (served) {
    const stem = fillPattern(remote.name, served.createdAt, served.snapshotId ?? 0);
    return { files: under(stem, storedFilesSchema.parse(served.files)), counts };
  }
  const columns = format.columns.map((key) => ({ key, tag: run.catalog.findTag(key) }));
  const empty = await writeFiles(
    run,
    { layout: layoutOf(format), stem: "empty", lines: NO_LINES },
    { columns, users: run.sets.nobody },
  );
  return { files: under(fillPattern(remote.name, run.now, bench.allocation), empty), counts };
}

/**
 * Earlier packages go, since opt-outs would not reach them. Writing those again instead would make a reader take an
 * old audience for the newest. Even an archive loses the surplus parts of a package that is replaced.
 */
function listOutdated({ sync, destination }: FileOrder, files: readonly StoredFile[]): string[] {
  const names = files.map(({ name }) => name);
  const others = sync.fileNames.filter((name) => !names.includes(name));
  if (!destination.access.settings.keepsEarlierPackages) return others;
  const stems = names.map(stemOfName);
  return others.filter((name) => stems.includes(stemOfName(name)));
}

async function upload(run: Run, order: FileOrder, files: readonly StoredFile[]): Promise<void> {
  const { sync, destination, sending, pace } = order;
  // Each try has a connection of its own, since the last one may be what failed.
  const withSender = (work: (sender: FileSender) => Promise<void>): Promise<void> =>
    pace.call(async () => {
      const sender = await sending.open(destination.access, sync.id);
      await work(sender).finally(() => sender.close());
    });
  for (const [index, { key, name }] of files.entries()) {
    pace.fraction = 0.2 + (0.8 * index) / files.length;
    run.progress(pace.fraction, notice("sync.uploading", { file: index + 1, files: files.length }));
    await withSender(async (sender) => {
      const bytes = await run.stores.files.read(key);
      await sender.put(name, bytes).finally(() => bytes.destroy());
    });
  }
  for (const name of listOutdated(order, files)) await withSender((sender) => sender.remove(name));
}

export function sendFiles(context: JobContext, order: FileOrder): Promise<void> {
  const { sync, goal } = order;
  const { served } = goal;
  const { db } = context.stores;
  const linesId = served?.linesId ?? null;
  context.progress(0, notice("sync.planning"));
  return withRun(context, async (run) => {
    // A package without its lines would pass for one of nobody.
    if (served?.linesId === null) throw new CorralError("link.rebuilding");
    const holdings = await listHoldings(db, sync.id);
    const [held, another] = holdings;
    if (held?.certain && !another && held.linesId === linesId) return;
    const { files, counts } = await (sync.sendsChanges ? listChanges : listPackage)(
      run,
      order,
      holdings,
    );
    const fileNames = sync.sendsChanges ? [] : files.map(({ name }) => name);

    await db.$transaction(async (transaction) => {
      // A pause stays at the last package that arrived, so only a first one is recorded this early.
      if (served && !sync.packageId) await beginPackage(transaction, sync, served);
      await updateOwn(transaction, sync, {
        fileNames: [...new Set([...sync.fileNames, ...fileNames])],
      });
      await addDoubt(transaction, await lockLink(transaction, sync.id), { linesId });
    });
    await upload(run, order, files);
    await db.$transaction(async (transaction) => {
      if (served) await beginPackage(transaction, sync, served);
      const members = served ? figuresSchema.parse(served.figures).lines : 0;
      await updateOwn(transaction, sync, { fileNames, members });
      await settle(transaction, await lockLink(transaction, sync.id), linesId);
      await logAccepted(transaction, run, sync, context.jobId, counts);
    });
  });
}
