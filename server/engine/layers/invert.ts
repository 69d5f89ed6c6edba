// Builds a layer's bitmaps and postings, on each shard from its own rows of the layer's table.
import { sumBy } from "es-toolkit";
import { binsOf, type LayerLayout, RARE_BINS_PER_DOUBLING } from "#kernel/catalog/layout";
import type { CodeRange } from "#platform/warehouse/buckets";
import { fieldColumn, layerTable } from "#platform/warehouse/schema";
import { among, array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { reachesSomeone } from "../identifiers/placeholders";
import { HOLDERS } from "../identifiers/select";
import { measureSet } from "../rules/stored-sets";
import { type IdentifierColumn, storesCanonical, type TagField } from "./table";
import { inPairs, type Workbench } from "./workbench";
import { planBlocks } from "./write-blocks";
import { ONE_PART, planValues } from "./write-values";

const USERS_PER_STATEMENT = 2 ** 24;

/** The SQL twin of `rareBinOf`. */
function rareBin({ leastBin = 1 }: Pick<LayerLayout, "leastBin">): Sql {
  return raw(
    `toUInt32(bitAnd(ordinal, -greatest(${leastBin}, intDiv(roundToExp2(ordinal), ${RARE_BINS_PER_DOUBLING}))))`,
  );
}

class Inverter {
  private readonly newLayer: Sql;
  private readonly bucket: Sql;

  constructor(
    private readonly bench: Workbench,
    private readonly chunks: readonly CodeRange[],
  ) {
    this.newLayer = layerTable(bench.allocation);
    this.bucket = bench.stores.warehouse.buckets.ofCode;
  }

  /** Writes the bitmap `(field, 1, high)`, or the allocation's own set, of the rows that pass `test`. */
  async writeSet(field: number, high: number, test: Sql): Promise<void> {
    await this.forEachChunk(
      (within) => sql`
        INSERT INTO bitmaps
        SELECT ${this.bench.allocation}, ${field}, ${Math.min(1, high)}, ${high}, ${this.bucket} AS bucket, bitmapBuild(groupArray(code))
        FROM ${this.newLayer} WHERE ${within} AND ${test} GROUP BY bucket`,
    );
  }

  async writeHolders({ field, type }: IdentifierColumn): Promise<void> {
    const column = fieldColumn(field);
    const usable = reachesSomeone(raw("value"), type.hash);
    await this.writeSet(field, HOLDERS.any, sql`arrayExists(value -> ${usable}, ${column})`);
    if (!storesCanonical(type)) return;
    await this.writeSet(
      field,
      HOLDERS.readable,
      sql`arrayExists((value, canonical) -> ${usable} AND canonical != '', ${column}, ${column}_canonical)`,
    );
  }

  async writeValues({ field, multiple, layout }: TagField): Promise<void> {
    const { allocation } = this.bench;
    const column = fieldColumn(field);
    const assignments = (within: Sql): Sql => sql`(
      SELECT code, toUInt32(${multiple ? sql`arrayJoin(${column})` : column}) AS ordinal FROM ${this.newLayer} WHERE ${within})`;

    const bins = binsOf(layout);
    const isOrdered = bins.length > 0;
    const lows = array("UInt32", layout.lows);
    const highs = array(
      "UInt32",
      bins.map((bin) => bin.high),
    );
    const binOfOrdinal = sql`roundDown(ordinal, ${lows})`;
    await this.forEachChunk(
      (within) => sql`
        INSERT INTO bitmaps
        SELECT ${allocation}, ${field}, low, ${isOrdered ? sql`transform(low, ${lows}, ${highs}, 0)` : raw("low")}, bucket, bitmapBuild(codes)
        FROM (
          SELECT ${isOrdered ? binOfOrdinal : raw("ordinal")} AS low, ${this.bucket} AS bucket, groupArray(code) AS codes
          FROM ${assignments(within)}
          WHERE ordinal BETWEEN 1 AND ${isOrdered ? layout.values : layout.dense} GROUP BY low, bucket
        )`,
    );

    const alone = bins.filter((bin) => bin.low === bin.high).map((bin) => bin.low);
    if (layout.dense + alone.length === layout.values) return;
    await this.forEachChunk(
      (within) => sql`
        INSERT INTO postings
        SELECT ${allocation}, ${field}, low, arrayMin(codes), arrayMax(codes), ordinals, codes FROM (
          SELECT ${isOrdered ? binOfOrdinal : rareBin(layout)} AS low, groupArray(ordinal) AS ordinals, groupArray(code) AS codes
          FROM ${assignments(within)}
          WHERE ordinal > ${layout.dense} AND ordinal NOT IN ${among("UInt32", alone)} GROUP BY low
        )`,
    );
  }

  async writePrefixes({ field, layout }: TagField): Promise<void> {
    if (layout.prefixes.length === 0) return;
    const { allocation } = this.bench;
    await this.forEachChunk(
      (_, buckets) => sql`
        INSERT INTO bitmaps
        SELECT ${allocation}, ${field}, 1, prefix, bucket, groupBitmapMergeState(portion)
        FROM (
          SELECT bucket, arrayFirst(last -> last >= high, ${array("UInt32", layout.prefixes)}) AS upTo,
            groupBitmapMergeState(members) AS portion
          FROM bitmaps WHERE version = ${allocation} AND field = ${field} AND ${buckets} AND upTo > 0
          GROUP BY bucket, upTo
        )
        ARRAY JOIN arrayFilter(last -> last >= upTo, ${array("UInt32", layout.prefixes)}) AS prefix
        GROUP BY bucket, prefix`,
    );
  }

  private async forEachChunk(statement: (codes: Sql, buckets: Sql) => Sql): Promise<void> {
    const { warehouse } = this.bench.stores;
    const { size } = warehouse.buckets;
    for (const { from, to } of this.chunks) {
      await warehouse.runOnEveryShard(
        statement(
          sql`code >= ${from} AND code < ${to}`,
          sql`bucket >= ${from / size} AND bucket < ${to / size}`,
        ),
        this.bench.with(ONE_PART),
      );
    }
  }
}

function hasValue({ field, multiple }: TagField): Sql {
  return multiple ? sql`notEmpty(${fieldColumn(field)})` : sql`${fieldColumn(field)} != 0`;
}

export interface Inverted<Tag> {
  /** How many users the layer covers. */
  readonly users: number;
  readonly tags: (Tag & { readonly layout: LayerLayout })[];
}

export async function invertLayer<Tag extends TagField>(
  bench: Workbench,
  tags: readonly Tag[],
  identifiers: readonly IdentifierColumn[],
  onTag: (tag: Tag, shareDone: number) => void,
  runSteps: typeof inPairs = inPairs,
): Promise<Inverted<Tag>> {
  const { warehouse } = bench.stores;
  const filled = tags.map((tag) => sql`countIf(${hasValue(tag)})`);
  const listed = tags.map(({ field, multiple }) =>
    multiple ? sql`sum(length(${fieldColumn(field)}))` : raw(0),
  );
  const shares = await warehouse.rowsOfEveryShard<
    Record<"rows" | "end", number> & Record<"filled" | "listed", number[]>
  >(
    sql`SELECT count() AS rows, toUInt64(max(code)) + 1 AS end, [${join(filled)}] AS filled, [${join(listed)}] AS listed
      FROM ${layerTable(bench.allocation)}`,
    bench.options,
  );
  const end = Math.max(...shares.map((share) => share.end));
  const rows = Math.max(1, ...shares.map((share) => share.rows));
  const inverter = new Inverter(
    bench,
    warehouse.buckets.chunks(end, (USERS_PER_STATEMENT * end) / rows),
  );

  await inverter.writeSet(0, 0, sql`1`);
  const { users } = await measureSet(warehouse, bench.allocation, bench.options);

  const holdersOf = (index: number): number =>
    shares.reduce((total, share) => total + (share.filled[index] ?? 0), 0);
  const blocks = await planBlocks(
    bench,
    tags.map((tag, index) => ({ ...tag, holders: holdersOf(index) })),
    { users, end, hasFurtherRows: shares.reduce((total, share) => total + share.rows, 0) > users },
  );

  const finished = tags.map((tag, index) => ({
    ...tag,
    layout: { ...tag.layout, users: holdersOf(index), blocks: blocks.layouts.get(tag.field) },
  }));
  const writeTag = async (tag: (typeof finished)[number], index: number): Promise<void> => {
    onTag(tag, index / tags.length);
    if (tag.layout.users === 0) return;
    await inverter.writeValues(tag);
    await inverter.writePrefixes(tag);
    // With one value, that value's bitmap already is "has a value".
    if (tag.layout.users < users && tag.layout.values > 1) {
      await inverter.writeSet(tag.field, tag.layout.values, hasValue(tag));
    }
  };
  const assignmentsOf = ({ multiple }: Tag, index: number): number =>
    multiple ? sumBy(shares, (share) => share.listed[index] ?? 0) : holdersOf(index);
  const values = await planValues(
    bench,
    new Map(tags.map((tag, index) => [tag.field, assignmentsOf(tag, index)])),
  );
  await runSteps([
    values.early,
    ...finished.map((tag, index) => () => writeTag(tag, index)),
    ...identifiers.map((identifier) => () => inverter.writeHolders(identifier)),
    ...blocks.steps,
  ]);
  await values.late();
  return { users, tags: finished };
}
