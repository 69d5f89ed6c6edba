import { type Hash, hashedTypeKey } from "@/server/shared/identifiers";
import type { Preview, PreviewRequest, PreviewTable, UserImport } from "@/server/shared/imports";
import type { Match } from "@/server/shared/matching";
import type { TagKind } from "@/server/shared/tags";

type PreviewColumn = Preview["columns"][number];

export interface ColumnChoice {
  use: "tag" | "skip" | `identifier:${string}`;
  /** `auto` leaves it to the import, which sees the whole column and not only the preview. */
  kind: TagKind | "multiple" | "auto";
  caseSensitive: boolean;
  /** For identifiers that come already hashed. */
  hash: Hash | "raw";
}

export type IdChoice = "rows" | `column:${string}`;

/** Only what the person has changed, so that it survives a new preview and a failed import. */
export interface Choices {
  id?: IdChoice;
  match?: Match | undefined;
  columns: ReadonlyMap<string, Partial<ColumnChoice>>;
  multiSeparator: string;
  replace?: boolean;
  identifiersOnly?: boolean;
  addIdentifiers?: boolean;
  sameRows?: boolean;
}

export const NO_CHOICES: Choices = { columns: new Map(), multiSeparator: "|" };

interface SampledColumn extends PreviewColumn {
  cells: string[];
}

export interface PlannedColumn extends SampledColumn, ColumnChoice {
  isId: boolean;
}

/** What the import will do: the preview's suggestions, overridden by the person's choices. */
export interface Plan {
  id: IdChoice | undefined;
  /** Set if the ID column holds identifiers. */
  match: Match | undefined;
  /** The columns that may hold the user ID. */
  idColumns: string[];
  /** For a row per user and tag, `columns` are the ID and the tags of the first rows. */
  isLong: boolean;
  columns: PlannedColumn[];
  multiSeparator: string;
  /** Undefined while the file would change existing data and nobody has said how. */
  replace: boolean | undefined;
  identifiersOnly: boolean;
  addIdentifiers: boolean;
  sameRows: boolean | undefined;
}

export function kindOf({
  kind,
  multiple,
}: {
  kind: TagKind;
  multiple: boolean;
}): TagKind | "multiple" {
  return multiple ? "multiple" : kind;
}

function planId(columns: PreviewColumn[], chosen: IdChoice | undefined): IdChoice | undefined {
  if (chosen === "rows" || columns.some(({ name }) => `column:${name}` === chosen)) return chosen;
  const likely = columns.find((column) => column.likelyId);
  return likely && `column:${likely.name}`;
}

function withCells({ columns, rows }: PreviewTable): SampledColumn[] {
  return columns.map((column, index) => ({
    ...column,
    cells: rows.map((row) => row[index] ?? ""),
  }));
}

function listColumns(
  preview: Preview,
  chosen: IdChoice | undefined,
): Pick<Plan, "id" | "idColumns"> & { columns: SampledColumn[] } {
  const { long } = preview;
  const own = withCells(preview).filter(
    ({ name }) =>
      name !== "" &&
      name !== long?.tag &&
      name !== long?.value &&
      !long?.dimensions?.includes(name),
  );
  const idColumns = own.map(({ name }) => name);
  if (!long) return { id: planId(own, chosen), idColumns, columns: own };
  const only: IdChoice | undefined = own.length === 1 ? `column:${idColumns[0]}` : undefined;
  const id = only ?? planId(own, chosen === "rows" ? undefined : chosen);
  return {
    id,
    idColumns,
    columns: [...own.filter(({ name }) => id === `column:${name}`), ...withCells(long.tags)],
  };
}

function planColumn(
  column: SampledColumn,
  isId: boolean,
  mayBeTag: boolean,
  chosen: Partial<ColumnChoice> = {},
): PlannedColumn {
  const use =
    chosen.use ?? (column.likelyIdentifier ? `identifier:${column.likelyIdentifier}` : "tag");
  return {
    ...column,
    isId,
    // The ID column can be an identifier as well, but never a tag.
    use: (isId || !mayBeTag) && use === "tag" ? "skip" : use,
    kind: column.existing
      ? kindOf(column.existing)
      : (chosen.kind ?? (column.likelyMultiple ? "multiple" : "auto")),
    caseSensitive: !column.existing && (chosen.caseSensitive ?? false),
    hash: chosen.hash ?? "raw",
  };
}

export function identifierTypeOf({ use }: ColumnChoice): string | undefined {
  return use.match(/^identifier:(.+)$/)?.[1];
}

export function planImport(preview: Preview, choices: Choices, loadedTypes: string[]): Plan {
  const { id, idColumns, columns: listed } = listColumns(preview, choices.id);
  const { multiSeparator, identifiersOnly = false } = choices;
  const match = id === "rows" ? undefined : choices.match;
  const columns = listed.map((column) => {
    const isId = id === `column:${column.name}`;
    const chosen = isId && match ? ({ use: "skip" } as const) : choices.columns.get(column.name);
    return planColumn(column, isId, !identifiersOnly, chosen);
  });
  const changesExisting = columns.some((column) =>
    column.use === "tag" ? column.existing : loadedTypes.includes(identifierTypeOf(column) ?? ""),
  );
  const replace = choices.replace ?? (changesExisting ? undefined : false);
  // A replacement keeps nothing that was there before.
  const addIdentifiers =
    !replace && columns.some(identifierTypeOf) && (choices.addIdentifiers ?? false);
  return {
    id,
    match,
    idColumns,
    isLong: Boolean(preview.long),
    columns,
    multiSeparator,
    replace,
    identifiersOnly,
    addIdentifiers,
    sameRows: id === "rows" ? choices.sameRows : undefined,
  };
}

/** The other system's own IDs would make a poor tag, so their column is left out. */
export function matchBy(
  plan: Plan,
  choices: Choices,
  column: string,
  match: Match,
): Partial<Choices> {
  const columns = new Map(choices.columns);
  const former = plan.columns.find(({ isId }) => isId)?.name;
  if (former !== undefined && former !== column) columns.set(former, { use: "skip" });
  return { id: `column:${column}`, match, columns };
}

export function toRequest(
  reading: PreviewRequest,
  { id, match, columns, multiSeparator, replace, identifiersOnly, addIdentifiers, sameRows }: Plan,
): UserImport {
  const names = (some: PlannedColumn[]): string[] => some.map(({ name }) => name);
  const tags = columns.filter(({ use }) => use === "tag");
  return {
    ...reading,
    id: columns.find(({ isId }) => isId)?.name,
    match,
    rowIds: id === "rows",
    sameRows,
    identifiers: columns.flatMap((column) => {
      const type = identifierTypeOf(column);
      if (!type) return [];
      return {
        type: column.hash === "raw" ? type : hashedTypeKey(type, column.hash),
        column: column.name,
      };
    }),
    identifiersOnly,
    addIdentifiers,
    kinds: tags.flatMap(({ name, kind }) =>
      kind === "auto" || kind === "multiple" ? [] : [{ column: name, kind }],
    ),
    multi: names(tags.filter(({ kind }) => kind === "multiple")),
    multiSeparator: multiSeparator || NO_CHOICES.multiSeparator,
    caseSensitive: names(tags.filter(({ caseSensitive }) => caseSensitive)),
    skip: names(columns.filter(({ use, isId }) => use === "skip" && !isId)),
    replace: replace ?? false,
  };
}
