// Decides which layers a small write takes into itself, so that a stream of writes leaves a tag with few. Pure.
import type { Layer } from "#kernel/catalog/catalog";

/** Folding makes a layer no larger than this many cells, one for each user and field. */
const MOST_SMALL_CELLS = 100_000;

/** A layer with more users is closed: no write repeats it, and compaction takes it over. */
const MOST_OPEN_USERS = 2000;

/** A layer is left alone while it is this many times larger than the write, so a user is rewritten only a few times. */
const SIZE_RATIO = 2;

/** Repeating this few users costs less than every reader would pay for one more layer. */
const FEW_USERS = 64;

/** The newest layers, which a small write may fold. Those with erased users are left to the purge. */
export function openLayers<Kind extends Layer>(layers: readonly Kind[]): Kind[] {
  const closed = layers.findLastIndex(
    ({ small, touched, holdsErased }) => !small || touched > MOST_OPEN_USERS || holdsErased,
  );
  return layers.slice(closed + 1);
}

export interface Folding {
  /** The write's own users and those of the folded layers, in order. */
  readonly codes: number[];
  readonly folded: ReadonlySet<Layer>;
}

/** `stacks` has the layers of each of the write's fields. */
export function planFolding(
  own: readonly number[],
  stacks: readonly (readonly Layer[])[],
  codesOf: (layer: Layer) => Iterable<number>,
): Folding {
  const codes = new Set(own);
  const taken = new Set<number>();
  const folded = new Set<Layer>();
  const open = stacks.map(openLayers);
  function take(layer: Layer): boolean {
    if (taken.has(layer.allocation)) return true;
    if (layer.touched > Math.max(FEW_USERS, codes.size * SIZE_RATIO)) return false;
    const added = [...codesOf(layer)].filter((code) => !codes.has(code));
    if ((codes.size + added.length) * stacks.length > MOST_SMALL_CELLS) return false;
    for (const code of added) codes.add(code);
    taken.add(layer.allocation);
    return true;
  }
  // What one field takes in makes the write larger, and so may let another take in more.
  for (let before = -1; before < folded.size; ) {
    before = folded.size;
    for (const layers of open) {
      const newest = layers.at(-1);
      if (newest && take(newest)) folded.add(newest);
      if (newest && folded.has(newest)) layers.pop();
    }
  }
  return { codes: [...codes].sort((left, right) => left - right), folded };
}
