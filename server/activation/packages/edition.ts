// One set of files, as a package is built or rebuilt.

import { holdersOf } from "#engine/identifiers/select";
import type { Run } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { compileMembers } from "#engine/rules/compile";
import type { SetNode } from "#engine/rules/sets";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Transaction } from "#platform/db/types";
import { sql } from "#platform/warehouse/sql";
import { HASH_NAMES, USER_ID_TYPE } from "#shared/identifiers";
import { type Notice, notice } from "#shared/notices";
import type { Figures } from "#shared/packages";
import type { StoredFile } from "./files/store";
import { linesIn, writeFiles } from "./files/write";
import type { Recipe } from "./format";
import { findWritten, selectLines, storedLines, storeLines } from "./lines";
import { findOptOuts } from "./opt-outs";
import { type Contents, findRecipients } from "./recipients";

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

/** Digests that were imported cannot be normalised again, nor turned into another kind. */
async function warnOfDigests(
  run: Run,
  recipe: Recipe,
  users: SetNode,
  reachable: SetNode,
): Promise<Notice[]> {
  const { sets } = run;
  const warnings: Notice[] = [];
  for (const type of recipe.loaded) {
    const isUsed = recipe.usable.includes(type);
    if (!type.hash || (isUsed && !recipe.rule)) continue;
    const holders = sets.and([users, holdersOf(type, sets, false)]);
    const [count = 0] = await run.count(isUsed ? holders : sets.except(holders, reachable));
    const params = { count, hash: HASH_NAMES[type.hash], preset: recipe.preset.name };
    if (count > 0)
      warnings.push(notice(isUsed ? "package.digestsAsGiven" : "package.digestsLeftOut", params));
  }
  return warnings;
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
  const { recipe, users, reachable, malformed, guard, figures, warnings } = recipients;
  const left = figures.members - figures.suppressed;

  const writing = notice("package.writing");
  report(0.1, writing);
  const bench = await openWorkbench(run, "lines");
  const edition = bench.allocation;
  const isStored = keepsLines || guard || recipe.preset.container.kind === "table";
  const { withheld } = isStored
    ? await storeLines(run, bench, recipe, users, guard, keepsLines)
    : { withheld: 0 };
  const files = await writeFiles(
    run,
    {
      layout: recipe,
      stem,
      lines: isStored ? storedLines(edition) : selectLines(run, recipe, users),
      onWritten: (ids) => report(0.4 + 0.6 * Math.min(1, ids / figures.membersWithId), writing),
    },
    { columns: recipe.columns, users },
  );
  const lines = linesIn(files);
  if (format.idType === USER_ID_TYPE) await run.requireComplete(lines, left);
  const exposed = withheld > 0 ? await findWritten(run, edition) : reachable;
  await stores.warehouse.runOnEveryShard(
    sql`INSERT INTO exposures SELECT ${edition}, today(), bucket, members
      FROM (${compileMembers(exposed, stores.warehouse.buckets, { from: 0, to: 2 ** 32 })})
      WHERE bitmapCardinality(members) > 0`,
    run.options,
  );

  const { minimum = 0 } = format.options;
  const preset = recipe.preset.name;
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
      ...(lines < minimum ? [notice("package.belowMinimum", { lines, minimum, preset })] : []),
      ...(malformed > 0
        ? [notice("package.malformed", { count: malformed, type: format.idType, preset })]
        : []),
      ...(await warnOfDigests(run, recipe, users, reachable)),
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
