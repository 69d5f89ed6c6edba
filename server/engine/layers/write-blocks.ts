// Decides which of a layer's values get slots, and copies its table into blocks on each shard.

import { sum } from "es-toolkit";
import type { BlockLayout } from "#kernel/catalog/layout";
import type { CodeRange } from "#platform/warehouse/buckets";
import {
  blocksTable,
  DURABLE,
  fieldColumn,
  layerTable,
  UNMERGED,
} from "#platform/warehouse/schema";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { type BlockField, blockShift, slotNames } from "./blocks";
import { ordinalBits, type TagField } from "./table";
import type { Workbench } from "./workbench";

const FEWEST_USERS = 500;
const MOST_SLOTS = 16;
/** A slot takes room for every code, so at least this share of them must have a value in it. */
const LEAST_FILL = 1 / 4;
const STATEMENT_BYTES = 128 * 2 ** 20;

/** What the layer's table holds. `end` is one past its highest code. */
export interface Extent {
  readonly users: number;
  readonly hasFurtherRows: boolean;
  readonly end: number;
}

/** `holders` is how many users have a value. */
type CountedField = TagField & { readonly holders: number };

type PlannedField = TagField & BlockField & { readonly bytesPerCode: number };

/** One array in a field's column. */
interface Member {
  readonly name: string;
  readonly type: string;
  readonly aggregate: Sql;
}

/** By field: how many users have a first value, a second and so on, and how many values there are in all. */
async function measureLists(
  { stores, allocation, options }: Workbench,
  tags: readonly TagField[],
): Promise<Map<number, { fills: number[]; values: number }>> {
  if (tags.length === 0) return new Map();
  const lengths = tags.map(({ field }) => sql`length(${fieldColumn(field)})`);
  const histograms = lengths.map(
    (length) =>
      sql`countResample(1, ${raw(MOST_SLOTS + 1)}, 1)(least(${length}, ${raw(MOST_SLOTS)}))`,
  );
  const totals = lengths.map((length) => sql`sum(${length})`);
  const shares = await stores.warehouse.rowsOfEveryShard<{
    byLength: number[][];
    totals: number[];
  }>(
    sql`SELECT [${join(histograms)}] AS byLength, [${join(totals)}] AS totals FROM ${layerTable(allocation)}`,
    options,
  );
  return new Map(
    tags.map(({ field }, index) => {
      const fills = Array.from({ length: MOST_SLOTS }, (_, slot) =>
        sum(shares.flatMap(({ byLength }) => byLength[index]?.slice(slot) ?? [])),
      );
      return [field, { fills, values: sum(shares.map((share) => share.totals[index] ?? 0)) }];
    }),
  );
}

async function planFields(
  bench: Workbench,
  tags: readonly CountedField[],
  { users, end }: Extent,
): Promise<PlannedField[]> {
  const { warehouse } = bench.stores;
  const { size } = warehouse.buckets;
  if (tags.length === 0 || users < Math.max(size, FEWEST_USERS)) return [];
  const buckets = await warehouse.rowsOfEveryShard(
    sql`SELECT bucket FROM bitmaps WHERE version = ${bench.allocation} AND field = 0`,
    bench.options,
  );
  const codes = Math.min(buckets.length * size, end);
  if (users < codes * LEAST_FILL) return [];

  const lists = await measureLists(
    bench,
    tags.filter(({ multiple }) => multiple),
  );
  return tags.map((tag) => {
    const { fills, values } = lists.get(tag.field) ?? { fills: [tag.holders], values: tag.holders };
    const slots = fills.filter((fill) => fill >= codes * LEAST_FILL);
    const rest = values - sum(slots);
    const width = ordinalBits(tag.layout) / 8;
    const restBytes = rest > 0 ? 8 + (rest / codes) * (width + 4) : 0;
    const bytesPerCode = slots.length * width + restBytes;
    return { ...tag, slots: slots.length, hasRest: rest > 0, bytesPerCode };
  });
}

/** The columns that a row gives to the field's arrays, each with what a code without a row gives. */
function inputsOf(own: PlannedField): { name: Sql; value: Sql; blank: Sql }[] {
  const column = fieldColumn(own.field);
  const slots = slotNames(own).map((slot, index) => ({
    name: sql`${column}_${raw(slot)}`,
    value: own.multiple ? sql`${column}[${raw(index + 1)}]` : column,
    blank: raw(0),
  }));
  const rest = own.multiple
    ? { value: sql`arraySlice(${column}, ${raw(own.slots + 1)})`, blank: raw("[]") }
    : { value: column, blank: raw(0) };
  return own.hasRest ? [...slots, { name: sql`${column}_rest`, ...rest }] : slots;
}

function membersOf(own: PlannedField): Member[] {
  const column = fieldColumn(own.field);
  const type = `Array(UInt${ordinalBits(own.layout)})`;
  const slots = slotNames(own).map((name) => ({
    name,
    type,
    aggregate: sql`groupArray(${column}_${raw(name)})`,
  }));
  if (!own.hasRest) return slots;
  const rest = sql`${column}_rest`;
  const [codes, ordinals] = own.multiple
    ? [
        sql`groupArrayArray(arrayWithConstant(length(${rest}), code))`,
        sql`groupArrayArray(${rest})`,
      ]
    : [sql`groupArrayIf(code, ${rest} != 0)`, sql`groupArrayIf(${rest}, ${rest} != 0)`];
  return [
    ...slots,
    { name: "codes", type: "Array(UInt32)", aggregate: codes },
    { name: "rest", type, aggregate: ordinals },
  ];
}

/** Exactly one row for each code in `range` whose bucket the layer touches on this shard. */
function selectEveryCode(
  { stores, allocation }: Workbench,
  fields: readonly PlannedField[],
  { hasFurtherRows }: Extent,
  { from, to }: CodeRange,
): Sql {
  const { size } = stores.warehouse.buckets;
  const inputs = fields.flatMap(inputsOf);
  // A user's further rows hold identifiers and no values, so the greatest value is the user's own.
  const values = inputs.map(
    ({ name, value }) => sql`${hasFurtherRows ? sql`max(${value})` : value} AS ${name}`,
  );
  const inBucket = sql`range(greatest(toInt64(bucket) * ${size}, ${from}), least((toInt64(bucket) + 1) * ${size}, ${to}))`;
  return sql`
    SELECT code, ${join(values)} FROM ${layerTable(allocation)}
    WHERE code >= ${from} AND code < ${to} ${raw(hasFurtherRows ? "GROUP BY code" : "")}
    UNION ALL
    SELECT arrayJoin(bitmapToArray(bitmapAndnot(bitmapBuild(CAST(${inBucket}, 'Array(UInt32)')), members))),
      ${join(inputs.map(({ blank }) => blank))}
    FROM bitmaps
    WHERE version = ${allocation} AND field = 0 AND bitmapCardinality(members) < ${size}
      AND bucket >= ${Math.floor(from / size)} AND bucket < ${Math.ceil(to / size)}`;
}

// An array keeps the order of its rows only if one thread builds it, in memory.
const IN_ORDER = {
  max_threads: 1,
  max_bytes_before_external_group_by: 0,
  max_bytes_ratio_before_external_group_by: 0,
};

export interface PlannedBlocks {
  /** By field. A layer that is small or scattered has none. */
  readonly layouts: ReadonlyMap<number, BlockLayout>;
  /** Each writes some of the blocks, in any order. */
  readonly steps: (() => Promise<void>)[];
}

/** Call it after the allocation's own set is written. */
export async function planBlocks(
  bench: Workbench,
  tags: readonly CountedField[],
  extent: Extent,
): Promise<PlannedBlocks> {
  const { warehouse } = bench.stores;
  const planned = await planFields(bench, tags, extent);
  const fields = planned.filter(({ slots, hasRest }) => slots > 0 || hasRest);
  if (fields.length === 0) return { layouts: new Map(), steps: [] };

  const table = blocksTable(bench.allocation);
  const columns = fields.map((own) => {
    const members = membersOf(own).map(({ name, type }) => `${name} ${type}`);
    return sql`${fieldColumn(own.field)} Tuple(${raw(members.join(", "))}) CODEC(NONE)`;
  });
  await warehouse.runOnEveryShard(
    sql`CREATE TABLE ${table} (block UInt32, ${join(columns)})
      ENGINE = MergeTree ORDER BY block SETTINGS index_granularity = 1, ${DURABLE}, ${UNMERGED}`,
    bench.options,
  );

  const shift = blockShift(warehouse.buckets);
  const size = 2 ** shift;
  const tuples = fields.map(
    (own) => sql`tuple(${join(membersOf(own).map(({ aggregate }) => aggregate))})`,
  );
  const isAligned = sql`groupArray(toUInt16(code % ${raw(size)})) = CAST(range(${raw(size)}), 'Array(UInt16)')`;
  const write = (range: CodeRange): Promise<void> =>
    warehouse.runOnEveryShard(
      sql`INSERT INTO ${table}
        SELECT bitShiftRight(code, ${raw(shift)}) AS block, ${join(tuples)}
        FROM (SELECT * FROM (${selectEveryCode(bench, fields, extent, range)}) ORDER BY code)
        GROUP BY block HAVING NOT throwIf(NOT (${isAligned}), 'A block does not have each of its codes once, in order')`,
      bench.with(IN_ORDER),
    );
  const bytesPerBlock = size * fields.reduce((total, own) => total + own.bytesPerCode, 4);
  const step = size * Math.ceil(STATEMENT_BYTES / bytesPerBlock);
  const end = size * Math.ceil(extent.end / size);
  return {
    layouts: new Map(planned.map(({ field, slots, hasRest }) => [field, { slots, hasRest }])),
    steps: Array.from(
      { length: Math.ceil(end / step) },
      (_, index) => () => write({ from: index * step, to: Math.min(end, (index + 1) * step) }),
    ),
  };
}
