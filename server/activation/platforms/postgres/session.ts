import pg from "pg";
import { clientConfig } from "#ingest/connectors/postgres";
import type { Access } from "../kit/define";
import { BadRows, Denied, PlatformFailure, Stopped, Unavailable } from "../kit/failures";
import { reasonOf, SILENCE_MS, TIDYING_MS, within } from "../kit/patience";
import { STATEMENT_MS } from "../kit/tables/database";
import type { Settings } from "./settings";

// The codes are in "PostgreSQL Error Codes", appendix A of its manual.
const DENIED = /^(28|42501)/;
/** Lost connections, deadlocks, lack of resources, lock timeouts, shutdowns, and a standby after a failover. */
const PASSING = /^(08|40|53|55P03|57|58|25006|25P0[34])/;
/** Bad values, constraints, a key too long for its index, and what a trigger raises. */
const ABOUT_ROWS = /^(22|23|54000|P0001)/;

function failureOf(error: Error): PlatformFailure {
  if (error instanceof PlatformFailure) return error;
  const reason = reasonOf(error);
  // The client itself finds that there is no password to give.
  if (reason.startsWith("SASL")) return new Denied(reason);
  if (!(error instanceof pg.DatabaseError)) return new Unavailable(reason);
  const { code = "" } = error;
  if (DENIED.test(code)) return new Denied(reason);
  if (PASSING.test(code)) return new Unavailable(reason);
  return ABOUT_ROWS.test(code) ? new BadRows(reason) : new Stopped(reason);
}

export interface Session {
  /** Without `values`, the text may have several statements. */
  rows<Found>(text: string, values?: unknown[]): Promise<Found[]>;
  close(): Promise<void>;
}

export async function connect({ settings, signal }: Access<Settings>): Promise<Session> {
  const client = new pg.Client(clientConfig({ ...settings, password: settings.password ?? "" }));
  // An unhandled error event would end the process. The next statement fails too.
  client.on("error", () => {});

  async function wait<Answer>(limitMs: number, work: () => Promise<Answer>): Promise<Answer> {
    signal.throwIfAborted();
    return within(limitMs, work(), signal).catch((error: Error) => {
      signal.throwIfAborted();
      throw failureOf(error);
    });
  }
  async function close(): Promise<void> {
    await within(TIDYING_MS, client.end(), signal).catch(() => {});
    client.connection.stream.destroy();
  }

  await wait(SILENCE_MS, () => client.connect()).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    rows: async (text, values) => (await wait(STATEMENT_MS, () => client.query(text, values))).rows,
    close,
  };
}
