// The `top` and `draw` nodes. The shards send each candidate's code and rank, and Node picks among them.
import { hash } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { sumBy } from "es-toolkit";
import { packageRoot } from "#platform/config/package-root";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import type { RuleNode } from "#shared/rule";
import type { First } from "../rules/comparing";
import type { SetNode } from "../rules/sets";
import { keyOf, rememberUsers, type Search } from "./cache";
import { type Block, pickFirst, type Ranking } from "./ranking";
import { ValueReader, withoutEvents } from "./values";

/** Fewer users take less time to rank than a thread takes to start. */
const WORTH_A_THREAD = 100_000;

async function pick(ranking: Ranking, signal: AbortSignal | undefined): Promise<Bitmap> {
  const blocks = [...ranking.ranks, ...(ranking.groups?.blocks ?? [])];
  const work = sumBy(blocks, ({ codes }) => codes.length) + (ranking.groups?.highest ?? 0);
  if (work < WORTH_A_THREAD) return pickFirst(ranking);
  const worker = new Worker(join(packageRoot, "dist/ranking.worker.js"));
  try {
    const buffers = blocks.flatMap(({ codes, values }) => [codes.buffer, values.buffer]);
    worker.postMessage(ranking, buffers as ArrayBuffer[]);
    const [bytes] = await once(worker, "message", { signal });
    return RoaringBitmap32.deserialize(bytes, true);
  } catch (error) {
    await worker.terminate();
    throw error;
  }
}

async function readAll(reader: ValueReader, users: SetNode): Promise<Block[]> {
  const blocks: Block[] = [];
  await reader.read(users, (codes, values) => blocks.push({ codes, values }));
  return blocks;
}

export async function findFirst(
  search: Search,
  first: First,
  toSet: (node: RuleNode) => SetNode,
): Promise<SetNode> {
  const { sets, catalog, options } = search;
  const { size, isAscending = false } = first;
  const of = toSet(first.of);
  const by = first.by && new ValueReader(search, first.by, toSet, true);
  const per = first.per && new ValueReader(search, first.per, toSet);
  const seed = hash("sha256", first.seed, "buffer").readInt32LE();
  const rules = { size, seed, isAscending, codeEnd: catalog.workspace.codeEnd };

  async function draw(): Promise<Bitmap> {
    const members = await search.membersOf(of);
    if ("count" in size && members.size <= size.count) return members;
    const codes = new Uint32Array(members.toUint32Array());
    const ranks = [{ codes, values: new Uint32Array(codes.length).fill(1) }];
    return pick({ ...rules, ranks }, options.signal);
  }

  async function rank(reader: ValueReader): Promise<Bitmap> {
    const users = await withoutEvents(search, of);
    const [ranks, blocks] = await Promise.all([readAll(reader, users), per && readAll(per, users)]);
    const groups = per && blocks && { blocks, highest: per.highest };
    return pick({ ...rules, ranks, groups }, options.signal);
  }

  const key = keyOf("first", by?.keyAmong(of) ?? of.key, per?.key, size, seed, isAscending);
  return sets.asPart(sets.given(await rememberUsers(search, key, () => (by ? rank(by) : draw()))));
}
