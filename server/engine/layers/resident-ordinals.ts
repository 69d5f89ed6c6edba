// The part that reports read: a layer's ordinals by block of codes, from its blocks or else from its table.

import { groupBy } from "es-toolkit";
import type { TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import { blocksTable, fieldColumn, layerTable } from "#platform/warehouse/schema";
import { array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Loading } from "../resident/loading";
import { findAddresses } from "../resident/members";
import { definePart, type Part } from "../resident/parts";
import { blockShift, slotNames } from "./blocks";
import { ordinalBits, ordinalList } from "./table";

const ARRAYS = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array };
const LAYERS_PER_STATEMENT = 100;

interface Placed {
  readonly layer: TagLayer;
  readonly position: number;
}

/** `select` yields the part's position, the block, the slots, the other ordinals and their positions in the block. */
function readBlocks(loading: Loading, select: Sql, bits: number): Promise<void> {
  const { buckets } = loading.warehouse;
  const Ordinals = ARRAYS[bits as keyof typeof ARRAYS];
  return loading.read(
    select,
    { numbers: 2, widths: [bits / 8, bits / 8, 2] },
    ({ numbers: [position = 0, block = 0], lists }) => {
      const [slots, rest, positions] = lists as [ArrayBuffer, ArrayBuffer, ArrayBuffer];
      const bucket = block >>> (buckets.shift - blockShift(buckets));
      loading.add(position, bucket % loading.threads.size, {
        type: "block",
        block,
        slots: new Ordinals(slots),
        rest: new Ordinals(rest),
        positions: new Uint16Array(positions),
      });
    },
  );
}

async function loadFromBlocks(loading: Loading, { layer, position }: Placed): Promise<void> {
  const { blocks = { slots: 0, hasRest: false } } = layer.layout;
  if (blocks.slots === 0 && !blocks.hasRest) return;
  const bits = ordinalBits(layer.layout);
  const column = fieldColumn(layer.field);
  const none = raw(`emptyArrayUInt${bits}()`);
  const slots = [none, ...slotNames(blocks).map((name) => sql`${column}.${raw(name)}`)];
  const size = raw(2 ** blockShift(loading.warehouse.buckets));
  const rest = blocks.hasRest
    ? sql`${column}.rest, arrayMap(code -> toUInt16(code % ${size}), ${column}.codes)`
    : sql`${none}, emptyArrayUInt16()`;
  await readBlocks(
    loading,
    sql`SELECT ${position}, block, arrayConcat(${join(slots)}), ${rest}
      FROM ${blocksTable(layer.allocation)} SETTINGS max_block_size = 8`,
    bits,
  );
}

/** The layers are of one allocation. */
async function loadFromTable(loading: Loading, placed: readonly Placed[]): Promise<void> {
  const shift = blockShift(loading.warehouse.buckets);
  for (let start = 0; start < placed.length; start += LAYERS_PER_STATEMENT) {
    const own = placed.slice(start, start + LAYERS_PER_STATEMENT);
    const bits = Math.max(...own.map(({ layer }) => ordinalBits(layer.layout)));
    const lists = own.map(({ layer, position }) => sql`(${position}, ${ordinalList(layer.field)})`);
    await readBlocks(
      loading,
      sql`SELECT list.1 AS position, toUInt32(bitShiftRight(code, ${raw(shift)})) AS block,
          emptyArrayUInt${raw(bits)}(), groupArray(toUInt${raw(bits)}(ordinal)), groupArray(toUInt16(code % ${raw(2 ** shift)}))
        FROM ${layerTable(own[0]?.layer.allocation ?? 0)}
        ARRAY JOIN [${join(lists)}] AS list ARRAY JOIN list.2 AS ordinal
        WHERE ordinal != 0 GROUP BY position, block`,
      bits,
    );
  }
}

/** The layers may be of any allocations. */
function loadSmall(loading: Loading, placed: readonly Placed[]): Promise<void> {
  const shift = blockShift(loading.warehouse.buckets);
  const addresses = array(
    "UInt64",
    placed.map(({ layer }) => addressOf(layer)),
  );
  const positions = array(
    "UInt32",
    placed.map(({ position }) => position),
  );
  return readBlocks(
    loading,
    sql`SELECT transform(toUInt64(version) * 65536 + field, ${addresses}, ${positions}, toUInt32(0)) AS position,
        toUInt32(bitShiftRight(code, ${raw(shift)})) AS block,
        emptyArrayUInt32(), groupArray(ordinal), groupArray(toUInt16(code % ${raw(2 ** shift)}))
      FROM (
        SELECT version, field, code, arrayJoin(list) AS ordinal
        FROM small_layers ARRAY JOIN codes AS code, ordinals AS list
        WHERE ${findAddresses(placed.map(({ layer }) => layer)).test}
      ) GROUP BY position, block`,
    32,
  );
}

async function loadOrdinals(layers: readonly TagLayer[], loading: Loading): Promise<void> {
  const placed = layers.map((layer, position) => ({ layer, position }));
  for (const own of placed.filter(({ layer }) => layer.layout.blocks)) {
    await loadFromBlocks(loading, own);
  }
  const small = placed.filter(({ layer }) => layer.small);
  if (small.length > 0) await loadSmall(loading, small);
  const others = placed.filter(({ layer }) => !layer.layout.blocks && !layer.small);
  for (const own of Object.values(groupBy(others, ({ layer }) => layer.allocation))) {
    await loadFromTable(loading, own);
  }
}

export function ordinalsOfLayer(layer: TagLayer): Part {
  const { users, blocks } = layer.layout;
  const width = ordinalBits(layer.layout) / 8;
  const bytes = blocks?.slots ? blocks.slots * layer.touched * width : users * (width + 2);
  const key = `ordinals ${layer.allocation}.${layer.field}`;
  return definePart(loadOrdinals, layer, { key, bytes });
}
