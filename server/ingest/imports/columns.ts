import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import { refuseReservedKey } from "#library/tags/importable";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import type { UserImport } from "#shared/imports";
import { type Notice, notice } from "#shared/notices";
import type { TagKind } from "#shared/tags";
import { foldName } from "#shared/text";

interface Column {
  /** The position in the source, from 0. */
  readonly index: number;
  readonly name: string;
  /** Set when a cell holds several values. */
  readonly separator: string | undefined;
}

export interface TagColumn extends Column {
  readonly field: number;
  readonly existing: CatalogTag | undefined;
  /** Unset when the kind is to be worked out from the cells. */
  readonly kind: TagKind | undefined;
  readonly caseSensitive: boolean;
}

export interface IdentifierField {
  readonly field: number;
  readonly type: CatalogIdentifierType;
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
  Partial<Pick<UserImport, "addIdentifiers" | "identifiersOnly">>;

const LONGEST_KEY = 200;
const NAMES_IN_MESSAGE = 30;

function planTag(
  catalog: Catalog,
  column: Column,
  choices: ColumnChoices,
): Omit<TagColumn, "field"> {
  const { name } = column;
  const isNamed = (other: string): boolean => foldName(other) === foldName(name);
  if (name.length > LONGEST_KEY || toStorableText(name) !== name) {
    throw new CorralError("import.badHeading", { column: name.slice(0, 60), limit: LONGEST_KEY });
  }
  refuseReservedKey(catalog, name);
  const existing = catalog.findTag(name);
  const declared = choices.kinds.findLast((choice) => isNamed(choice.column))?.kind;
  // Once a tag takes several values, its cells are always split: "a|b" must not become a value.
  const separator = existing?.multiple ? choices.multiSeparator : column.separator;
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
    separator,
    existing,
    kind,
    caseSensitive: caseSensitive || !!existing?.caseSensitive,
  };
}

export function findColumn(
  names: readonly string[],
  name: string,
  folded: readonly string[] = names.map(foldName),
): number {
  const index = name.trim() === "" ? -1 : folded.indexOf(foldName(name));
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

  const folded = names.map(foldName);
  const indexOf = (name: string): number => findColumn(names, name, folded);
  for (const name of [...choices.kinds.map(({ column }) => column), ...choices.caseSensitive])
    indexOf(name);
  const skipped = new Set(choices.skip.map((name) => folded[indexOf(name)]));
  const multiple = new Set(choices.multi.map(indexOf));
  const columns = names.map((name, index) => ({
    index,
    name,
    separator: multiple.has(index) ? choices.multiSeparator : undefined,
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
    .map((column, position) => ({ ...planTag(catalog, column, choices), field: position + 1 }));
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
