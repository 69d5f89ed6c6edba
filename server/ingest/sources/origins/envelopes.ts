// What a message says of rows, in each of the formats that a topic may have.
import Big from "big.js";
import { isLosslessNumber } from "lossless-json";
import type { ColumnType, OriginOf } from "#shared/origins";
import { type Fields, flatten, isFields } from "./messages";

export type Values = ReadonlyMap<string, unknown>;

export interface RowChange {
  /** For a deletion, at least its key. */
  readonly values: Values;
  readonly isDeleted: boolean;
  /** Earlier values, of which the key's matter. */
  readonly before?: Values | undefined;
}

export interface Contents {
  readonly rows?: readonly RowChange[];
  readonly clearsTable?: boolean;
  readonly altersTable?: boolean;
  /** TiCDC: when the change was committed, and before when every change has been sent. */
  readonly commitTs?: bigint | undefined;
  readonly watermarkTs?: bigint;
  /** What the message itself says of the table. */
  readonly key?: readonly string[] | undefined;
  readonly types?: ReadonlyMap<string, ColumnType>;
}

/** Stands for a large value that an update left alone. */
export const UNCHANGED = "__debezium_unavailable_value";

const DAY_MS = 86_400_000;
const MYSQL_TYPES: readonly [RegExp, ColumnType][] = [
  [/^(tiny|small|medium|big)?int|^(decimal|float|double|year)/i, "number"],
  [/^(datetime|timestamp)/i, "time"],
  [/^date/i, "date"],
];

function isWanted(
  { table: wanted }: OriginOf<"kafka">,
  owners: unknown[],
  table: unknown,
): boolean {
  return !wanted || [table, ...owners.map((owner) => `${owner}.${table}`)].includes(wanted);
}

function valuesOf(row: unknown): Map<string, unknown> {
  if (!isFields(row)) throw new Error("It has no row");
  return new Map(Object.entries(row));
}

/** Debezium counts a time without a zone as if it were UTC, in a unit that follows from its size. */
function wallClock(count: string, digitsAfterMs?: number): string {
  const digits = count.replace("-", "").length;
  const finer = digitsAfterMs ?? (digits > 17 ? 6 : digits > 14 ? 3 : 0);
  return new Date(Number(BigInt(count) / 10n ** BigInt(finer))).toISOString().slice(0, -1);
}

function decimal(encoded: unknown, scale: unknown): string {
  const bytes = Buffer.from(String(encoded), "base64");
  const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString("hex")}`));
  return new Big(`${unscaled}e${-Number(scale)}`).toFixed();
}

/** `field` is its entry in the message's schema, if that came along. Otherwise the column's type has to say. */
function debeziumValue(
  value: unknown,
  field: Fields | undefined,
  type: ColumnType | undefined,
): unknown {
  const name = String(field?.name ?? "")
    .split(".")
    .at(-1);
  if (isFields(value) && "scale" in value && "value" in value)
    return decimal(value.value, value.scale);
  if (name === "Decimal" && typeof value === "string" && value !== UNCHANGED) {
    return decimal(value, (field?.parameters as Fields | undefined)?.scale ?? 0);
  }
  if (!isLosslessNumber(value)) return value;
  const unit = ["Timestamp", "MicroTimestamp", "NanoTimestamp"].indexOf(name ?? "");
  if (unit >= 0) return wallClock(value.value, 3 * unit);
  if (name === "Date" || type === "date")
    return new Date(Number(value.value) * DAY_MS).toISOString().slice(0, 10);
  return type === "time" ? wallClock(value.value) : value;
}

function readDebezium(message: Fields, origin: OriginOf<"kafka">): Contents {
  const payload = "schema" in message && "payload" in message ? message.payload : message;
  if (payload === null) return {};
  if (!isFields(payload) || typeof payload.op !== "string") throw new Error("It has no “op”");
  const source = isFields(payload.source) ? payload.source : {};
  if (payload.op === "m" || !isWanted(origin, [source.db, source.schema], source.table)) return {};
  if (payload.op === "t") return { clearsTable: true };
  if (!["c", "r", "u", "d"].includes(payload.op)) throw new Error(`Its “op” is unknown`);

  const partsOf = (schema: unknown): Fields[] =>
    isFields(schema) && Array.isArray(schema.fields) ? schema.fields : [];
  const described = partsOf(partsOf(message.schema).find(({ field }) => field === "after"));
  function read(row: unknown): Values {
    const values = valuesOf(row);
    for (const [name, value] of values) {
      const type = origin.columns.find((column) => column.name === name)?.type;
      const entry = described.find(({ field }) => field === name);
      values.set(name, debeziumValue(value, entry, type));
    }
    return values;
  }
  const isDeleted = payload.op === "d";
  const before = payload.op === "u" && payload.before ? read(payload.before) : undefined;
  return {
    rows: [{ values: read(isDeleted ? payload.before : payload.after), isDeleted, before }],
  };
}

function readCanal(message: Fields, origin: OriginOf<"kafka">): Contents {
  const { type, data, old, pkNames, mysqlType } = message;
  const tidb = isFields(message._tidb) ? message._tidb : {};
  if (typeof type !== "string") throw new Error("It has no “type”");
  if (type === "TIDB_WATERMARK") return { watermarkTs: BigInt(String(tidb.watermarkTs)) };
  if (!isWanted(origin, [message.database], message.table)) return {};
  const commitTs = tidb.commitTs === undefined ? undefined : BigInt(String(tidb.commitTs));
  if (message.isDdl === true || !["INSERT", "UPDATE", "DELETE"].includes(type)) {
    const clearsTable = type === "TRUNCATE" || /^\s*TRUNCATE\b/i.test(String(message.sql));
    return { commitTs, clearsTable, altersTable: ["ALTER", "RENAME", "ERASE"].includes(type) };
  }
  if (!Array.isArray(data)) throw new Error("It has no “data”");
  const rows = data.map((row, at) => ({
    values: valuesOf(row),
    isDeleted: type === "DELETE",
    before: type === "UPDATE" && Array.isArray(old) && old[at] ? valuesOf(old[at]) : undefined,
  }));
  const types = Object.entries(isFields(mysqlType) ? mysqlType : {}).map(
    ([name, own]) =>
      [name, MYSQL_TYPES.find(([pattern]) => pattern.test(String(own)))?.[1] ?? "text"] as const,
  );
  return {
    rows,
    commitTs,
    key: Array.isArray(pkNames) ? pkNames.map(String) : undefined,
    types: new Map(types),
  };
}

/** Throws a plain error for a message that is not of the format. */
export function readContents(message: Fields, origin: OriginOf<"kafka">): Contents {
  if (origin.format === "debezium") return readDebezium(message, origin);
  if (origin.format === "canal") return readCanal(message, origin);
  // Debezium marks a deletion so when it is set to leave the envelope out.
  return { rows: [{ values: flatten(message), isDeleted: String(message.__deleted) === "true" }] };
}
