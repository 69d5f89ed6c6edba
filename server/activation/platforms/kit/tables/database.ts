// What a SQL server has to provide, for a table of members to be kept in it.

import type { Access, TagColumn } from "../define";

/** Emptying a large table is one statement, which may take minutes. */
export const STATEMENT_MS = 15 * 60_000;
export const LOCK_WAIT_SECONDS = 30;

export const ID_COLUMN = "id";

/** A column beside the ID's. */
export interface Column extends Pick<TagColumn, "kind" | "multiple"> {
  readonly name: string;
}

/** A member's ID, and for each column its values as text. */
export interface Member {
  readonly id: string;
  readonly cells: readonly (readonly string[])[];
}

export interface FoundTable {
  readonly name: string;
  /** Empty for anything that is not an ordinary table, such as a view. */
  readonly comment: string;
}

/** One connection. Its methods throw those of `failures.ts`, with `BadRows` for an error in the data. */
export interface Database {
  /** Fails unless the user may make tables. */
  checkRights(): Promise<void>;
  /** All that have a comment or, with a `name`, whatever has that name. */
  findTables(name?: string): Promise<FoundTable[]>;
  /** Fails if the name is taken. */
  createTable(table: string, columns: readonly Column[], comment: string): Promise<void>;
  /** Those of `columns` that the table lacks, or has with another type. */
  findMisfits(table: string, columns: readonly Column[]): Promise<Column[]>;
  /** Makes these columns anew, without values. */
  remakeColumns(table: string, columns: readonly Column[]): Promise<void>;
  /** Starts the transaction, and keeps the table from being dropped or renamed until its end. */
  begin(table: string): Promise<void>;
  /** For a statement that all servers spell alike, such as COMMIT. */
  run(statement: string): Promise<unknown>;
  deleteAll(table: string): Promise<unknown>;
  delete(table: string, ids: readonly string[]): Promise<unknown>;
  /** Why the server could not hold the member exactly, if so. */
  findFault(columns: readonly Column[], member: Member): string | undefined;
  upsert(table: string, columns: readonly Column[], members: readonly Member[]): Promise<unknown>;
  /** Gives up what was not committed. It never fails. */
  close(): Promise<void>;
}

export interface Dialect<Settings> {
  readonly name: string;
  readonly longestColumn: { readonly most: number; readonly unit: "bytes" | "characters" };
  /** Matches the names that no column can have. */
  readonly forbiddenColumn: RegExp;
  connect(access: Access<Settings>): Promise<Database>;
}
