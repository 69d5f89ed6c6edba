import { isUsableName } from "#engine/event-store/names";
import { CorralError } from "#shared/errors";
import { EVENT_LIMITS, type EventImport } from "#shared/events";
import { notice } from "#shared/notices";
import { scrub } from "#shared/spelling";
import type { TagKind } from "#shared/tags";
import { foldHeading, foldName } from "#shared/text";
import { type ColumnPlan, type Column as FileColumn, findColumn } from "../../imports/columns";

export interface Column extends Pick<FileColumn, "index" | "name" | "isJoined"> {
  readonly separator?: string | undefined;
  /** Unset when the cells are to decide. */
  readonly kind?: TagKind | undefined;
}

/** What becomes of each column of an events file. */
export interface EventPlan extends ColumnPlan {
  readonly time: Column;
  /** A column, or the name of every event. */
  readonly event: Column | string;
  readonly properties: readonly Column[];
}

type EventColumns = Pick<EventImport, "id" | "time" | "event" | "eventName" | "skip"> &
  Partial<Pick<EventImport, "kinds" | "multi" | "multiSeparator">> & {
    /** The columns whose cells are lists, joined with `ITEM_SEPARATOR`. */
    readonly lists?: readonly string[];
    /** Whether each row has only some of the columns, as where a JSON file has events of many names. */
    readonly isSparse?: boolean;
  };

/** The items of a list may hold any character that can be typed. */
export const ITEM_SEPARATOR = "\u001f";

export function describeColumn(
  column: Column,
  names: readonly string[],
  input: Pick<EventColumns, "kinds" | "multi" | "multiSeparator" | "lists">,
): Column {
  const isIt = (name: string): boolean => foldHeading(name) === foldHeading(column.name);
  if (input.lists?.includes(names[column.index] ?? ""))
    return { ...column, kind: "choice", separator: ITEM_SEPARATOR, isJoined: true };
  if (input.multi?.some(isIt))
    return { ...column, kind: "choice", separator: input.multiSeparator };
  return { ...column, kind: input.kinds?.findLast((choice) => isIt(choice.column))?.kind };
}

function readEvent(input: EventColumns, columnOf: (name: string) => Column): Column | string {
  if (input.event !== undefined && input.eventName === undefined) return columnOf(input.event);
  const name = scrub(input.eventName ?? "").normalize("NFC");
  if (input.event !== undefined || !isUsableName(name)) throw new CorralError("event.noNameChoice");
  return name;
}

export function planEventColumns(names: readonly string[], input: EventColumns): EventPlan {
  const columns = names.map((name, index) => ({ index, name: name.normalize("NFC") }));
  const columnOf = (name: string): Column => columns[findColumn(names, name)] as Column;
  const id = columnOf(input.id);
  const time = columnOf(input.time);
  const event = readEvent(input, columnOf);
  if (new Set([id, time, event]).size < 3) throw new CorralError("event.sameColumn");

  const skipped = new Set(input.skip.map((name) => foldName(columnOf(name).name)));
  const used = columns.filter(({ name }) => name !== "" && !skipped.has(foldName(name)));
  const seen = new Set<string>();
  for (const { name } of used) {
    // Events keep the spelling of their properties, so one may have `Plan` and another `plan`.
    const key = input.isSparse ? name : foldName(name);
    if (seen.has(key)) throw new CorralError("import.duplicateColumn", { column: name });
    seen.add(key);
    if (!isUsableName(name)) {
      const limit = EVENT_LIMITS.nameLength;
      throw new CorralError("import.badHeading", { column: name.slice(0, 60), limit });
    }
  }
  for (const name of [...(input.kinds ?? []).map(({ column }) => column), ...(input.multi ?? [])])
    columnOf(name);
  const properties = used
    .filter((column) => ![id, time, event].includes(column))
    .map((column) => describeColumn(column, names, input));
  if (!input.isSparse && properties.length > EVENT_LIMITS.propertiesPerName) {
    throw new CorralError("event.tooManyColumns", { limit: EVENT_LIMITS.propertiesPerName });
  }
  const warnings = columns
    .filter(({ name }) => name === "")
    .map(({ index }) => notice("import.unnamedColumn", { position: index + 1 }));
  return { names, idIndex: id.index, tags: [], identifiers: [], warnings, time, event, properties };
}
