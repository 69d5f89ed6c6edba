import { Prisma } from "./generated/client";

/** PostgreSQL refuses NUL and halves of surrogate pairs, and people's files hold both. */
export function toStorableText(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

function toStorable(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") {
    return Number(value);
  }
  return typeof value === "string" ? toStorableText(value) : value;
}

/** For a raw statement. One that is handed its rows as JSON is far quicker than Prisma's for a thousand of them. */
export function toJsonText(value: object): string {
  return JSON.stringify(value, toStorable);
}

/** A value as a JSON column takes it. Null and undefined become SQL's NULL. */
export function toJson(value: object): Prisma.InputJsonValue;
export function toJson(value: unknown): Prisma.InputJsonValue | typeof Prisma.DbNull;
export function toJson(value: unknown): Prisma.InputJsonValue | typeof Prisma.DbNull {
  return value === undefined || value === null
    ? Prisma.DbNull
    : JSON.parse(JSON.stringify(value, toStorable));
}
