// Who is merged with whom, for work in Node. It takes 12 bytes for each part.
import { LRUCache } from "lru-cache";
import type { CatalogWorkspace } from "#kernel/catalog/catalog";
import { readNumbers } from "#platform/warehouse/numbers";
import { partsTable } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";

/** The first of `length` places that is not before the one sought. */
function bisect(length: number, isBefore: (place: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Persons {
  static readonly none = new Persons(new Uint32Array());

  readonly size: number;
  /** The parts' places, in the order of their codes. */
  private readonly byCode: Uint32Array;

  /** `rows` has the code of a part, then that of its person, and so on. A person's rows are together, in order. */
  constructor(private readonly rows: Uint32Array) {
    this.size = rows.length / 2;
    const keys = BigUint64Array.from(
      { length: this.size },
      (_, place) => (BigInt(this.codeAt(place)) << 32n) | BigInt(place),
    );
    this.byCode = Uint32Array.from(keys.sort(), (key) => Number(key & 0xffffffffn));
  }

  codeAt(place: number): number {
    return this.rows[2 * place] ?? -1;
  }

  personAt(place: number): number {
    return this.rows[2 * place + 1] ?? -1;
  }

  has(code: number): boolean {
    return this.placeOf(code) !== undefined;
  }

  /** A user who is not merged is their own person. */
  personOf(code: number): number {
    const place = this.placeOf(code);
    return place === undefined ? code : this.personAt(place);
  }

  /** All the parts of the code's person: the surviving one, and then the others as Corral met them. */
  partsOf(code: number): number[] {
    const person = this.personOf(code);
    const parts = [person];
    let place = bisect(this.size, (own) => this.personAt(own) < person);
    for (; this.personAt(place) === person; place++)
      if (this.codeAt(place) !== person) parts.push(this.codeAt(place));
    return parts;
  }

  private placeOf(code: number): number | undefined {
    const codeOf = (rank: number): number => this.codeAt(this.byCode[rank] ?? -1);
    const rank = bisect(this.size, (own) => codeOf(own) < code);
    return codeOf(rank) === code ? this.byCode[rank] : undefined;
  }
}

const caches = new WeakMap<Warehouse, LRUCache<number, Promise<Persons>>>();

async function load(warehouse: Warehouse, allocation: number, expected: number): Promise<Persons> {
  const select = sql`SELECT code, person FROM ${partsTable(allocation)} ORDER BY person, code`;
  const persons = new Persons(await readNumbers(warehouse.home, select));
  if (persons.size === expected) return persons;
  throw new CorralError("warehouse.incomplete", { found: persons.size, expected });
}

/** An erased person's codes stay here until the next merge. They stand for nobody. */
export async function readPersons(
  warehouse: Warehouse,
  { everyone: { merged } }: Pick<CatalogWorkspace, "everyone">,
): Promise<Persons> {
  if (!merged) return Persons.none;
  const { allocation } = merged.absorbed;
  const cache = caches.get(warehouse) ?? new LRUCache<number, Promise<Persons>>({ max: 2 });
  caches.set(warehouse, cache);
  const loading = cache.get(allocation) ?? load(warehouse, allocation, merged.parts.users);
  cache.set(allocation, loading);
  return loading.catch((error: unknown) => {
    cache.delete(allocation);
    throw error;
  });
}
