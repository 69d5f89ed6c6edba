import { requireCountry } from "#engine/identifiers/phones";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import { withAllParts } from "#engine/searches/kept";
import type { Actor } from "#kernel/actor/actor";
import type { Catalog, CatalogAudience, CatalogIdentifierType } from "#kernel/catalog/catalog";
import { refuseIfLockDependsOn } from "#kernel/catalog/locks";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { finishBySavingMembers } from "#library/audiences/save-members";
import { findTarget } from "#library/audiences/write-version";
import { isRounded } from "#platform/warehouse/cells";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { ListMode, ListResult } from "#shared/lists";
import { type Notice, notice } from "#shared/notices";
import { foldName } from "#shared/text";
import { findStakes } from "../../withdrawals/stakes";
import { type ListFile, openList, stageEntries, whichColumn } from "./entries";
import { findListType } from "./id-type";
import { type ListImport, listImportSchema } from "./input";
import { type Match, matchEntries } from "./match";
import { keepUnmatched } from "./unmatched";

function findType(catalog: Catalog, idType: string): CatalogIdentifierType | undefined {
  if (idType === USER_ID_TYPE) return undefined;
  const type = catalog.requireIdentifierType(idType);
  if (catalog.loadedForms(type).length === 0)
    throw new CorralError("list.noIdentifiers", { type: idType });
  return type;
}

function checkMode(mode: ListMode, existing: CatalogAudience | undefined): void {
  if (!existing) return;
  const { name, members } = existing;
  if (mode === "create") throw new CorralError("list.exists", { name });
  if (mode === "append" && !members) throw new CorralError("list.appendToRule", { name });
}

interface Tally {
  rows: number;
  matched: number;
  warnings: Notice[];
  /** A FROM clause with the entries that matched nobody. */
  unmatched: Sql;
}

async function tally(bench: Workbench, list: ListFile, entries: Sql, match: Match): Promise<Tally> {
  // A bitmap, since a set of as many numbers would take a hundred times the memory.
  const isMatched = sql`bitmapContains((SELECT groupBitmapState(line) FROM ${match.lines}), line)`;
  type Figures = Record<"lines" | "matched" | "first" | "firstMatched" | "rounded", number>;
  const { lines, matched, first, firstMatched, rounded } = await bench.row<Figures>(sql`
    SELECT count() AS lines, countIf(hit) AS matched, min(line) AS first,
      argMin(hit, line) AS firstMatched, countIf(NOT hit AND ${isRounded(sql`entry`)}) AS rounded
    FROM (SELECT line, entry, ${isMatched} AS hit FROM ${entries})`);
  if (matched === 0 && list.cells) throw whichColumn(list.cells);
  const heading = firstMatched ? undefined : list.heading;
  const headings = Number(heading !== undefined);
  if (lines <= headings) throw new CorralError("list.noEntries");
  const unreadable = match.unreadablePhones - headings;
  return {
    rows: lines - headings,
    matched,
    warnings: [
      heading !== undefined && notice("list.heading", { text: heading.slice(0, 60) }),
      matched === 0 && notice("list.nothingMatched"),
      rounded > 0 && notice("list.roundedEntries", { count: rounded }),
      unreadable > 0 && notice("list.unreadablePhones", { count: unreadable }),
    ].filter((warning) => warning !== false),
    unmatched: sql`(SELECT * FROM ${entries} WHERE line >= ${first + headings} AND NOT ${isMatched})`,
  };
}

async function importList(context: JobContext, input: ListImport): Promise<ListResult> {
  const { stores, actor, progress } = context;
  const { name, description, expectedVersion, idType = USER_ID_TYPE, mode } = input;
  const catalog = await stores.catalog.read();
  const type = findType(catalog, idType);
  const country = input.country ?? catalog.workspace.defaultCountry;
  const list = await openList(stores, catalog, input);

  return withWorkbench(context, catalog, "scratch", async (bench) => {
    const reading = notice("list.reading");
    const staged = await stageEntries(bench, list, (share) => progress(0.3 * share, reading));
    const { entries } = staged;
    progress(0.3, notice("list.matching"));
    const region = country ? requireCountry(country) : undefined;
    const match = await matchEntries(bench, entries, type, region);

    progress(0.85, notice("list.saving"));
    const { rows, matched, warnings, unmatched } = await tally(bench, list, entries, match);
    const report = { rows, matched, unmatched: rows - matched, users: match.users.users };
    const kept = await keepUnmatched(bench, actor, unmatched);
    const { fileName } = list.file.upload;
    return finishBySavingMembers(context, {
      name,
      description,
      expectedVersion,
      origin: { type: "list", fileName, idType, mode, ...report, ...kept },
      async choose(sets, existing) {
        checkMode(mode, existing);
        if (existing && mode === "replace" && matched === 0) {
          throw new CorralError("list.emptyReplacement", { name: existing.name, rows, idType });
        }
        const earlier = mode === "append" && existing?.members ? [existing.members] : [];
        // An opt-out by a merged user is one for each of their IDs, also after an undo.
        const isOptOut = existing && findStakes(catalog).objectors.has(existing.id);
        const users = isOptOut
          ? await bench.store("scratch", await withAllParts(bench, bench.sets.stored(match.users)))
          : match.users;
        return sets.merge([users, ...earlier].map((set) => sets.known(set)));
      },
      extra: { ...report, warnings: [...warnings, ...staged.warnings] },
    });
  });
}

export const importListJob = defineJob({
  kind: "import-list",
  lane: "interactive",
  scope: "audiences:write",
  input: listImportSchema,
  run: importList,
});

/** Refuses at once whatever the name and the file's first rows already show to be wrong. */
export async function startListImport(
  stores: Stores,
  actor: Actor,
  request: ListImport,
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  const { existing } = findTarget(catalog, request);
  checkMode(request.mode, existing);
  if (existing) refuseIfLockDependsOn(catalog, [existing]);
  const idType = foldName(request.idType ?? (await findListType(stores.db, existing)));
  const input = { ...request, idType };
  findType(catalog, input.idType);
  if (input.country !== undefined) requireCountry(input.country);
  await openList(stores, catalog, input);
  return startJob(stores, actor, importListJob, input, input.name);
}
