import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import { storedTagKey } from "#kernel/catalog/stored-names";
import { refuseReservedKey } from "#library/tags/importable";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import type { UserImport } from "#shared/imports";
import { type Notice, notice } from "#shared/notices";
import type { TagKind } from "#shared/tags";
import { foldHeading, foldName } from "#shared/text";
import { recogniseExport } from "./known-exports";

export interface Column {
  /** The position in the source, from 0. */
  readonly index: number;
  readonly name: string;
  /** Set when a cell holds several values. */
  readonly separator: string | undefined;
  /** Whether they came as a list, which was joined with that. Otherwise the cell is as somebody wrote it. */
  readonly isJoined?: boolean;
}

export interface TagColumn extends Column {
  readonly field: number;
  readonly existing: CatalogTag | undefined;
  /** Unset when the kind is to be worked out from the cells. */
  readonly kind: TagKind | undefined;
  readonly isDeclared: boolean;
  readonly caseSensitive: boolean;
}

export interface IdentifierField {
  readonly field: number;
  readonly type: CatalogIdentifierType;
  /** None for a type that only the users whom a matched load creates are given. */
  readonly columns: readonly Column[];
}

/** What becomes of each column. */
export interface ColumnPlan {
  readonly names: readonly string[];
  /** Unset when rows are numbered instead. */
  readonly idIndex: number | undefined;
  readonly tags: readonly TagColumn[];
  readonly identifiers: readonly IdentifierField[];
  readonly warnings: readonly Notice[];
  /** Whether the IDs are those that are stored, and so are neither cleaned nor judged. */
  readonly hasStoredIds?: boolean | undefined;
  /** Whether the ID column has identifiers, and the staged rows have been given their users' IDs since. */
  readonly isMatched?: boolean;
  /** Whether the IDs are the keys of things, such as products. Then `0` is one, and no erasure concerns them. */
  readonly namesNoUsers?: boolean;
}

export type ColumnChoices = Pick<
  UserImport,
  | "id"
  | "rowIds"
  | "identifiers"
  | "kinds"
  | "multi"
  | "multiSeparator"
  | "caseSensitive"
  | "skip"
  | "replace"
> &
  Partial<Pick<UserImport, "addIdentifiers" | "identifiersOnly">> & {
    /** The columns whose cells are lists, joined with `multiSeparator`. */
    readonly lists?: readonly string[];
  };

const LONGEST_KEY = 200;
const NAMES_IN_MESSAGE = 30;

function planTag(
  catalog: Catalog,
  column: Column,
  choices: ColumnChoices,
  known: ReturnType<typeof recogniseExport>,
): Omit<TagColumn, "field"> {
  const name = storedTagKey(catalog, column.name);
  const isNamed = (other: string): boolean => foldHeading(other) === foldHeading(name);
  if (name.length > LONGEST_KEY || toStorableText(name) !== name) {
    throw new CorralError("import.badHeading", { column: name.slice(0, 60), limit: LONGEST_KEY });
  }
  refuseReservedKey(catalog, name);
  const existing = catalog.findTag(name);
  const declared = choices.kinds.findLast((choice) => isNamed(choice.column))?.kind;
  // Once a tag takes several values, its cells are always split: "a|b" must not become a value.
  const { list } = known;
  const isKnownList = list?.heading === foldName(name) && !column.isJoined;
  const isSplit =
    column.separator !== undefined || (existing?.multiple ?? (isKnownList && !declared));
  const between =
    isKnownList && choices.multiSeparator === "|" ? list.separator : choices.multiSeparator;
  const separator = isSplit ? between : undefined;
  const kind = declared ?? (separator === undefined ? existing?.kind : "choice");
  if (separator !== undefined && kind !== "choice") {
    throw new CorralError("import.multipleNotChoice", { column: name });
  }
  if (existing && kind !== existing.kind && !choices.replace) {
    throw new CorralError("import.kindChange", {
      tag: existing.key,
      from: existing.kind,
      to: kind ?? "",
    });
  }
  const caseSensitive = choices.caseSensitive.some(isNamed);
  if (existing && caseSensitive && !existing.caseSensitive && !choices.replace) {
    throw new CorralError("import.caseChange", { tag: existing.key });
  }
  return {
    ...column,
    name,
    isDeclared: declared !== undefined,
    separator,
    existing,
    kind,
    caseSensitive: caseSensitive || !!existing?.caseSensitive,
  };
}

export function findColumn(
  names: readonly string[],
  name: string,
  folded: readonly string[] = names.map(foldHeading),
): number {
  const index = name.trim() === "" ? -1 : folded.indexOf(foldHeading(name));
  if (index >= 0) return index;
  const columns =
    names.slice(0, NAMES_IN_MESSAGE).join(", ") + (names.length > NAMES_IN_MESSAGE ? ", …" : "");
  throw new CorralError("import.unknownColumn", { column: name, columns: columns.slice(0, 1000) });
}

export function planColumns(
  catalog: Catalog,
  names: readonly string[],
  choices: ColumnChoices,
): ColumnPlan {
  if ((choices.id !== undefined) === choices.rowIds) throw new CorralError("import.noIdChoice");

  if (choices.addIdentifiers && choices.replace) throw new CorralError("import.addAndReplace");
  if (choices.identifiersOnly && choices.identifiers.length === 0) {
    throw new CorralError("import.noIdentifierColumn");
  }

  const folded = names.map(foldHeading);
  const known = recogniseExport(names);
  const indexOf = (name: string): number => findColumn(names, name, folded);
  for (const name of [...choices.kinds.map(({ column }) => column), ...choices.caseSensitive])
    indexOf(name);
  const skipped = new Set(choices.skip.map((name) => folded[indexOf(name)]));
  const joined = new Set(choices.lists?.map(indexOf));
  const multiple = new Set([...choices.multi.map(indexOf), ...joined]);
  const columns = names.map((name, index) => ({
    index,
    name,
    separator: multiple.has(index) ? choices.multiSeparator : undefined,
    isJoined: joined.has(index),
  }));
  const used = columns.filter(({ name, index }) => name !== "" && !skipped.has(folded[index]));
  const repeated = used.find(({ index }) => folded.indexOf(folded[index] ?? "") !== index);
  if (repeated) throw new CorralError("import.duplicateColumn", { column: repeated.name });

  const idIndex = choices.id === undefined ? undefined : indexOf(choices.id);
  const mapped = choices.identifiers.map(({ type, column }) => ({
    type: catalog.requireIdentifierType(type),
    index: indexOf(column),
  }));
  const tags = (choices.identifiersOnly ? [] : used)
    .filter(
      ({ index }) => index !== idIndex && !mapped.some((identifier) => identifier.index === index),
    )
    .map((column, position) => ({
      ...planTag(catalog, column, choices, known),
      field: position + 1,
    }));
  const identifiers = [...new Set(mapped.map(({ type }) => type))].map((type, position) => ({
    field: tags.length + position + 1,
    type,
    columns: columns.filter(({ index }) =>
      mapped.some((each) => each.type === type && each.index === index),
    ),
  }));

  const warnings = columns
    .filter(({ name }) => name === "")
    .map(({ index }) => notice("import.unnamedColumn", { position: index + 1 }));
  return { names, idIndex, tags, identifiers, warnings };
}
