// The `sharing` node: first the values that some users have, and then all who have one of those.
import { sortedLastIndex } from "es-toolkit/compat";
import type { TagLayer } from "#kernel/catalog/catalog";
import type { RuleNode } from "#shared/rule";
import type { Sharing } from "../rules/comparing";
import { throughLayers } from "../rules/layers";
import type { SetNode } from "../rules/sets";
import { keyOf, rememberScan, type Search } from "./cache";
import { findHolders } from "./holders";
import { firstSlotOf, ValueReader, withoutEvents } from "./values";

/** The slots of the values that the users have, in ascending order. */
async function findSlots(
  search: Search,
  reader: ValueReader,
  users: SetNode,
): Promise<Uint32Array> {
  const isHeld = new Uint8Array(reader.highest + 1);
  await reader.read(await withoutEvents(search, users), (_, values) => {
    for (let row = 0; row < values.length; row++) isHeld[values[row] as number] = 1;
  });
  const numbers = await reader.numbers();
  const slots = new Uint32Array(reader.highest);
  let found = 0;
  for (let slot = 1; slot <= reader.highest; slot++)
    if (isHeld[numbers?.[slot] ?? slot]) slots[found++] = slot;
  return slots.slice(0, found);
}

export async function findSharing(
  search: Search,
  { with: others, values }: Sharing,
  toSet: (node: RuleNode) => SetNode,
): Promise<SetNode> {
  const { sets } = search;
  const { tag, derived } = values;
  const users = toSet(others);
  const reader = new ValueReader(search, values, toSet);
  const key = keyOf("sharing", reader.keyAmong(users));
  const slots = await rememberScan(search, key, () => findSlots(search, reader, users));
  if (derived) return sets.or(Array.from(slots, (slot) => toSet(derived[slot - 1] as RuleNode)));

  const holders = new Map<TagLayer, SetNode>();
  for (const [age, layer] of tag.layers.entries()) {
    const first = firstSlotOf(tag, layer);
    const own = slots.subarray(
      sortedLastIndex(slots, first),
      sortedLastIndex(slots, first + layer.layout.values),
    );
    const ordinals = first === 0 ? own : own.map((slot) => slot - first);
    holders.set(layer, (await findHolders(search, tag, layer, ordinals, `${key} ${age}`))(sets));
  }
  return throughLayers(sets, tag.layers, (layer) => holders.get(layer) as SetNode);
}
