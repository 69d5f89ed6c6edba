// Turns the copied rows, in which a user may appear any number of times, into one staged row per user.

import type { Workbench } from "#engine/layers/workbench";
import { isMissing, trimmed, withoutZeroFraction } from "#platform/warehouse/cells";
import { foldedValue, tidied } from "#platform/warehouse/spelling";
import { array, bound, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { hashSlices } from "../../imports/codes";
import type { ColumnPlan } from "../../imports/columns";
import { type Matching, problemOfStandIn } from "../../imports/match-cells";
import { createStagedTable, insertStaged } from "../../imports/staged";
import type { Field } from "./fields";
import type { Input } from "./inputs";
import { USER } from "./stage-table";

// Grouping holds a slice in memory, so the slices are what bounds it.
const VALUES_PER_SLICE = 5_000_000;

interface Slice {
  readonly test: Sql;
  readonly users: number;
  /** Whether each of its rows is already a user's only one, with a column per field. */
  readonly isWide: boolean;
}

export class Arrangement {
  private readonly slices: Slice[] = [];
  private readonly copy: Sql;

  /** The first of the `fields` is the user ID. */
  constructor(
    private readonly bench: Workbench,
    private readonly fields: readonly Field[],
    private readonly inputs: readonly Input[],
  ) {
    this.copy = bench.table("copy");
  }

  /** Returns the fields in which some user has several values, or refuses if one may not. */
  async measure(values: number, leastSlices: number): Promise<Set<Field>> {
    const { bench, fields } = this;
    this.slices.length = 0;
    const count = BigInt(Math.max(leastSlices, Math.ceil(values / VALUES_PER_SLICE)));
    const start = (slice: bigint): bigint => (slice * 2n ** 64n) / count;
    // A list that is to be a single value has to be checked like several rows.
    const isPlain =
      this.inputs.every(({ form }) => form !== "keyed") &&
      fields.every(({ input, maySplit }) => maySplit || input.form === "text");
    const split = new Set(
      fields.filter(({ input, maySplit }) => maySplit && input.form === "list"),
    );

    for (let slice = 0n; slice < count; slice++) {
      bench.progress(0.15 + (0.05 * Number(slice)) / Number(count), notice("source.arranging"));
      const test = sql`hash BETWEEN ${bound("UInt64", start(slice))} AND ${bound("UInt64", start(slice + 1n) - 1n)}`;
      const { rows, users } = await bench.row<{ rows: number; users: number }>(sql`
        SELECT sum(repeats) AS rows, count() AS users
        FROM (SELECT count() AS repeats FROM ${this.copy} WHERE ${test} GROUP BY hash, ${USER})`);
      const isWide = isPlain && rows === users;
      this.slices.push({ test, users, isWide });
      if (isWide) continue;

      const several = await bench.rows<{ place: number; user: string }>(sql`
        SELECT place, min(user) AS user FROM (${this.selectValues(test)})
        WHERE length(found) > 1 AND place > 0 GROUP BY place ORDER BY place`);
      for (const { place, user } of several) {
        const field = fields[place] as Field;
        if (!field.maySplit)
          throw new CorralError("source.severalValues", { user, tag: field.name });
        split.add(field);
      }
    }
    return split;
  }

  /** A table of the `id` and `hash` of each user for whom `measure` would refuse. */
  async findDisagreeing(values: number): Promise<Sql> {
    const { bench, fields } = this;
    const users = await bench.createTable("disagreeing_users", sql`id String, hash UInt64`, "hash");
    const single = fields.flatMap(({ maySplit }, place) => (maySplit ? [] : place));
    for (const test of hashSlices(values, VALUES_PER_SLICE)) {
      await bench.run(sql`
        INSERT INTO ${users} SELECT DISTINCT user, hash FROM (${this.selectValues(test)})
        WHERE length(found) > 1 AND has(${array("UInt32", single)}, place)`);
    }
    return users;
  }

  /** Fills the staged table, and returns its number of rows. */
  async stage(
    plan: ColumnPlan,
    separator: string,
    misshapenUsers?: Sql,
    matching?: Matching,
  ): Promise<number> {
    const { bench, slices } = this;
    const problem = problemOfStandIn(matching, raw("s0"));
    const shape = misshapenUsers
      ? sql`if(${withoutZeroFraction(raw("s0"))} IN (SELECT user FROM ${misshapenUsers}), 'tooFewCells', ${problem})`
      : problem;
    await createStagedTable(bench, plan);
    let rows = 0;
    for (const [index, { test, users, isWide }] of slices.entries()) {
      bench.progress(0.2 + (0.1 * index) / slices.length, notice("source.arranging"));
      const cells = isWide ? this.selectWide(test, separator) : this.selectGrouped(test, separator);
      const numbered = sql`
        SELECT row_number() OVER () + ${rows} AS row, row AS line, ${shape} AS shape, * FROM (${cells})`;
      await bench.run(await insertStaged(bench, plan, numbered));
      rows += users;
    }
    return rows;
  }

  private selectWide(test: Sql, separator: string): Sql {
    const cells = this.fields.map(({ input: { stored, form } }, place) => {
      const text = form === "text" ? stored : sql`arrayStringConcat(${stored}, ${separator})`;
      return sql`${text} AS s${raw(place)}`;
    });
    return sql`SELECT ${join(cells)} FROM ${this.copy} WHERE ${test}`;
  }

  private selectGrouped(test: Sql, separator: string): Sql {
    const cells = this.fields.map((_, place) => raw(`cells[${place + 1}] AS s${place}`));
    // The first place may hold both `7` and `7.0`, which are one user.
    const text = sql`if(place = 0, found[-1], arrayStringConcat(found, ${separator}))`;
    return sql`
      SELECT ${join(cells)} FROM (
        SELECT groupArrayInsertAt(${text}, place) AS cells FROM (${this.selectValues(test)}) GROUP BY hash, user)`;
  }

  /** A row per user and field: the field's `place`, and the different values `found` for it. */
  private selectValues(test: Sql): Sql {
    const entries = this.inputs.map((input) => this.entriesOf(input));
    const value = raw("value");
    const folding = this.fields.flatMap(({ foldsCase }, place) => (foldsCase ? place : []));
    const identity = sql`if(has(${array("UInt32", folding)}, place), ${foldedValue(tidied(value))}, value)`;
    return sql`
      SELECT hash, user, place,
        arrayFilter((value, turn) -> turn = 1, texts, arrayEnumerateUniq(arrayMap(value -> ${identity}, texts))) AS found
      FROM (
        SELECT hash, ${USER} AS user, toUInt32(entry.1) AS place, arraySort(arrayFilter(value -> NOT ${isMissing(value)},
          arrayMap(value -> ${trimmed(value)}, arrayDistinct(groupArrayArray(entry.2))))) AS texts
        FROM ${this.copy} ARRAY JOIN arrayConcat(${join(entries)}) AS entry
        WHERE ${test} AND entry.1 >= 0 GROUP BY hash, user, place
      )`;
  }

  /** A row's values for the input, as a list of `(place, values)`. A key that is left out has the place -1. */
  private entriesOf(input: Input): Sql {
    const { stored, form } = input;
    if (form !== "keyed") {
      const place = this.fields.findIndex((field) => field.input === input);
      return sql`[(toInt32(${raw(place)}), ${form === "text" ? sql`[${stored}]` : stored})]`;
    }
    const keyed = this.fields.flatMap((field, place) =>
      field.input === input ? field.keys.map((key) => ({ key, place })) : [],
    );
    const keys = array(
      "String",
      keyed.map(({ key }) => key),
    );
    const places = array(
      "Int32",
      keyed.map(({ place }) => place),
    );
    const place =
      keyed.length > 0 ? sql`transform(pair.1, ${keys}, ${places}, toInt32(-1))` : sql`toInt32(-1)`;
    return sql`arrayMap(pair -> (${place}, pair.2), ${stored})`;
  }
}
