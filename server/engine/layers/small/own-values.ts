// What some users have of their own. For one who is not merged, that is what the layers hold.

import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { among, sql } from "#platform/warehouse/sql";
import { type Cell, ownerOf, selectOwn } from "../../persons/own-values";
import { Persons, readPersons } from "../../persons/persons";
import type { HeldValue, Holder } from "./columns";
import { HeldValues } from "./held-values";

/** One part's row of `own_values`. */
export interface Own {
  readonly code: number;
  readonly values: readonly HeldValue[];
  readonly changed: number;
  readonly whileMerged: boolean;
  readonly isCleared: boolean;
}

export type StoredOwn = Omit<Own, "values"> & { readonly cells: readonly Cell[] };

export function toValues(cells: readonly Cell[]): HeldValue[] {
  return cells.map(([number, key, label]) => ({ number, key, label }));
}

export function toCells(values: readonly HeldValue[]): Cell[] {
  return values.map(({ number, key, label }) => [number, key, label]);
}

export class OwnValues {
  private readonly rows = new Map<string, Own>();
  private persons = Persons.none;

  constructor(
    private readonly stores: Stores,
    private readonly catalog: Catalog,
    readonly held = new HeldValues(stores, catalog),
  ) {}

  /** Makes `of` answer for these holders and users, and for the other parts of those who are merged. */
  async read(holders: readonly Holder[], codes: readonly number[]): Promise<this> {
    const { warehouse } = this.stores;
    const persons = await readPersons(warehouse, this.catalog.workspace);
    this.persons = persons;
    const parts = codes.flatMap((code) => (persons.has(code) ? persons.partsOf(code) : []));
    const isPart = sql`code IN ${among("UInt32", [...new Set(parts)])}`;
    const [rows] = await Promise.all([
      parts.length > 0 && holders.length > 0
        ? warehouse.rowsOfEveryShard<StoredOwn & { owner: number }>(
            selectOwn(this.catalog, holders.map(ownerOf), isPart),
          )
        : [],
      this.held.read(
        holders,
        codes.filter((code) => !persons.has(code)),
      ),
    ]);
    for (const { owner, code, changed, whileMerged, isCleared, cells } of rows) {
      const values = toValues(cells);
      this.rows.set(`${owner} ${code}`, { code, changed, whileMerged, isCleared, values });
    }
    return this;
  }

  /**
   * Whether it is a part whose values date from before the last merge. A refusal that it repeats is then written
   * again, so that it stays with all its present fellow parts after an undo.
   */
  predatesMerge(holder: Holder | undefined, code: number): boolean {
    const { batch = 0 } = this.catalog.workspace.grouping ?? {};
    return this.persons.has(code) && this.rowOf(holder, code).changed < batch;
  }

  /** For a part of a merged user. */
  rowOf(holder: Holder | undefined, code: number): Own {
    const row = holder && this.rows.get(`${ownerOf(holder)} ${code}`);
    return row ?? { code, values: [], changed: 0, whileMerged: false, isCleared: false };
  }

  /** Without a holder, for a tag that does not exist yet. */
  reader(holder: Holder | undefined): (code: number) => readonly HeldValue[] {
    const heldBy = this.held.reader(holder?.layers ?? []);
    return (code) => (this.persons.has(code) ? this.rowOf(holder, code).values : heldBy(code));
  }
}
