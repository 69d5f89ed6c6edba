import { type Approved, approve, userSql } from "#engine/user-sql/restricted";
import type { Stores } from "#kernel/stores";
import { selectTyped } from "#platform/warehouse/copy-table";
import type { Attachment } from "#platform/warehouse/form";
import { join, raw, sql } from "#platform/warehouse/sql";
import { cellFromEngine, typeFromEngine } from "#platform/warehouse/user-cells";
import { CorralError, isCorralError } from "#shared/errors";
import type { ColumnType, RemoteOrigin } from "#shared/origins";
import type { Row } from "../../connectors/rows";

type Given = Pick<RemoteOrigin, "columns" | "computed">;

/** Works out the computed columns. The restricted user is sent the rows, and so needs access to none. */
export class Computer {
  private constructor(
    private readonly origin: Given,
    private readonly statement: Approved | undefined,
    readonly types: readonly ColumnType[],
  ) {}

  private static attach({ columns }: Given, rows: readonly Row[]): Attachment {
    return { structure: columns.map((_, at) => `c${at} Nullable(String)`).join(", "), rows };
  }

  static async open(stores: Stores, origin: Given, signal?: AbortSignal): Promise<Computer> {
    if (origin.computed.length === 0) return new Computer(origin, undefined, []);
    const { timeZone } = (await stores.catalog.read()).workspace;
    const expressions = origin.computed.map(
      ({ expression }, at) => sql`(${userSql(expression)}) AS ${raw(`_computed${at}`)}`,
    );
    const statement = await approve(
      stores.warehouse,
      sql`SELECT ${join(expressions)} FROM (${selectTyped(raw("given"), origin.columns, timeZone)})`,
      { signal, attachment: Computer.attach(origin, []), settings: { max_threads: 1 } },
    );
    const types = (await statement.columns()).map(({ type }) => typeFromEngine(type));
    if (types.length !== expressions.length) throw new CorralError("source.notPerRow");
    return new Computer(origin, statement, types);
  }

  /** Each row with its computed cells added. */
  async extend(rows: readonly Row[]): Promise<readonly Row[]> {
    if (!this.statement || rows.length === 0) return rows;
    const cells = this.types.map((type, at) => cellFromEngine(raw(`_computed${at}`), type));
    const computed = await this.statement
      .rows<{ cells: Row }>((result) => sql`SELECT [${join(cells)}] AS cells FROM ${result}`, {
        attachment: Computer.attach(this.origin, rows),
      })
      .catch((error: unknown) => {
        if (!isCorralError(error) || error.code !== "sql.failed") throw error;
        throw new CorralError("source.computeFailed", error.notice.params, { cause: error });
      });
    if (computed.length !== rows.length) throw new CorralError("source.notPerRow");
    return rows.map((row, at) => [...row, ...(computed[at]?.cells ?? [])]);
  }
}
