import { testOfErasure } from "#engine/dictionary/hashes";
import type { Catalog } from "#kernel/catalog/catalog";
import { maskIdentifier } from "#kernel/masking/mask";
import { restrictionOfKey } from "#library/tags/restricted-keys";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { widenColumns } from "#platform/warehouse/big-numbers";
import { cellAt, selectTyped } from "#platform/warehouse/copy-table";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Column } from "#shared/origins";
import { type FailingRows, QUALITY_LIMITS } from "#shared/quality";
import { foldName } from "#shared/text";
import { definitionOf } from "../source-records/read";
import {
  type Data,
  type DataColumn,
  type Examination,
  findColumn,
  type Tally,
  unfit,
} from "./data";
import { isBlank } from "./row-tests";

/** Of a source of users, only a column that becomes a tag is known not to identify anyone. */
function classify(catalog: Catalog, source: SourceRow, columns: readonly Column[]): DataColumn[] {
  const { mapping } = definitionOf(source);
  if (mapping.type === "lookup")
    return columns.map((column) => ({ ...column, isLent: true, isMasked: false }));
  const restricted = [...catalog.tags, ...catalog.secrets.deletedRestricted].filter(({ key }) =>
    restrictionOfKey(catalog, key),
  );
  const tags = mapping.type === "users" ? mapping.tags : [];
  const secret = tags.filter((own) =>
    own.type === "column"
      ? restrictionOfKey(catalog, own.tag ?? own.column)
      : restricted.some(({ key }) => foldName(key).startsWith(foldName(own.prefix))),
  );
  const namesOf = (list: typeof tags): string[] =>
    list.flatMap((own) => (own.type === "long" ? [own.column, own.valueColumn] : own.column));
  const isOpen = (name: string): boolean =>
    mapping.type === "events"
      ? !mapping.skip.includes(name)
      : namesOf(tags).includes(name) && !mapping.identifiers.some(({ column }) => column === name);
  return columns.map((column) => {
    const isId = column.name === mapping.id;
    return {
      ...column,
      isLent: !isId && isOpen(column.name) && !namesOf(secret).includes(column.name),
      isMasked: isId ? !!mapping.match : !isOpen(column.name),
    };
  });
}

export class TableData implements Data {
  readonly unit = "rows";
  readonly weightUnit = "rows";
  readonly isCaseSensitive = false;
  readonly name: string;
  readonly columns: readonly DataColumn[];
  private counted: Promise<number> | undefined;

  private constructor(
    private readonly examination: Examination,
    private readonly source: SourceRow,
    columns: readonly Column[],
    private readonly from: Sql,
  ) {
    this.name = source.name;
    this.columns = classify(examination.catalog, source, columns);
  }

  /** `rows` has the cells and `user`. Those of erased users may linger in it, and are left out. */
  static async of(
    examination: Examination,
    source: SourceRow,
    columns: readonly Column[],
    rows: Sql,
  ): Promise<TableData> {
    const { db, warehouse } = examination.stores;
    const isErased = await testOfErasure(db, undefined, warehouse.local(raw("erased_ids")));
    const from = sql`(SELECT *, toUInt64(1) AS weight FROM ${rows} WHERE NOT ${isErased?.(raw("user")) ?? sql`false`})`;
    return new TableData(examination, source, columns, from);
  }

  /** No rows, to try a rule out on. */
  static empty(examination: Examination, source: SourceRow, columns: readonly Column[]): TableData {
    const cells = columns.map((_, at) => sql`CAST(NULL, 'Nullable(String)') AS ${cellAt(at)}`);
    const from = sql`(SELECT ${join([...cells, raw("1 AS weight")])} FROM numbers(0))`;
    return new TableData(examination, source, columns, from);
  }

  rows(): Sql {
    return this.from;
  }

  size(): Promise<number> {
    const { stores, signal } = this.examination;
    this.counted ??= stores.warehouse.home.countRows(this.from, { signal });
    return this.counted;
  }

  async blanks(column: string): Promise<Tally> {
    const test = isBlank(findColumn(this, column));
    const [{ failing = 0, total = 0 } = {}] = await this.read<Tally>(
      sql`SELECT countIf(${test}) AS failing, count() AS total FROM ${this.from}`,
    );
    return { failing, total, sample: () => this.sample(test, [column]) };
  }

  async sample(test: Sql, columns: readonly string[]): Promise<FailingRows> {
    const { origin, mapping } = definitionOf(this.source);
    const telling = [
      mapping.type === "lookup" ? mapping.key : mapping.id,
      ...(origin.type === "warehouse" ? [] : origin.key),
      ...(mapping.type === "events" ? [mapping.time] : []),
    ].filter((name) => this.columns.some((column) => column.name === name));
    const shown = [...new Set([...telling, ...columns])].map((name) => findColumn(this, name));
    const rows = await this.read<{ cells: (string | null)[] }>(
      sql`SELECT [${join(shown.map(({ cell }) => sql`leftUTF8(${cell}, 1000)`))}] AS cells
        FROM ${this.from} WHERE ${test} LIMIT ${raw(QUALITY_LIMITS.sampleRows)}`,
    );
    return {
      columns: shown.map(({ name }) => name),
      rows: rows.map(({ cells }) => cells.map((cell, at) => shownCell(shown[at], cell))),
    };
  }

  async lent(): Promise<Sql> {
    const lent = this.columns.filter(({ isLent }) => isLent).map(({ name }) => name);
    if (lent.length === 0) throw unfit("secret", this.name);
    const { stores, catalog, signal } = this.examination;
    const columns = await widenColumns(stores.warehouse.home, this.from, this.columns, cellAt, {
      signal,
    });
    return selectTyped(this.from, columns, catalog.workspace.timeZone, ({ name }) =>
      lent.includes(name),
    );
  }

  private read<Row>(statement: Sql): Promise<Row[]> {
    const { stores, signal } = this.examination;
    return stores.warehouse.home.rows(statement, { signal });
  }
}

/** A mask shows all that follows an @. In a cell with several addresses that would be whole ones, so there the @s are removed first. */
export function shownCell(column: DataColumn | undefined, cell: string | null): string | null {
  if (!column?.isMasked || !cell) return cell;
  return maskIdentifier(/^[^@]*@?[\w.-]*$/.test(cell) ? cell : cell.replaceAll("@", ""));
}
