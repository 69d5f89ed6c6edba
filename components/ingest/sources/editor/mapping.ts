// Edits of a source's mapping. Whatever the editor has no control for passes through unchanged.
import {
  columnsNamedBy,
  type SourceKind,
  type TablePreview,
  type TagColumns,
  type UsersMapping,
} from "@/server/shared/sources";
import { foldName } from "@/server/shared/text";

export type Column = TablePreview["columns"][number];
export type Long = Extract<TagColumns, { type: "long" }>;
export type Keyed = Exclude<TagColumns, { type: "column" }>;
export type Use = "tag" | "skip" | `identifier:${string}`;

/** `id` is empty, and `replace` unset, until someone chooses. */
export type Mapping = Omit<UsersMapping, "replace"> & { replace?: boolean };

const TAG_HEADING = /^(tag|label|trait|attr(ibute)?|key|标签)_?(name|key|code|id|名)?$/i;
const VALUE_HEADING = /(val(ue)?s?|值)$/i;

const SECRET_HEADING = /passw(or)?d|pwd|secret|(^|_)salt$|密码/i;

/** Whether a column's name suggests a secret. Such a column is copied only if someone chooses it. */
export function looksSecret(name: string): boolean {
  return SECRET_HEADING.test(name);
}

const isNamed =
  (tag: string) =>
  (other: string): boolean =>
    foldName(tag) === foldName(other);

export function longOf({ tags }: Mapping): Long | undefined {
  return tags.find((entry) => entry.type === "long");
}

export function usageOf({ tags, identifiers }: Mapping, name: string): Use {
  if (tags.some(({ column }) => column === name)) return "tag";
  const identifier = identifiers.find(({ column }) => column === name);
  return identifier ? `identifier:${identifier.type}` : "skip";
}

export function withUse(mapping: Mapping, { name, shape }: Column, use: Use): Mapping {
  const tags = mapping.tags.filter(({ column }) => column !== name);
  const identifiers = mapping.identifiers.filter(({ column }) => column !== name);
  if (use === "tag") {
    tags.push(
      shape === "map"
        ? { type: "map", column: name, prefix: "" }
        : { type: "column", column: name },
    );
  } else if (use !== "skip") {
    identifiers.push({ type: use.slice("identifier:".length), column: name });
  }
  return { ...mapping, tags, identifiers };
}

/** The ID column can be an identifier as well, but never a tag. */
export function withId(mapping: Mapping, id: string): Mapping {
  const tags = mapping.tags.filter(({ type, column }) => type === "long" || column !== id);
  return withMatch({ ...mapping, id, tags }, mapping.match);
}

/** The column that finds the users is not loaded as their identifier. */
export function withMatch(mapping: Mapping, match: Mapping["match"]): Mapping {
  const { id, identifiers } = mapping;
  return {
    ...mapping,
    match,
    identifiers: identifiers.filter(({ column }) => !match || column !== id),
  };
}

export function withEntry<Entry extends TagColumns>(
  mapping: Mapping,
  entry: Entry,
  change: Partial<Entry>,
): Mapping {
  return {
    ...mapping,
    tags: mapping.tags.map((each) => (each === entry ? { ...entry, ...change } : each)),
  };
}

function likelyLong(columns: Column[]): Partial<Pick<Long, "column" | "valueColumn">> {
  return {
    column: columns.find(({ name, shape }) => shape === "value" && TAG_HEADING.test(name))?.name,
    valueColumn: columns.find(({ name, shape }) => shape !== "map" && VALUE_HEADING.test(name))
      ?.name,
  };
}

/** The other columns of a long table are mostly bookkeeping, so they start out skipped. */
export function withLayout(mapping: Mapping, columns: Column[], layout: "wide" | "long"): Mapping {
  const cleared = { ...mapping, tags: [] };
  const free = columns.filter(
    ({ name, shape }) =>
      shape !== "unsupported" &&
      !looksSecret(name) &&
      name !== mapping.id &&
      usageOf(cleared, name) === "skip",
  );
  if (layout === "wide")
    return free.reduce<Mapping>((next, column) => withUse(next, column, "tag"), cleared);
  const plain = free.filter(({ shape }) => shape === "value").map(({ name }) => name);
  const { column = plain[0] ?? mapping.id, valueColumn = plain[1] ?? column } = likelyLong(free);
  return { ...mapping, tags: [{ type: "long", column, valueColumn, prefix: "" }] };
}

export function suggestMapping(columns: Column[]): Mapping {
  const mapping: Mapping = {
    type: "users",
    id: columns.find(({ likelyId }) => likelyId)?.name ?? "",
    identifiers: columns.flatMap(({ name, likelyIdentifier, canBeId }) =>
      likelyIdentifier && canBeId ? [{ type: likelyIdentifier, column: name }] : [],
    ),
    tags: [],
    kinds: [],
    caseSensitive: [],
    skip: [],
  };
  const { column, valueColumn } = likelyLong(columns);
  return withLayout(mapping, columns, column && valueColumn ? "long" : "wide");
}

/** Clears the ID column if the origin no longer has it, so that another has to be chosen. */
export function withExistingId(mapping: Mapping, columns: readonly { name: string }[]): Mapping {
  return columns.some(({ name }) => name === mapping.id) ? mapping : { ...mapping, id: "" };
}

/** The columns of tags and identifiers that the origin has lost. Each waits for someone to say what became of it. */
export function lostColumns(mapping: Mapping, columns: readonly { name: string }[]): string[] {
  const [, ...named] = columnsNamedBy({ ...mapping, replace: false });
  return [...new Set(named)].filter((name) => !columns.some((column) => column.name === name));
}

/** Makes the tags that read column `lost` read `found` instead. Without `found`, they are no longer loaded. */
export function withReplacedColumn(mapping: Mapping, lost: string, found?: string): Mapping {
  const moved = (name: string): string => (name === lost ? (found ?? name) : name);
  const tags = mapping.tags.map((entry): TagColumns => {
    const column = moved(entry.column);
    if (entry.type === "long") return { ...entry, column, valueColumn: moved(entry.valueColumn) };
    if (entry.type === "map" || entry.column !== lost) return { ...entry, column };
    return { ...entry, column, tag: entry.tag ?? lost };
  });
  return {
    ...mapping,
    identifiers: mapping.identifiers
      .map(({ type, column }) => ({ type, column: moved(column) }))
      .filter(({ column }) => column !== lost),
    tags: tags.filter(
      (entry) => entry.column !== lost && (entry.type !== "long" || entry.valueColumn !== lost),
    ),
  };
}

export function kindOf({ kinds }: Mapping, tag: string): SourceKind | undefined {
  return kinds.findLast((declared) => isNamed(tag)(declared.tag))?.kind;
}

export function withKind(mapping: Mapping, tag: string, kind: SourceKind | undefined): Mapping {
  const others = mapping.kinds.filter((declared) => !isNamed(tag)(declared.tag));
  return { ...mapping, kinds: kind ? [...others, { tag, kind }] : others };
}

type TagList = "skip" | "caseSensitive";

export function isListed(mapping: Mapping, list: TagList, tag: string): boolean {
  return mapping[list].some(isNamed(tag));
}

export function withListed(mapping: Mapping, list: TagList, tag: string, listed: boolean): Mapping {
  const others = mapping[list].filter((other) => !isNamed(tag)(other));
  return { ...mapping, [list]: listed ? [...others, tag] : others };
}

/** What was chosen for a tag follows it to its new key. */
export function withRenamed(
  mapping: Mapping,
  renames: readonly [from: string, to: string][],
): Mapping {
  const renamed = (tag: string): string => renames.find(([from]) => isNamed(tag)(from))?.[1] ?? tag;
  return {
    ...mapping,
    kinds: mapping.kinds.map(({ tag, kind }) => ({ tag: renamed(tag), kind })),
    caseSensitive: mapping.caseSensitive.map(renamed),
    skip: mapping.skip.map(renamed),
  };
}
