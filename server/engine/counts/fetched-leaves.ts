// While someone edits a rule, a leaf that memory cannot work out is read from the shards once, as a part of its own.
import { chunk } from "es-toolkit";
import pLimit from "p-limit";
import { join, raw, sql } from "#platform/warehouse/sql";
import { leafKey } from "../resident/flatten";
import type { Loading } from "../resident/loading";
import { bytesOfSet } from "../resident/members";
import { definePart, type Part } from "../resident/parts";
import { scanLeaves } from "../rules/scan";
import type { Leaf } from "../rules/sets";
import { chunksFor } from "./evaluate";

// The engine's time to analyse a statement grows faster than its columns.
const LEAVES_PER_STATEMENT = 500;

interface Subject {
  readonly leaf: Leaf;
  readonly codeEnd: number;
}

async function loadLeaves(subjects: readonly Subject[], loading: Loading): Promise<void> {
  const { warehouse, threads } = loading;
  for (const [batch, own] of chunk(subjects, LEAVES_PER_STATEMENT).entries()) {
    const leaves = own.map(({ leaf }) => leaf);
    const names = leaves.map((_, index) => raw(`set${index}`));
    const nameOf = (leaf: Leaf): (typeof names)[number] => names[leaves.indexOf(leaf)] ?? raw("");
    const columns = join(names.map((name) => sql`toString(${name})`));
    await pLimit(2).map(chunksFor(warehouse, leaves, own[0]?.codeEnd ?? 0), (codes) =>
      loading.read(
        sql`SELECT toUInt32(bucket), ${columns} FROM (${scanLeaves(leaves, nameOf, warehouse.buckets, codes)})`,
        { numbers: 1, widths: leaves.map(() => 1) },
        ({ numbers: [bucket = 0], lists }) => {
          for (const [index, list] of lists.entries()) {
            const item = { low: 0, high: 0, bucket, state: new Uint8Array(list) };
            const position = batch * LEAVES_PER_STATEMENT + index;
            loading.add(position, bucket % threads.size, { type: "bitmap", ...item });
          }
        },
      ),
    );
  }
}

export function fetchedLeaf(leaf: Leaf, codeEnd: number): Part {
  const part = { key: leafKey(leaf), bytes: bytesOfSet(leaf.users, codeEnd), isAwaited: true };
  return definePart(loadLeaves, { leaf, codeEnd }, part);
}
