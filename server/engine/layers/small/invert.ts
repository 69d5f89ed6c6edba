// What `invertLayer` does in SQL, for one field of a small layer: numbers its values, and lists the users of each.
import Big from "big.js";
import { groupBy } from "es-toolkit";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { type LayerLayout, rareBinOf, WIDE_BIN } from "#kernel/catalog/layout";
import type { Buckets } from "#platform/warehouse/buckets";
import type { TagKind } from "#shared/tags";
import { isPlaceholder } from "../../identifiers/placeholders";
import { HOLDERS } from "../../identifiers/select";
import { storesCanonical } from "../table";
import type { Column, HeldValue } from "./columns";
import type { Rows } from "./rows";

/** Where a field's rows go. */
export interface Destination {
  readonly rows: Rows;
  readonly buckets: Buckets;
  readonly allocation: number;
  readonly field: number;
  /** The layer's users, in order: all of them, and by the position of their shard. */
  readonly codes: readonly number[];
  readonly codesByShard: readonly (readonly number[])[];
}

/** A bitmap takes a row for each value and bucket, which few users do not repay. So they are listed in postings. */
const NUMBERS_PER_BIN = 512;
const QUANTILES = 16;

interface Numbered {
  readonly value: HeldValue;
  readonly codes: number[];
  readonly size: number;
  ordinal: number;
}

function inOrder(left: Numbered, right: Numbered): number {
  return left.size - right.size || new Big(left.value.number).cmp(right.value.number);
}

function commonestFirst(left: Numbered, right: Numbered): number {
  return right.codes.length - left.codes.length || (left.value.key < right.value.key ? -1 : 1);
}

/** As the SQL cuts its bins: a value that fills a share stands alone, and so does each of a few. */
function findQuantiles(values: readonly Numbered[], users: number): string[] {
  const quantiles: string[] = [];
  let before = 0;
  let last: number | undefined;
  for (const { value, codes } of values) {
    const isAlone = values.length <= QUANTILES || codes.length * QUANTILES >= users;
    const share = isAlone ? undefined : Math.floor((before * QUANTILES) / users);
    if (isAlone || share !== last) quantiles.push(value.number);
    last = share;
    before += codes.length;
  }
  return quantiles;
}

function planLayout(values: readonly Numbered[], isOrdered: boolean, users: number): LayerLayout {
  const firsts = isOrdered ? values.filter((_, index) => index % NUMBERS_PER_BIN === 0) : [];
  return {
    values: values.length,
    users,
    // "Has a value" is the bitmap of all the ordinals, which is then that value's own.
    dense: values.length === 1 && !isOrdered ? 1 : 0,
    lows: firsts.map(({ ordinal }) => ordinal),
    edges: firsts.map(({ value }) => value.number),
    prefixes: [],
    ...(isOrdered && { quantiles: findQuantiles(values, users) }),
    leastBin: WIDE_BIN,
    keepsChanges: true,
  };
}

function addPostings(
  { rows, buckets, allocation, field }: Destination,
  values: readonly Numbered[],
  low: number,
): void {
  const shares: { ordinals: number[]; codes: number[] }[] = [];
  for (const { ordinal, codes } of values) {
    for (const code of codes) {
      const shard = buckets.shardOf(code);
      shares[shard] ??= { ordinals: [], codes: [] };
      shares[shard].ordinals.push(ordinal);
      shares[shard].codes.push(code);
    }
  }
  shares.forEach(({ ordinals, codes }, shard) => {
    const first = codes.reduce((least, code) => Math.min(least, code));
    const last = codes.reduce((most, code) => Math.max(most, code));
    rows.add("postings", { version: allocation, field, low, first, last, ordinals, codes }, shard);
  });
}

function addValues(
  to: Destination,
  values: readonly Numbered[],
  { lows, dense }: LayerLayout,
): void {
  const { rows, allocation, field } = to;
  for (const [index, low] of lows.entries()) {
    const own = values.slice(low - 1, (lows[index + 1] ?? values.length + 1) - 1);
    const codes = own.flatMap((value) => value.codes).sort((left, right) => left - right);
    rows.addBitmap({ allocation, field, low, high: low + own.length - 1 }, codes);
    if (own.length > 1) addPostings(to, own, low);
  }
  if (lows.length > 0) return;
  for (const { ordinal, codes } of values.slice(0, dense))
    rows.addBitmap({ allocation, field, low: ordinal, high: ordinal }, codes);
  const rare = groupBy(values.slice(dense), ({ ordinal }) => rareBinOf(ordinal, WIDE_BIN));
  for (const [low, own] of Object.entries(rare)) addPostings(to, own, Number(low));
}

/** Equal values are one object in `cells`, and a user has each at most once. */
export function invertTag(to: Destination, kind: TagKind, cells: Column["cells"]): LayerLayout {
  const { rows, allocation: version, field, codes } = to;
  const numbered = new Map<HeldValue, Numbered>();
  const holders: number[] = [];
  for (const code of codes) {
    const values = cells.get(code) ?? [];
    if (values.length > 0) holders.push(code);
    for (const value of values) {
      const known = numbered.get(value);
      if (known) known.codes.push(code);
      else numbered.set(value, { value, codes: [code], size: Number(value.number), ordinal: 0 });
    }
  }
  const isOrdered = kind !== "choice";
  const values = [...numbered.values()].sort(isOrdered ? inOrder : commonestFirst);
  for (const [index, each] of values.entries()) {
    each.ordinal = index + 1;
    const { number, key, label } = each.value;
    rows.add("tag_values", {
      version,
      field,
      number,
      key,
      label,
      ordinal: each.ordinal,
      users: each.codes.length,
    });
  }
  const layout = planLayout(values, isOrdered, holders.length);
  addValues(to, values, layout);
  // One value's bitmap, or one bin's, already is "has a value".
  if (holders.length < codes.length && values.length > 1 && layout.lows.length !== 1)
    rows.addBitmap({ allocation: version, field, low: 1, high: values.length }, holders);

  for (const [shard, own] of to.codesByShard.entries()) {
    const ordinals = own.map((code) =>
      cells.get(code)?.map((value) => numbered.get(value)?.ordinal),
    );
    if (own.length > 0) rows.add("small_layers", { version, field, codes: own, ordinals }, shard);
  }
  return layout;
}

export function invertIdentifiers(
  to: Destination,
  type: CatalogIdentifierType,
  cells: Column["cells"],
): void {
  const { rows, allocation, field } = to;
  const addHolders = (high: number, test: (value: HeldValue) => boolean): void =>
    rows.addBitmap(
      { allocation, field, low: 1, high },
      to.codes.filter((code) =>
        cells.get(code)?.some((value) => !isPlaceholder(value.label, type.hash) && test(value)),
      ),
    );
  addHolders(HOLDERS.any, () => true);
  if (storesCanonical(type)) addHolders(HOLDERS.readable, ({ key }) => key !== "");

  for (const [shard, codes] of to.codesByShard.entries()) {
    const listed = (part: keyof HeldValue): unknown[] =>
      codes.map((code) => cells.get(code)?.map((value) => value[part]));
    const row = {
      version: allocation,
      field,
      codes,
      received: listed("label"),
      canonical: listed("key"),
    };
    if (codes.length > 0) rows.add("small_layers", row, shard);
  }
}
