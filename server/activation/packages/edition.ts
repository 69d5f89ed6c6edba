// One set of files, as a package is built or rebuilt.

import { holdersOf } from "#engine/identifiers/select";
import type { Run } from "#engine/layers/run";
import { atOnce, inSlices } from "#engine/layers/slices";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { compileMembers } from "#engine/rules/compile";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Transaction } from "#platform/db/types";
import { type Sql, sql } from "#platform/warehouse/sql";
import { HASH_NAMES, USER_ID_TYPE } from "#shared/identifiers";
import { type Notice, notice } from "#shared/notices";
import type { Figures } from "#shared/packages";
import type { StoredFile } from "./files/store";
import { linesIn, writeFiles } from "./files/write";
import { findWritten, selectLines, storedLines, storeLines } from "./lines";
import { findOptOuts } from "./opt-outs";
import { type Contents, findRecipients, type IdSupply, type Recipients } from "./recipients";
import { storeIds, storeRows } from "./rows";

export interface EditionOrder extends Contents {
  readonly stem: string;
  /** Whether the lines stay in the engine, for consumers' changes. */
  readonly keepsLines: boolean;
  /** The stretch of the job's progress bar that writing it fills. */
  readonly share: readonly [from: number, to: number];
}

export interface Edition {
  readonly edition: number;
  readonly linesId: number | null;
  readonly optOutState: string | null;
  readonly figures: Figures;
  readonly files: StoredFile[];
  readonly warnings: Notice[];
}

/** Of malformed IDs, and of imported digests, which cannot be normalised again nor turned into another kind. */
async function warnOfIds(
  run: Run,
  { recipe, users, reachable, malformed }: IdSupply,
  sharesRow: boolean,
): Promise<Notice[]> {
  const { sets } = run;
  const named = { type: recipe.format.idType, preset: recipe.preset.name };
  const [asGiven, leftOut] = sharesRow
    ? (["package.digestsOfTypeAsGiven", "package.digestsOfTypeLeftOut"] as const)
    : (["package.digestsAsGiven", "package.digestsLeftOut"] as const);
  const warnings =
    malformed > 0 ? [notice("package.malformed", { count: malformed, ...named })] : [];
  for (const type of recipe.loaded) {
    const isUsed = recipe.usable.includes(type);
    if (!type.hash || (isUsed && !recipe.rule)) continue;
    const holders = sets.and([users, holdersOf(type, sets, false)]);
    const [count = 0] = await run.count(isUsed ? holders : sets.except(holders, reachable));
    const params = { count, hash: HASH_NAMES[type.hash], ...named };
    if (count > 0) warnings.push(notice(isUsed ? asGiven : leftOut, params));
  }
  return warnings;
}

/** Returns a FROM clause with each `line`. Single IDs go straight to their files where nothing needs them stored. */
async function prepareLines(
  bench: Workbench,
  { recipe, ids, figures }: Recipients,
  keepsLines: boolean,
): Promise<{ lines: Sql; withheld: number }> {
  const stored = storedLines(bench.allocation);
  const slicer = keepsLines ? inSlices : atOnce;
  const [only, another] = ids;
  if (only && !another) {
    const { users, guard } = only;
    if (!keepsLines && !guard && recipe.preset.container.kind !== "table") {
      return { lines: selectLines(bench, only.recipe, users), withheld: 0 };
    }
    const keepsCodes = keepsLines || recipe.columns.length > 0;
    return {
      lines: stored,
      ...(await storeLines(bench, only.recipe, users, guard, { keepsCodes, slicer })),
    };
  }
  const { types, withheld } = await storeIds(bench, ids, slicer);
  const userIds = types.find((type) => type.recipe.format.idType === USER_ID_TYPE)?.lines;
  if (userIds) {
    await bench.requireComplete(
      await bench.countRows(userIds),
      figures.members - figures.suppressed,
    );
  }
  await storeRows(bench, types, slicer);
  return { lines: stored, withheld };
}

/** The lines that a package would have, under a draft allocation, with no files. */
export async function draftLines(
  run: Run,
  contents: Contents,
): Promise<Pick<Edition, "figures" | "warnings"> & { linesId: number }> {
  const optOuts = await findOptOuts(run, contents.format, contents.members);
  const recipients = await findRecipients(run, contents, optOuts);
  const { ids, figures, warnings } = recipients;
  const bench = await openWorkbench(run, "lines");
  const { lines, withheld } = await prepareLines(bench, recipients, true);
  const ofIds = await Promise.all(ids.map((id) => warnOfIds(run, id, ids.length > 1)));
  return {
    linesId: bench.allocation,
    figures: { ...figures, withheld, lines: await bench.countRows(lines) },
    warnings: [...warnings, ...ofIds.flat()],
  };
}

export async function writeEdition(run: Run, order: EditionOrder): Promise<Edition> {
  const { format, stem, members, keepsLines } = order;
  const { stores } = run;
  const [from, to] = order.share;
  const report = (done: number, step: Notice): void =>
    run.progress(from + (to - from) * done, step);

  report(0, notice("package.suppressing"));
  const optOuts = await findOptOuts(run, format, members);
  const recipients = await findRecipients(run, order, optOuts);
  const { recipe, users, reachable, ids, figures, warnings } = recipients;
  const sharesRow = ids.length > 1;
  const left = figures.members - figures.suppressed;

  const writing = notice("package.writing");
  report(0.1, writing);
  const bench = await openWorkbench(run, "lines");
  const edition = bench.allocation;
  const { lines: selected, withheld } = await prepareLines(bench, recipients, keepsLines);
  const files = await writeFiles(
    run,
    {
      layout: recipe,
      stem,
      lines: selected,
      onWritten: (done) => report(0.4 + 0.6 * Math.min(1, done / figures.membersWithId), writing),
    },
    { columns: recipe.columns, users },
  );
  const lines = linesIn(files);
  if (!sharesRow && format.idType === USER_ID_TYPE) await run.requireComplete(lines, left);
  const exposed = withheld > 0 ? await findWritten(run, edition) : reachable;
  await stores.warehouse.runOnEveryShard(
    sql`INSERT INTO exposures SELECT ${edition}, today(), bucket, members
      FROM (${compileMembers(exposed, stores.warehouse.buckets, { from: 0, to: 2 ** 32 })})
      WHERE bitmapCardinality(members) > 0`,
    run.options,
  );

  const { minimum = 0 } = format.options;
  const preset = recipe.preset.name;
  const tooFew = sharesRow ? "package.rowsBelowMinimum" : "package.belowMinimum";
  return {
    edition,
    linesId: keepsLines ? edition : null,
    files,
    optOutState: optOuts.state,
    figures: { ...figures, withheld, lines },
    warnings: [
      ...warnings,
      ...recipe.columns.flatMap(({ key, tag }) =>
        tag ? [] : notice("package.columnGone", { tag: key }),
      ),
      ...(lines < minimum ? [notice(tooFew, { lines, minimum, preset })] : []),
      ...(await Promise.all(ids.map((id) => warnOfIds(run, id, sharesRow)))).flat(),
    ],
  };
}

/** Part of the run's commit. Returns the columns of the package's row. */
export async function keepEdition(
  transaction: Transaction,
  run: Run,
  edition: Edition,
): Promise<Edition & { cleanOf: number; builtAt: Date }> {
  if (edition.linesId !== null) await keepAllocation(transaction, edition.linesId, 0);
  await run.files.keep(transaction);
  return { ...edition, cleanOf: run.catalog.workspace.erasures, builtAt: new Date() };
}
