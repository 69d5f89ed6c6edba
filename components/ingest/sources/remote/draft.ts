// What the editor of a source with a connection holds, and the definition that it amounts to.
import type { Column, ColumnType, OriginPreview, RemoteOrigin } from "@/server/shared/origins";
import {
  type EventsMapping,
  type LookupMapping,
  readsColumn,
  type SourceKind,
  type SourceMapping,
} from "@/server/shared/sources";
import {
  looksSecret,
  type Column as MappedColumn,
  type Mapping,
  suggestMapping,
  withExistingId,
} from "../editor/mapping";
import type { Missing } from "../editor/save-footer";

export type PreviewColumn = OriginPreview["columns"][number];
/** `skip` names the columns that are not to be copied. */
export type LookupDraft = LookupMapping & { skip: string[] };
export type MappingDraft = Mapping | EventsMapping | LookupDraft;

const KINDS: Record<ColumnType, SourceKind | null> = {
  text: null,
  integer: "number",
  number: "number",
  boolean: "boolean",
  date: "date",
  time: "date",
  list: "multiple",
};
const TIME_HEADING = /time|date|(^|_)(ts|at)$|时间|日期/i;
const EVENT_HEADING = /^(event|action|behaviou?r)(_?(name|type))?$|事件/i;

export function blankOrigin(type: RemoteOrigin["type"]): RemoteOrigin {
  const shared = { connection: "", columns: [], key: [], computed: [] };
  switch (type) {
    case "table":
      return { ...shared, type, table: "" };
    case "kafka":
      return { ...shared, type, topic: "", format: "json" };
    case "query":
      return { ...shared, type, query: "" };
    case "s3":
      return { ...shared, type, prefix: "", suffix: "", newestOnly: false, reading: {} };
  }
}

/** Messages and files only hint at their types, so a person may correct those. */
export function hasGuessedTypes({ type }: RemoteOrigin): boolean {
  return type === "kafka" || type === "s3";
}

/** The parts of an origin that its preview depends on. */
export function essenceOf(origin: RemoteOrigin): RemoteOrigin {
  return { ...origin, columns: [], key: [], ...("ready" in origin && { ready: undefined }) };
}

export function suggestName(origin: RemoteOrigin): string {
  if (origin.type === "s3") return origin.prefix.replace(/\/$/, "");
  if (origin.type === "query") return /\bfrom\s+([\w.]+)/i.exec(origin.query)?.[1] ?? "";
  return origin.type === "kafka" ? origin.topic : origin.table;
}

export function asMappedColumn(
  { name, type, likelyId, likelyIdentifier }: PreviewColumn,
  typeName: string,
): MappedColumn {
  const shape = type === "list" ? "array" : "value";
  const canBeId = ["text", "integer", "number", "list"].includes(type);
  return { name, type: typeName, shape, kind: KINDS[type], canBeId, likelyId, likelyIdentifier };
}

export function suggest(
  type: MappingDraft["type"],
  name: string,
  columns: PreviewColumn[],
  key: readonly string[],
): MappingDraft {
  if (type === "users") return suggestMapping(columns.map((column) => asMappedColumn(column, "")));
  const secrets = columns.map((own) => own.name).filter(looksSecret);
  if (type === "lookup") {
    const table = name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "_")
      .replace(/^[^a-z]+/, "")
      .slice(0, 63);
    return {
      type,
      table,
      key: (key.length === 1 ? key[0] : columns[0]?.name) ?? "",
      skip: secrets,
    };
  }
  const time =
    columns.find((own) => own.type === "time") ??
    columns.find((own) => own.type === "date" || TIME_HEADING.test(own.name));
  const event = columns.find((own) => EVENT_HEADING.test(own.name))?.name;
  const id = columns.find(({ likelyId }) => likelyId)?.name ?? "";
  // Anyone who sees events sees their properties, so what looks like an identifier starts out skipped.
  const skip = columns
    .filter((own) => own.likelyIdentifier && own.name !== id)
    .map((own) => own.name);
  return {
    type,
    id,
    time: time?.name ?? "",
    ...(event ? { event } : { eventName: name }),
    skip: [...skip, ...secrets],
  };
}

/** A column that the origin has gained since is not copied until someone ticks it. */
export function draftOfSaved(
  mapping: SourceMapping,
  saved: RemoteOrigin,
  columns: PreviewColumn[],
): MappingDraft {
  if (mapping.type === "users") return mapping;
  const uncopied = columns
    .filter(
      ({ name, isComputed }) => !isComputed && !saved.columns.some((own) => own.name === name),
    )
    .map(({ name }) => name);
  return {
    ...mapping,
    skip: [...new Set([...(mapping.type === "events" ? mapping.skip : []), ...uncopied])],
  };
}

/** Clears the choices that name a column which is gone, so that they have to be made again. */
export function fitted(draft: MappingDraft, columns: PreviewColumn[]): MappingDraft {
  if (draft.type === "users") return withExistingId(draft, columns);
  const kept = (name: string): string => (columns.some((own) => own.name === name) ? name : "");
  const skip = draft.skip.filter(kept);
  if (draft.type === "lookup") return { ...draft, key: kept(draft.key), skip };
  return {
    ...draft,
    id: kept(draft.id),
    time: kept(draft.time),
    event: draft.event && kept(draft.event),
    skip,
  };
}

/** The properties, or a lookup table's columns, that a saved source copies and its origin has lost. */
export function lostCopies(
  mapping: SourceMapping,
  saved: RemoteOrigin,
  columns: PreviewColumn[],
): string[] {
  if (mapping.type === "users") return [];
  return saved.columns
    .map(({ name }) => name)
    .filter(
      (name) => !readsColumn(saved, mapping, name) && !columns.some((own) => own.name === name),
    );
}

export function toMapping(draft: MappingDraft): SourceMapping | Missing {
  if (draft.type === "lookup") {
    const { type, table, key } = draft;
    return table && key ? { type, table, key } : "lookup";
  }
  if (!draft.id) return "id";
  if (draft.type === "users")
    return draft.replace === undefined ? "mode" : { ...draft, replace: draft.replace };
  if (!draft.time) return "time";
  return draft.event || draft.eventName?.trim() ? draft : "event";
}

export function columnsToCopy(
  origin: RemoteOrigin,
  mapping: SourceMapping,
  draft: MappingDraft,
  columns: PreviewColumn[],
): Column[] {
  const isWanted = (name: string): boolean => draft.type !== "users" && !draft.skip.includes(name);
  return columns
    .filter(
      ({ name, isComputed }) =>
        !isComputed && (isWanted(name) || readsColumn(origin, mapping, name)),
    )
    .map(({ name, type }) => ({ name, type }));
}
