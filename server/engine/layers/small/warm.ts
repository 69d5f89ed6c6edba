// Under a stream of writes, nearly every count would be the first to meet a new layer and wait for it to be read.
// So a write hands its rows straight to memory.

import { groupBy, sumBy } from "es-toolkit";
import type { Catalog, Layer, StoredSet, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import { toLength } from "#platform/warehouse/bitmap-states";
import type { Loading } from "../../resident/loading";
import { type Address, addPostings, membersKey } from "../../resident/members";
import { definePart, type Part } from "../../resident/parts";
import { indexValues, valuesOfLayer } from "../../resident/values";
import { identityOfValue } from "./columns";
import type { Row, Rows } from "./rows";

type Fill = (loading: Loading, position: number) => void | Promise<void>;

/** One loader for every kind of part, so that they are loaded as one batch. */
async function fillAll(fills: readonly Fill[], loading: Loading): Promise<void> {
  const turns = takeTurns();
  for (const [position, fill] of fills.entries()) {
    if (turns.isOver()) await turns.next();
    await fill(loading, position);
  }
}

/** The values as the engine would send them to `loadValues`. Numbers are in order already. */
function toRecords(values: Row<"tag_values">[], { layout }: TagLayer): Buffer {
  if (layout.lows.length === 0) {
    // Keys are in the order of their bytes, which differs from JavaScript's only from the surrogates on.
    const isPlain = !values.some(({ key }) => /[\uD800-\uFFFF]/.test(key));
    values.sort(({ key: left }, { key: right }) =>
      isPlain ? (left < right ? -1 : 1) : Buffer.from(left).compare(Buffer.from(right)),
    );
  }
  const bytes = Buffer.allocUnsafe(
    sumBy(values, (row) => 26 + 3 * (identityOfValue(row).length + row.label.length)),
  );
  let end = 0;
  for (const row of values) {
    for (const number of [row.version, row.field, row.ordinal, row.users])
      end = bytes.writeUInt32LE(number, end);
    for (const text of [identityOfValue(row), row.label]) {
      for (const byte of toLength(Buffer.byteLength(text))) bytes[end++] = byte;
      end += bytes.write(text, end);
    }
  }
  return Buffer.from(new Uint8Array(bytes.subarray(0, end)).buffer);
}

function byAddress<Own extends { version: number; field: number }>(
  rows: Own[],
): (address: Address) => Own[] {
  const groups = groupBy(rows, ({ version, field }) => addressOf({ allocation: version, field }));
  return (address) => groups[addressOf(address)] ?? [];
}

/** `sets` and `layers` are among the `rows`. */
export async function warmWritten(
  { memory: { residence }, warehouse }: Stores,
  { workspace: { everyone } }: Catalog,
  rows: Rows,
  sets: readonly StoredSet[],
  layers: readonly TagLayer[],
): Promise<void> {
  const bitmapsOf = byAddress(rows.of("bitmaps"));
  const postingsOf = byAddress(rows.of("postings"));
  const valuesOf = byAddress(rows.of("tag_values"));
  const fillMembers =
    (address: Address): Fill =>
    (loading, position) => {
      for (const { low, high, bucket, state } of bitmapsOf(address)) {
        const item = { type: "bitmap", low, high, bucket, state: new Uint8Array(state) } as const;
        loading.add(position, bucket % loading.threads.size, item);
      }
      for (const { low, ordinals, codes } of postingsOf(address))
        addPostings(loading, position, low, Uint32Array.from(ordinals), Uint32Array.from(codes));
    };
  const fillValues =
    (layer: TagLayer): Fill =>
    async (loading, position) => {
      const [kept, bytes] = await indexValues(toRecords(valuesOf(layer), layer), 0, layer);
      loading.part(position).grow(bytes + 3 * kept.users.byteLength);
      loading.part(position).kept = kept;
    };

  const partOf = (key: string, fill: Fill): Part =>
    definePart(fillAll, fill, { key, bytes: 0, isGiven: true });
  const addresses = [...sets.map(({ allocation }) => ({ allocation, field: 0 })), ...layers];
  const parts = [
    ...addresses.map((address) => partOf(membersKey(address), fillMembers(address))),
    ...layers.map((layer) => partOf(valuesOfLayer(layer).key, fillValues(layer))),
  ];
  await residence.using(parts, { warehouse, everyone, options: {} }, () => {});
}

/** Each write leaves some layers behind, which would otherwise crowd out the parts that are still published. */
export function forgetFolded(
  { memory: { residence } }: Stores,
  before: Catalog,
  folded: readonly Layer[],
): void {
  const gone = new Set(folded);
  const layers = before.whole.tags.flatMap(({ layers }) =>
    layers.filter((layer) => gone.has(layer)),
  );
  residence.forget(
    new Set(layers.flatMap((layer) => [membersKey(layer), valuesOfLayer(layer).key])),
  );
}
