import { takeTurns } from "#platform/runtime/turns";
import { readNumbers } from "#platform/warehouse/numbers";
import type { Shard, StatementOptions } from "#platform/warehouse/shard";
import { type Sql, sql } from "#platform/warehouse/sql";
import { Persons } from "./persons";

/** Users being joined into groups, each under one root. It starts from the persons that there are. */
export class Forest {
  /** By code: its parent's plus 1, or 0. Memory that is never written takes no space. */
  private readonly parents: Uint32Array;
  /** By the code of a root that has gained others. */
  private readonly sizes: Uint32Array;

  constructor(
    codeEnd: number,
    private readonly persons = Persons.none,
  ) {
    this.parents = new Uint32Array(codeEnd);
    this.sizes = new Uint32Array(codeEnd);
  }

  rootOf(code: number): number {
    const start = this.persons.personOf(code);
    let root = start;
    for (let above = this.parents[root]; above; above = this.parents[root]) root = above - 1;
    for (let own = start; own !== root; ) {
      const next = (this.parents[own] ?? 0) - 1;
      this.parents[own] = root + 1;
      own = next;
    }
    return root;
  }

  /** How many IDs the code's group has. */
  sizeOf(code: number): number {
    const root = this.rootOf(code);
    return this.sizes[root] || this.persons.partsOf(root).length;
  }

  /** The target's root becomes that of both. Returns false if they were one group already. */
  join(code: number, target: number): boolean {
    const [from, into] = [this.rootOf(code), this.rootOf(target)];
    if (from === into) return false;
    this.sizes[into] = this.sizeOf(into) + this.sizeOf(from);
    this.parents[from] = into + 1;
    return true;
  }
}

/** Calls `visit` with each two numbers of the list in turn, and lets other requests be served meanwhile. */
export async function forEachPair(
  numbers: ArrayLike<number>,
  visit: (first: number, second: number) => void,
): Promise<void> {
  const turns = takeTurns();
  for (let place = 0; place < numbers.length; place += 2) {
    if (place % 1024 === 0 && turns.isOver()) await turns.next();
    visit(numbers[place] ?? 0, numbers[place + 1] ?? 0);
  }
}

/** Makes the links again, in their order. Returns each linked code, followed by its person's. */
export async function replayLinks(
  home: Shard,
  links: Sql,
  codeEnd: number,
  options: StatementOptions,
): Promise<number[]> {
  const select = sql`SELECT code, target FROM ${links} ORDER BY batch, turn`;
  const pairs = await readNumbers(home, select, options);
  const forest = new Forest(codeEnd);
  await forEachPair(pairs, (code, target) => forest.join(code, target));
  const rows: number[] = [];
  let last = -1;
  await forEachPair(pairs.sort(), (...codes) => {
    for (const code of codes) {
      if (code !== last) rows.push(code, forest.rootOf(code));
      last = code;
    }
  });
  return rows;
}
