import { CorralError } from "#shared/errors";
import type { Column, RemoteOrigin } from "#shared/origins";
import type { Row } from "../../connectors/rows";
import { keyOf } from "./writer";

/** Picks the source's columns from rows that have those `found`, or says how the schema has changed. */
export function picker(wanted: readonly Column[], found: readonly Column[]): (row: Row) => Row {
  const places = wanted.map(({ name }) => {
    const place = found.findIndex((column) => column.name === name);
    if (place < 0) throw new CorralError("source.columnGone", { column: name });
    return place;
  });
  return (row) => places.map((place) => row[place] ?? null);
}

export function keyReader({
  columns,
  key,
}: RemoteOrigin): (cells: readonly (Row[0] | undefined)[]) => string {
  const places = key.map((name) => columns.findIndex((column) => column.name === name));
  return (cells) => keyOf(places.map((place) => cells[place]));
}

/** A table's columns as its database spells them, and whatever else must not change under a stream. */
export type Shape = Record<string, string>;

export function requireSameShape(before: Shape, now: Shape): void {
  const names = [...new Set([...Object.keys(before), ...Object.keys(now)])];
  const changed = names.filter((name) => before[name] !== now[name]);
  if (changed.length > 0) {
    throw new CorralError("source.schemaChanged", { columns: changed.slice(0, 10).join(", ") });
  }
}

export function requireSameKey({ key }: RemoteOrigin, found: readonly string[]): void {
  if (JSON.stringify(key) !== JSON.stringify(found)) throw new CorralError("source.keyChanged");
}
