// Edits of a source's mapping. Whatever the editor has no control for passes through unchanged.
import type { SourceKind, TablePreview, TagColumns, UsersMapping } from "@/server/shared/sources";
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

/** Such a column is not copied unless someone chooses it. */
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
  return { ...mapping, id, tags };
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

/** A column that the table has lost has no row in the editor, so it could never be taken out by hand. */
export function withinColumns(mapping: Mapping, columns: Column[]): Mapping {
  const exists = (name: string): boolean => columns.some((column) => column.name === name);
  return {
    ...mapping,
    id: exists(mapping.id) ? mapping.id : "",
    identifiers: mapping.identifiers.filter(({ column }) => exists(column)),
    tags: mapping.tags.filter(
      (entry) => exists(entry.column) && (entry.type !== "long" || exists(entry.valueColumn)),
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
