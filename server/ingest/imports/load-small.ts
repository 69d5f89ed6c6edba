// A small file in which nothing is amiss needs no scratch tables: Node reads it, and it becomes a small layer.
import { codeUsers } from "#engine/dictionary/code-users";
import { requireCountry } from "#engine/identifiers/phones";
import { type HeldValue, identityOfValue } from "#engine/layers/small/columns";
import { HeldValues } from "#engine/layers/small/held-values";
import type { SmallLoad } from "#engine/layers/small/write";
import type { Catalog } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { takeTurns } from "#platform/runtime/turns";
import { IMPORT_LIMITS, type UserImport } from "#shared/imports";
import { type Notice, notice } from "#shared/notices";
import { foldValue } from "#shared/spelling";
import { isoDay } from "#shared/values";
import { needsCare } from "../publishing/publish-small";
import type { ColumnPlan } from "./columns";
import { settleKinds } from "./kinds";
import { kindWarnings, type Loaded } from "./load-staged";
import {
  ONLY_TEXT,
  type Readings,
  readInEngine,
  readPlainly,
  type Spelling,
  toEvidence,
} from "./small-readings";
import { type Row, readIdentifiers, readRows, textsOf } from "./small-rows";
import type { UsersFile } from "./users-file";
import type { SettledTag } from "./values";
import { refuseVersionsAsNumbers } from "./versions";

export interface SmallFile extends Omit<Loaded, "newLayer"> {
  readonly load: SmallLoad;
}

/** For each of the plan's tags, its spellings in the order in which they first appear. */
async function readSpellings(
  { stores, signal }: WriteContext,
  { workspace }: Catalog,
  { tags }: ColumnPlan,
  rows: readonly Row[],
): Promise<Spelling[][]> {
  const readings = new Map<string, Readings | undefined>();
  const turns = takeTurns();
  const counted: Map<string, number>[] = [];
  for (const tag of tags) {
    if (turns.isOver()) await turns.next();
    const counts = new Map<string, number>();
    for (const row of rows)
      for (const text of textsOf(row, tag)) counts.set(text, (counts.get(text) ?? 0) + 1);
    for (const text of tag.kind === "choice" ? [] : counts.keys())
      if (!readings.has(text)) readings.set(text, readPlainly(text));
    counted.push(counts);
  }
  const unusual = [...readings].flatMap(([text, known]) => (known ? [] : text));
  const asked = await readInEngine(stores.warehouse, unusual, workspace.timeZone, { signal });
  return counted.map((counts, index) =>
    [...counts].map(([text, cells]) => {
      const own =
        tags[index]?.kind === "choice" ? undefined : (readings.get(text) ?? asked.get(text));
      return { ...(own ?? ONLY_TEXT), text, cells };
    }),
  );
}

/** The twin of `selectInterpreted`. Nothing if the spelling does not fit the tag's kind. */
function interpret(
  { kind, reading, caseSensitive }: SettledTag,
  spelling: Spelling,
): HeldValue | undefined {
  const { text } = spelling;
  if (Buffer.byteLength(text) > IMPORT_LIMITS.valueBytes) return undefined;
  if (reading === "text")
    return {
      number: "0",
      key: foldValue(text, caseSensitive),
      label: text,
    };
  const parsed = spelling[reading] ?? (kind === "date" ? spelling.compactDay : null);
  if (parsed === null) return undefined;
  const number = String(parsed);
  return {
    number,
    key: "",
    label: kind === "date" ? isoDay(Number(parsed)) : kind === "number" ? number : text,
  };
}

/** Each row's values. Of the spellings of one value, the first counts. */
function readValues(
  tag: SettledTag,
  spellings: readonly Spelling[],
  rows: readonly Row[],
): HeldValue[][] | undefined {
  const byIdentity = new Map<string, HeldValue>();
  const byText = new Map<string, HeldValue>();
  for (const spelling of spellings) {
    if (spelling.notApplicable && tag.kind !== "choice") continue;
    const read = interpret(tag, spelling);
    if (!read) return undefined;
    const value = byIdentity.get(identityOfValue(read)) ?? read;
    byIdentity.set(identityOfValue(read), value);
    byText.set(spelling.text, value);
  }
  return rows.map((row) => [
    ...new Set(textsOf(row, tag).flatMap((text) => byText.get(text) ?? [])),
  ]);
}

/** Gives what `loadStaged` would, or nothing if the file is large or needs that path's care. */
export async function loadSmall(
  context: WriteContext,
  catalog: Catalog,
  { file, widePlan: plan }: UsersFile,
  input: UserImport,
): Promise<SmallFile | undefined> {
  const { stores, signal } = context;
  // The engine trims a cell before it splits it, which matters only to a separator with a space in it.
  if (
    !plan ||
    input.addIdentifiers ||
    input.match ||
    /\s/.test(input.multiSeparator) ||
    needsCare(catalog, plan.tags)
  )
    return undefined;
  const { ids, rows } = (await readRows(file, plan, stores.settings.smallLoadCells)) ?? {};
  if (!ids || !rows) return undefined;

  const spellings = await readSpellings(context, catalog, plan, rows);
  const evidence = plan.tags.flatMap(({ field }, index) =>
    spellings[index]?.length ? toEvidence(field, spellings[index]) : [],
  );
  refuseVersionsAsNumbers(plan.tags, evidence);
  const tags: { tag: SettledTag; cells: HeldValue[][] }[] = [];
  const turns = takeTurns();
  const blanks: Notice[] = [];
  for (const [index, tag] of settleKinds(plan.tags, evidence, file.conventions).entries()) {
    if (turns.isOver()) await turns.next();
    const cells = readValues(tag, spellings[index] ?? [], rows);
    if (!cells) return undefined;
    const isBlank =
      plan.tags[index]?.kind === undefined && cells.every((values) => values.length === 0);
    if (isBlank) blanks.push(notice("import.blankColumn", { column: tag.name }));
    else tags.push({ tag, cells });
  }

  const region = input.country ?? catalog.workspace.defaultCountry;
  const country = region ? requireCountry(region) : undefined;
  const identifiers = plan.identifiers.map((field) => ({ field, cells: [] as HeldValue[][] }));
  for (const { field, cells } of identifiers) {
    for (const row of rows) {
      if (turns.isOver()) await turns.next();
      const values = readIdentifiers(row, plan, field, country);
      if (!values) return undefined;
      cells.push(values);
    }
  }

  // Another writer of new users may keep this waiting.
  context.progress(0.5, notice("import.writingUsers", { done: 0, rows: rows.length }));
  const users = await codeUsers(stores, ids, signal);
  if (users.erased.size > 0) return undefined;
  const codes = ids.flatMap((id) => users.codes.get(id) ?? []);
  const byCode = (cells: readonly HeldValue[][]): Map<number, HeldValue[]> =>
    new Map(codes.map((code, place) => [code, cells[place] ?? []]));
  return {
    load: {
      readAt: catalog.workspace,
      codes,
      held: new HeldValues(stores, catalog),
      tags: tags.map(({ tag: { name, kind, caseSensitive, separator }, cells }) => ({
        name,
        kind,
        caseSensitive,
        multiple: separator !== undefined,
        given: byCode(cells),
      })),
      identifiers: identifiers.map(({ field: { type }, cells }) => ({
        type,
        given: byCode(cells),
      })),
    },
    rows: rows.length,
    rejected: 0,
    erasedRows: 0,
    rejectedFile: undefined,
    warnings: [...plan.warnings, ...kindWarnings(plan, evidence), ...blanks],
  };
}
