import { unseal } from "#kernel/actor/sealing";
import type { Stores } from "#kernel/stores";
import type { Connection as ConnectionRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import {
  type Connection,
  type ConnectionType,
  connectionSettingsSchema,
  type SettingsOf,
} from "#shared/connections";
import { CorralError, isCorralError } from "#shared/errors";
import { foldName } from "#shared/text";

/** All that it takes to connect. It never leaves the server. */
export type Access<Type extends ConnectionType = ConnectionType> = SettingsOf<Type> & {
  readonly id: string;
  readonly name: string;
  readonly password: string;
};

/** The part of that which a destination has too. */
export type Login<Type extends ConnectionType> = Omit<Access<Type>, "type" | "id" | "name">;

export const CONNECT_TIMEOUT_MS = 10_000;

/** By ID, or else by name. */
export async function findConnection(db: Transaction, reference: string): Promise<ConnectionRow> {
  const row =
    (await db.connection.findUnique({ where: { id: reference } })) ??
    (await db.connection.findUnique({ where: { foldedName: foldName(reference) } }));
  if (!row) throw new CorralError("connection.notFound", { connection: reference });
  return row;
}

export function describeConnection(row: ConnectionRow): Connection {
  return {
    id: row.id,
    name: row.name,
    settings: connectionSettingsSchema.parse(row.settings),
    hasPassword: row.password !== null,
    createdBy: row.createdBy,
    updatedAt: row.updatedAt.toISOString(),
  };
}

export async function readAccess<Type extends ConnectionType>(
  { db, settings: { secret } }: Stores,
  reference: string,
  types?: readonly Type[],
): Promise<Access<Type>> {
  const row = await findConnection(db, reference);
  const { id, name, settings } = describeConnection(row);
  if (types && !types.includes(settings.type as Type)) {
    throw new CorralError("connection.wrongType", { name, types: types.join(", ") });
  }
  const password = row.password === null ? "" : unseal(secret, "connections", row.password);
  if (password === undefined) throw new CorralError("connection.otherSecret", { name });
  return { ...settings, id, name, password } as Access<Type>;
}

export function tlsOptions({
  tls,
  ca,
}: Login<"postgres" | "mysql" | "redis">):
  | { rejectUnauthorized: boolean; ca?: string }
  | undefined {
  return tls === "off" ? undefined : { rejectUnauthorized: tls === "verify", ca };
}

/** What another system says is for its owner to mend, so they get its own words. */
export function explainFailure({ name }: Pick<Access, "name">): (cause: unknown) => never {
  return (cause) => {
    if (isCorralError(cause) || !(cause instanceof Error) || cause.name === "AbortError") {
      throw cause;
    }
    const { message, code } = cause as NodeJS.ErrnoException;
    const reason = (message.trim() || code || cause.name).slice(0, 400);
    throw new CorralError("connection.failed", { name, reason }, { cause });
  };
}
