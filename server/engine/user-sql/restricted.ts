// The one way in which user SQL, which is SQL that a person wrote, reaches the engine.
import { ClickHouseError } from "@clickhouse/client";
import type { Attachment } from "#platform/warehouse/form";
import type { Shard, StatementOptions } from "#platform/warehouse/shard";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError, isCorralError } from "#shared/errors";
import { guardStatement } from "./guard";

const USER_SQL_LIMITS = { seconds: 120, memoryBytes: 2 * 2 ** 30 } as const;

export interface UserSqlOptions {
  readonly signal?: AbortSignal | undefined;
  readonly seconds?: number;
  readonly attachment?: Attachment;
  readonly settings?: StatementOptions["settings"];
}

/** A statement that has passed the guard. */
export interface Approved {
  /** The engine's parse of it, as `guardStatement` gives it. */
  readonly parse: readonly string[];
  columns(): Promise<{ name: string; type: string }[]>;
  /** `around` is Corral's own statement over the result of the user's. */
  rows<Row>(around: (bracketed: Sql) => Sql, options?: UserSqlOptions): Promise<Row[]>;
  /** For anything else, such as streaming the result. */
  send<Result>(
    work: (shard: Shard, bracketed: Sql, options: StatementOptions) => Promise<Result>,
  ): Promise<Result>;
}

const verified = new WeakSet<Shard>();

/** A person's text as a part of a statement. On lines of its own, so that a comment ends with it. */
export function userSql(text: string): Sql {
  return raw(`\n${text.replace(/;\s*$/, "")}\n`);
}

async function restrictedShard({ restricted, viewDatabase }: Warehouse): Promise<Shard> {
  if (!restricted) throw new CorralError("sql.needsUser", { database: viewDatabase });
  if (!verified.has(restricted)) {
    const grants = (await restricted.rows<object>(sql`SHOW GRANTS`)).flatMap(Object.values);
    const allowed = `GRANT SELECT ON ${viewDatabase}.* TO `;
    if (grants.length !== 1 || !String(grants[0]).replaceAll("`", "").startsWith(allowed)) {
      throw new CorralError("sql.needsUser", { database: viewDatabase });
    }
    verified.add(restricted);
  }
  return restricted;
}

function explain(seconds: number): (cause: unknown) => never {
  return (cause) => {
    const code = isCorralError(cause) ? cause.code : undefined;
    if (code === "engine.timedOut") throw new CorralError("sql.tooSlow", { seconds }, { cause });
    if (code === "engine.outOfMemory") {
      const gibibytes = USER_SQL_LIMITS.memoryBytes / 2 ** 30;
      throw new CorralError("sql.tooLarge", { gibibytes }, { cause });
    }
    if (!(cause instanceof ClickHouseError)) throw cause;
    const [reason = ""] = cause.message
      .trim()
      .split(/[.:]? (?:In scope|Expected one of|while executing)/i);
    throw new CorralError("sql.failed", { reason: reason.slice(0, 400) }, { cause });
  };
}

/** `select` is a whole SELECT, of which any part may be `userSql`. */
export async function approve(
  warehouse: Warehouse,
  select: Sql,
  given: UserSqlOptions = {},
): Promise<Approved> {
  const shard = await restrictedShard(warehouse);
  const bracketed = sql`(${select})`;

  function limited<Result>(
    work: (options: StatementOptions) => Promise<Result>,
    own?: UserSqlOptions,
  ): Promise<Result> {
    const { signal, attachment, seconds = USER_SQL_LIMITS.seconds } = { ...given, ...own };
    const settings = {
      ...given.settings,
      max_execution_time: seconds,
      max_memory_usage: USER_SQL_LIMITS.memoryBytes,
      // Counts on the canvas get the cores first.
      os_threads_nice_value_query: 10,
      readonly: 1,
    };
    return work({ signal, attachment, settings }).catch(explain(seconds));
  }

  // It is checked twice. In brackets it can only be a query, and without them it can close no bracket that it did
  // not open.
  const guard = (statement: Sql): Promise<string[]> =>
    limited((options) => guardStatement(warehouse.home, shard, statement, options));
  await guard(sql`SELECT * FROM ${bracketed}`);
  return {
    parse: await guard(select),
    columns: () => limited((options) => shard.rows(sql`DESCRIBE ${bracketed}`, options)),
    rows: (around, own) => limited((options) => shard.rows(around(bracketed), options), own),
    send: (work) => limited((options) => work(shard, bracketed, options)),
  };
}
