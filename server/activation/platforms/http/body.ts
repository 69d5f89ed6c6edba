import { LosslessNumber, stringify } from "lossless-json";
import type { Action, Batch, Row, TagColumn, Target } from "../kit/define";

const LISTS = { add: "added", remove: "removed", change: "changed" } as const;

type Layout = Pick<Target, "remote" | "format" | "columns">;

function toValue({ kind, multiple }: TagColumn, texts: readonly string[] = []): unknown {
  const values = texts.map((text) => {
    if (kind === "number") return new LosslessNumber(text);
    return kind === "boolean" ? text === "true" : text;
  });
  return multiple ? values : (values[0] ?? null);
}

function toMember({ format, columns }: Layout, action: Action, { id, ids, tags }: Row): object {
  const { [format.idType]: _first, ...others } = ids;
  const values = columns.map((column) => [column.key, toValue(column, tags[column.key])]);
  return {
    id,
    ...(Object.keys(others).length > 0 && { ids: others }),
    ...(action !== "remove" && values.length > 0 && { tags: Object.fromEntries(values) }),
  };
}

function envelope(type: string): object {
  return { type, timestamp: new Date().toISOString(), added: [], removed: [], changed: [] };
}

export function bodyOfTest(): string {
  return JSON.stringify(envelope("destination.test"));
}

export function bodyOfBatch(layout: Layout, { action, rows }: Batch): string {
  const { remote, format, columns } = layout;
  const body = {
    ...envelope("audience.changed"),
    audience: remote.name,
    idType: format.idType,
    hash: format.hash,
    [LISTS[action]]: rows.map((row) => toMember(layout, action, row)),
  };
  // A number may have 76 digits. The writer that keeps them all is slower, so it is used only for those.
  const hasNumbers = columns.some(({ kind }) => kind === "number");
  return hasNumbers ? (stringify(body) ?? "") : JSON.stringify(body);
}
