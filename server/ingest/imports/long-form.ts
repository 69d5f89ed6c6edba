// Whether a file has a row for each user and tag, and which columns say what.
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import type { LongColumns, UserImport } from "#shared/imports";
import { type Notice, notice } from "#shared/notices";
import { foldName } from "#shared/text";
import type { Head } from "../formats/head";
import { type ColumnPlan, findColumn } from "./columns";
import { compact } from "./headings";

export interface LongForm {
  /** Stages the file's own rows, as they are. */
  readonly plan: ColumnPlan;
  readonly tagIndex: number;
  readonly valueIndex: number;
  readonly dimensions: readonly { index: number; name: string }[];
}

const LONGEST_DIMENSION = 200;

const TAG_HEADING =
  /^((tag|attribute|trait|property|feature)(name|key|code|id)?|key|variable|(标签|属性)(名|名称|键)?)$/;
const VALUE_HEADING = /^((tag|attribute|trait|property|feature)?value|(标签|属性|取)?值)$/;

export function likelyLongColumns(columns: readonly string[]): LongColumns | undefined {
  const [tag, value] = [TAG_HEADING, VALUE_HEADING].map((heading) =>
    columns.find((name) => heading.test(compact(name))),
  );
  return tag !== undefined && value !== undefined ? { tag, value } : undefined;
}

export function hasOnlyUserBeside(columns: readonly string[]): boolean {
  return columns.filter((name) => name !== "").length === 3;
}

/** Read as a wide file, a long one would keep only each user's last row. */
function byHeadings({ columns, sample }: Head, id: string): LongColumns | undefined {
  const likely = likelyLongColumns(columns);
  if (!likely || [likely.tag, likely.value].map(foldName).includes(foldName(id))) return undefined;
  if (hasOnlyUserBeside(columns)) return likely;
  const idIndex = findColumn(columns, id);
  const hasRepeats = new Set(sample.map((row) => row[idIndex])).size < sample.length;
  const tagIndex = findColumn(columns, likely.tag);
  // A long file that is sorted by tag repeats no user in its first rows, but has few tags there.
  const hasFewTags = new Set(sample.map((row) => row[tagIndex])).size * 100 < sample.length;
  if (hasRepeats || hasFewTags)
    throw new CorralError("import.mayBeLong", { tag: likely.tag, value: likely.value });
  return undefined;
}

export function findLongForm(
  head: Head,
  { id, rowIds, long }: Pick<UserImport, "id" | "rowIds" | "long">,
): LongForm | undefined {
  const chosen = long ?? (id === undefined ? undefined : byHeadings(head, id));
  if (!chosen) return undefined;
  if (id === undefined || rowIds) throw new CorralError("import.longColumns");
  const names = head.columns;
  const { tag, value, dimensions: given = [] } = chosen;
  const indexes = [id, tag, value, ...given].map((name) => findColumn(names, name));
  const [idIndex = 0, tagIndex = 0, valueIndex = 0, ...others] = indexes;
  if (new Set([idIndex, tagIndex, valueIndex]).size < 3)
    throw new CorralError("import.longColumns");
  const dimensions = others.map((index) => ({ index, name: names[index] ?? "" }));
  for (const { index, name } of dimensions) {
    if (indexes.indexOf(index) !== indexes.lastIndexOf(index)) {
      throw new CorralError("import.dimensionColumn", { column: name });
    }
    if (name.length > LONGEST_DIMENSION || toStorableText(name) !== name) {
      const column = name.slice(0, 60);
      throw new CorralError("import.badHeading", { column, limit: LONGEST_DIMENSION });
    }
  }

  const unused = names.filter((name, index) => name !== "" && !indexes.includes(index));
  const repeated = unused.find((name) => indexes.includes(findColumn(names, name)));
  if (repeated) throw new CorralError("import.duplicateColumn", { column: repeated });
  const warnings: Notice[] = [
    ...(long ? [] : [notice("import.readAsLong", { tag, value })]),
    ...(unused.length > 0
      ? [notice("import.unusedColumns", { columns: unused.slice(0, 30).join(", ") })]
      : []),
  ];
  return {
    plan: { names, idIndex, tags: [], identifiers: [], warnings },
    tagIndex,
    valueIndex,
    dimensions,
  };
}
