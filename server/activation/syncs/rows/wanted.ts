// The rows that a destination should hold, as lines. For one that keeps a record for each ID, the line has all of the
// record, so that a changed tag is a changed line.

import { inSlices } from "#engine/layers/slices";
import type { Workbench } from "#engine/layers/workbench";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { type Format, idsOf } from "#shared/packages";
import { selectValues } from "../../packages/files/tag-columns";
import { idsOfLine } from "../../packages/id-rows";
import { findWritten, storedLines } from "../../packages/lines";
import { isKeyed, type Platform, type Row } from "../../platforms/kit/define";
import { platformOf } from "../../platforms/registry";
import { formatOf, type SyncRow } from "../state/record";

const LINE = raw("line");

export class RowShape {
  /** Whether a line is a record: JSON, with a list for each type of ID and then for each tag. */
  readonly hasRecords: boolean;
  readonly isKeyed: boolean;
  private readonly idTypes: string[];

  constructor(
    readonly format: Format,
    platform: Platform,
  ) {
    this.isKeyed = isKeyed(platform);
    this.idTypes = idsOf(format).map(({ idType }) => idType);
    this.hasRecords = this.isKeyed && this.idTypes.length + format.columns.length > 1;
  }

  /** What the destination tells one `line` from another by. */
  get key(): Sql {
    return this.hasRecords ? sql`JSONExtractString(line, 1, 1)` : LINE;
  }

  /** The lists that `toRow` takes. */
  cells(line = LINE): Sql {
    return this.hasRecords
      ? sql`JSONExtract(${line}, 'Array(Array(String))')`
      : sql`arrayMap(id -> if(id = '', [], [id]), ${idsOfLine(this.format, line)})`;
  }

  /** Every ID of a line, of whatever type. */
  ids(line = LINE): Sql {
    return sql`arrayFlatten(arraySlice(${this.cells(line)}, 1, ${this.idTypes.length}))`;
  }

  /** Whether a row of a plan takes an ID away, as a change does that leaves one out. */
  takesAway(isRemoval = raw("isRemoval")): Sql {
    if (!this.hasRecords) return isRemoval;
    return sql`(${isRemoval} OR arrayExists(old -> NOT hasAll(${this.ids()}, ${this.ids(raw("old"))}), replaces))`;
  }

  toRow(cells: readonly string[][], withTags: boolean): Row {
    const { idTypes, format } = this;
    const named = (keys: readonly string[], start: number): Row["ids"] =>
      Object.fromEntries(keys.map((key, index) => [key, cells[start + index] ?? []]));
    return {
      id: cells[0]?.[0] ?? "",
      ids: named(idTypes, 0),
      tags: withTags ? named(format.columns, idTypes.length) : {},
    };
  }
}

export function shapeOf(sync: SyncRow): RowShape {
  return new RowShape(formatOf(sync), platformOf(sync.destination.type));
}

/** A FROM clause with the `line` and `codes` of each row. A record's first ID is the user's own, so it has one user. */
export async function selectWanted(
  bench: Workbench,
  { format, hasRecords }: RowShape,
  linesId: number,
): Promise<Sql> {
  const lines = storedLines(linesId);
  if (!hasRecords) return lines;
  const cells = await bench.createTable(
    "cells",
    sql`code UInt32, place UInt8, value String`,
    "code",
  );
  const ids = idsOfLine(format, LINE);
  await bench.run(sql`
    INSERT INTO ${cells} SELECT arrayJoin(codes), place, value FROM ${lines}
    ARRAY JOIN ${ids} AS value, arrayEnumerate(${ids}) AS place WHERE value != ''`);
  const idCount = idsOf(format).length;
  const users = format.columns.length > 0 ? await findWritten(bench, linesId) : bench.sets.nobody;
  for (const [index, key] of format.columns.entries()) {
    const tag = bench.catalog.findTag(key);
    const text = raw(tag?.kind === "boolean" ? "toString(toBool(value))" : "value");
    for (const select of tag ? await selectValues(bench, tag, users) : []) {
      await bench.run(
        sql`INSERT INTO ${cells} SELECT code, ${idCount + index + 1}, ${text} FROM (${select})`,
      );
    }
  }
  const wanted = await bench.createTable(
    "wanted",
    sql`line String, codes Array(UInt32)`,
    "tuple()",
  );
  await inSlices(bench, sql`SELECT * FROM ${cells}`, raw("code"), (slice) =>
    bench.run(sql`
    INSERT INTO ${wanted}
    SELECT toJSONString(arrayMap(
        own -> arraySort(arrayDistinct(arrayFilter((item, at) -> at = own, items, places))),
        range(1, ${idCount + format.columns.length + 1}))), [code]
    FROM (SELECT code, groupArray(value) AS items, groupArray(place) AS places FROM ${slice} GROUP BY code)`),
  );
  return wanted;
}
