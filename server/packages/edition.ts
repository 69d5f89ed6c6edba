// One set of files: members → suppressed → without this ID → lines.
import type { Transaction } from "../db/types";
import { type Holdouts, withHoldoutsBehind } from "../deliveries/holdouts";
import { holdersOf } from "../identifiers/select";
import { selectWithheld } from "../privacy/erasure/withheld";
import { findSuppressed } from "../privacy/suppression/users";
import { compileMembers } from "../rules/compile";
import type { SetNode } from "../rules/sets";
import { CorralError, isCorralError } from "../shared/errors";
import { HASH_NAMES, USER_ID_TYPE } from "../shared/identifiers";
import { type Notice, notice } from "../shared/notices";
import type { Figures, Format } from "../shared/packages";
import type { Run } from "../snapshots/run";
import { keepVersion } from "../versions/draft";
import { sql } from "../warehouse/sql";
import type { StoredFile } from "./files/store";
import { linesIn, writeFiles } from "./files/write";
import { type Recipe, recipeOf } from "./format";
import { findReachable, findWritten, selectLines, storedLines, storeLines } from "./lines";

export interface EditionOrder {
  readonly format: Format;
  readonly stem: string;
  readonly members: SetNode;
  /** The holdouts of the output's own delivery. */
  readonly heldOut: Holdouts;
  /** Those of the deliveries whose arms the members were taken from. */
  readonly holdoutIds: readonly string[];
  /** Whether the lines stay in the engine, for consumers' changes. */
  readonly keepsLines: boolean;
  /** The part of the job's progress that it takes. */
  readonly share: readonly [from: number, to: number];
}

export interface Edition {
  readonly edition: number;
  readonly linesId: number | null;
  readonly figures: Figures;
  readonly files: StoredFile[];
  readonly warnings: Notice[];
}

async function findConsenting(run: Run, { preset }: Recipe): Promise<SetNode> {
  const rule = run.catalog.workspace.consent.get(preset.key);
  try {
    return rule ? await run.plan(rule) : run.sets.everyone;
  } catch (cause) {
    // The cause may name a restricted tag.
    const isRuleAtFault = isCorralError(cause) && cause.status < 500;
    throw isRuleAtFault
      ? new CorralError("consent.broken", { preset: preset.name }, { cause })
      : cause;
  }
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
  const { sets, stores, catalog } = run;
  const {
    format,
    stem,
    members,
    keepsLines,
    share: [from, to],
  } = order;
  const recipe = recipeOf(catalog, format);
  const report = (done: number, step: Notice): void =>
    run.progress(from + (to - from) * done, step);

  report(0, notice("package.suppressing"));
  const listed = await findSuppressed(run);
  const barred = sets.or([listed, sets.not(await findConsenting(run, recipe))]);
  const allowed = sets.except(members, barred);
  const users = barred === sets.nobody ? allowed : sets.stored(await run.store("scratch", allowed));
  const { reachable, malformed } = await findReachable(run, recipe, users);
  const [total = 0, unlisted = 0, left = 0, membersWithId = 0] = await run.count(
    members,
    sets.except(members, listed),
    users,
    reachable,
  );

  const writing = notice("package.writing");
  report(0.1, writing);
  const bench = await run.bench("lines");
  const edition = bench.version;
  const { heldOut, warnings } = await withHoldoutsBehind(
    run,
    order.heldOut,
    order.holdoutIds,
    members,
  );
  const blocked = sets.or([barred, heldOut.users]);
  const isShared = format.idType !== USER_ID_TYPE;
  const digests = isShared ? await selectWithheld(run, format, heldOut.ids) : undefined;
  const guard = isShared && (blocked !== sets.nobody || digests) ? { blocked, digests } : undefined;
  const isStored = keepsLines || guard || recipe.preset.container.kind === "table";
  const { withheld } = isStored
    ? await storeLines(run, bench, recipe, users, guard)
    : { withheld: 0 };
  const files = await writeFiles(
    run,
    {
      layout: recipe,
      stem,
      lines: isStored ? storedLines(edition) : selectLines(run, recipe, users),
      onWritten: (ids) => report(0.4 + 0.6 * Math.min(1, ids / membersWithId), writing),
    },
    { columns: recipe.columns, users },
  );
  const lines = linesIn(files);
  if (format.idType === USER_ID_TYPE && lines !== left) {
    await run.requireNoNewErasure(stores.db);
    throw new CorralError("warehouse.incomplete", { found: lines, expected: left });
  }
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
    figures: {
      members: total,
      suppressed: total - left,
      withoutConsent: unlisted - left,
      withoutId: left - membersWithId,
      membersWithId,
      withheld,
      lines,
    },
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
  if (edition.linesId !== null) await keepVersion(transaction, edition.linesId, 0);
  await run.files.keep(transaction);
  return { ...edition, cleanOf: run.catalog.workspace.erasures, builtAt: new Date() };
}
