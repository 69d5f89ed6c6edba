import { Unavailable } from "./failures";

export interface Page<Item> {
  readonly items: readonly Item[];
  /** The next page's cursor. It is never an address, so a reply cannot lead the credentials elsewhere. */
  readonly next: string | undefined;
}

export async function readEveryPage<Item>(
  readPage: (cursor: string | undefined) => Promise<Page<Item>>,
): Promise<Item[]> {
  const all: Item[] = [];
  const seen = new Set<string>();
  let cursor: string | undefined;
  for (;;) {
    const { items, next } = await readPage(cursor);
    all.push(...items);
    if (!next) return all;
    if (seen.has(next)) throw new Unavailable("The pages of the reply go round in a circle");
    seen.add(next);
    cursor = next;
  }
}
