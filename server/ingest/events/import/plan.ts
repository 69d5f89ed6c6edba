import { isUsableName } from "#engine/event-store/names";
import { CorralError } from "#shared/errors";
import { EVENT_LIMITS, type EventImport } from "#shared/events";
import { notice } from "#shared/notices";
import type { TagKind } from "#shared/tags";
import { foldName } from "#shared/text";
import { type ColumnPlan, findColumn } from "../../imports/columns";

export interface Column {
  readonly index: number;
  readonly name: string;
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

type EventColumns = Pick<EventImport, "id" | "time" | "event" | "eventName" | "skip">;

function readEvent(input: EventColumns, columnOf: (name: string) => Column): Column | string {
  if (input.event !== undefined && input.eventName === undefined) return columnOf(input.event);
  const name = input.eventName?.trim().normalize("NFC") ?? "";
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
    if (seen.has(foldName(name))) throw new CorralError("import.duplicateColumn", { column: name });
    seen.add(foldName(name));
    if (!isUsableName(name)) {
      const limit = EVENT_LIMITS.nameLength;
      throw new CorralError("import.badHeading", { column: name.slice(0, 60), limit });
    }
  }
  const properties = used.filter((column) => ![id, time, event].includes(column));
  if (properties.length > EVENT_LIMITS.propertiesPerName) {
    throw new CorralError("event.tooManyColumns", { limit: EVENT_LIMITS.propertiesPerName });
  }
  const warnings = columns
    .filter(({ name }) => name === "")
    .map(({ index }) => notice("import.unnamedColumn", { position: index + 1 }));
  return { names, idIndex: id.index, tags: [], identifiers: [], warnings, time, event, properties };
}
