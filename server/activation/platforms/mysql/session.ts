import { once } from "node:events";
import mysql from "mysql2";
import { connectionOptions } from "#ingest/connectors/mysql";
import type { Access } from "../kit/define";
import { BadRows, Denied, PlatformFailure, Stopped, Unavailable } from "../kit/failures";
import { reasonOf, SILENCE_MS, TIDYING_MS, within } from "../kit/patience";
import { LOCK_WAIT_SECONDS, STATEMENT_MS } from "../kit/tables/database";
import type { Settings } from "./settings";

// Many errors share the states HY000 and 42000, so those are told apart by their numbers.
/** No right to the database, table, column or host, and an account that is expired or locked. */
const DENIED = [1044, 1130, 1142, 1143, 1227, 1820, 1862, 3118, 4151];
/** A full disk or table, too many connections, a lock timeout, a replica after a failover, and an idle timeout. */
const PASSING = [1021, 1114, 1040, 1203, 1226, 1205, 1290, 1836, 4031];
/** A value that would be cut, a wrong character, and a CHECK constraint. */
const ABOUT_ROWS = [1265, 1366, 3819];

/** Outside strict mode, the server would store a value that does not fit as the nearest that does. */
const SET_UP = `SET sql_mode = 'STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE,NO_ENGINE_SUBSTITUTION',
  autocommit = 1, innodb_lock_wait_timeout = ${LOCK_WAIT_SECONDS}, lock_wait_timeout = ${LOCK_WAIT_SECONDS}`;

function failureOf(error: Error & { errno?: number; sqlState?: string }): PlatformFailure {
  if (error instanceof PlatformFailure) return error;
  const { errno = 0, sqlState = "" } = error;
  const reason = reasonOf(error);
  if (sqlState.startsWith("28") || DENIED.includes(errno)) return new Denied(reason);
  // The states are those of a lost connection, a deadlock and a killed statement.
  if (/^$|^(08|40|70)/.test(sqlState) || PASSING.includes(errno)) return new Unavailable(reason);
  // Those of bad values, constraints, and what a trigger signals.
  if (/^(22|23|45)/.test(sqlState) || ABOUT_ROWS.includes(errno)) return new BadRows(reason);
  return new Stopped(reason);
}

export interface Session {
  /** With `values`, the statement is prepared, and the server binds them. */
  rows<Found>(text: string, values?: (string | null)[]): Promise<Found[]>;
  /** The server checks the statement and the right to it, but does not run it. */
  prepare(text: string): Promise<unknown>;
  close(): Promise<void>;
}

export async function connect({ settings, signal }: Access<Settings>): Promise<Session> {
  signal.throwIfAborted();
  const connection = mysql.createConnection({
    ...connectionOptions({ ...settings, password: settings.password ?? "" }),
    // Each number of rows makes another statement, and the server's limit is for all its clients together.
    maxPreparedStatements: 8,
  });
  // An unhandled error event would end the process. The next statement fails too.
  connection.on("error", () => {});
  const client = connection.promise();

  async function wait<Answer>(limitMs: number, work: () => Promise<Answer>): Promise<Answer> {
    signal.throwIfAborted();
    return within(limitMs, work(), signal).catch((error: Error) => {
      signal.throwIfAborted();
      throw failureOf(error);
    });
  }

  try {
    await wait(SILENCE_MS, () => once(connection, "connect"));
    await wait(SILENCE_MS, () => client.query(SET_UP));
  } catch (error) {
    connection.destroy();
    throw error;
  }
  return {
    async rows<Found>(text: string, values?: (string | null)[]) {
      const [found] = await wait(STATEMENT_MS, () =>
        values ? client.execute(text, values) : client.query(text),
      );
      return found as Found[];
    },
    prepare: (text) => wait(SILENCE_MS, () => client.prepare(text)),
    async close() {
      await within(TIDYING_MS, client.end(), signal).catch(() => {});
      connection.destroy();
    },
  };
}
