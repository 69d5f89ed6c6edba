// The `top` and `draw` nodes. The shards send each candidate's code and rank, and Node picks among them.
import { hash } from "node:crypto";
import type { Bitmap } from "#platform/warehouse/bitmap-states";
import type { RuleNode } from "#shared/rule";
import type { First } from "../rules/comparing";
import type { SetNode } from "../rules/sets";
import { keyOf, rememberUsers, type Search } from "./cache";
import type { Block, Ranking } from "./ranking";
import { ValueReader, withoutEvents } from "./values";

async function readAll(reader: ValueReader, users: SetNode): Promise<Block[]> {
  const blocks: Block[] = [];
  await reader.read(users, (codes, values) => blocks.push({ codes, values }));
  return blocks;
}

/** Those of the users who have no rank among `ranks`, with the rank of 0. */
async function readZeros(
  search: Search,
  reader: ValueReader,
  users: SetNode,
  ranks: readonly Block[],
): Promise<Block> {
  const isRanked = new Uint8Array(search.catalog.workspace.codeEnd);
  let ranked = 0;
  for (const { codes, values } of ranks) {
    for (let row = 0; row < codes.length; row++) {
      if (!values[row]) continue;
      isRanked[codes[row] as number] = 1;
      ranked++;
    }
  }
  const members = await search.membersOf(users);
  // A tag without dimensions stores its zeros, so usually nobody is left.
  const candidates = members.size > ranked ? members.toUint32Array() : new Uint32Array();
  const codes = candidates.filter((code) => !isRanked[code]);
  const rank = (await reader.numbers())?.[0] ?? 0;
  return { codes, values: new Uint32Array(codes.length).fill(rank) };
}

export async function findFirst(
  search: Search,
  first: First,
  toSet: (node: RuleNode) => SetNode,
): Promise<SetNode> {
  const { sets, catalog, options } = search;
  const { ranker } = search.stores.memory.searches;
  const { size, isAscending = false } = first;
  const of = toSet(first.of);
  const by = first.by && new ValueReader(search, first.by, toSet, true);
  const per = first.per && new ValueReader(search, first.per, toSet);
  const seed = hash("sha256", first.seed, "buffer").readInt32LE();
  const rules = { size, seed, isAscending, codeEnd: catalog.workspace.codeEnd };

  async function draw(): Promise<Bitmap> {
    const members = await search.membersOf(of);
    if ("count" in size && members.size <= size.count) return members;
    const read = async (): Promise<Ranking> => {
      const codes = new Uint32Array(members.toUint32Array());
      return { ...rules, ranks: [{ codes, values: new Uint32Array(codes.length).fill(1) }] };
    };
    return ranker.pick(members.size, read, options.signal);
  }

  function rank(reader: ValueReader): Promise<Bitmap> {
    const read = async (): Promise<Ranking> => {
      const users = await withoutEvents(search, of);
      const [ranks, blocks] = await Promise.all([
        readAll(reader, users),
        per && readAll(per, users),
      ]);
      if (reader.ranksZeros) ranks.push(await readZeros(search, reader, users, ranks));
      return { ...rules, ranks, groups: per && blocks && { blocks, highest: per.highest } };
    };
    return ranker.pick(of.users, read, options.signal);
  }

  const key = keyOf("first", by?.keyAmong(of) ?? of.key, per?.key, size, seed, isAscending);
  return sets.asPart(sets.given(await rememberUsers(search, key, () => (by ? rank(by) : draw()))));
}
