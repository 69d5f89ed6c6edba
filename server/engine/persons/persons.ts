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
  static readonly none = new Persons(new Uint32Array(), new Uint32Array());

  /**
   * `rows` has the code of a part, then that of its person, and so on, in the order of the parts. `byPerson` has the
   * parts again, in the order of their persons.
   */
  constructor(
    private readonly rows: Uint32Array,
    private readonly byPerson: Uint32Array,
  ) {}

  get size(): number {
    return this.byPerson.length;
  }

  has(code: number): boolean {
    return this.find(code) !== undefined;
  }

  /** A user who is not merged is their own person. */
  personOf(code: number): number {
    return this.find(code) ?? code;
  }

  /** All the parts of the code's person: the surviving one, and then the others as Corral met them. */
  partsOf(code: number): number[] {
    const person = this.find(code);
    if (person === undefined) return [code];
    const endOf = (last: number): number =>
      bisect(this.size, (place) => this.personOf(this.byPerson[place] ?? 0) <= last);
    const parts = [...this.byPerson.subarray(endOf(person - 1), endOf(person))];
    return [person, ...parts.filter((part) => part !== person)];
  }

  private find(code: number): number | undefined {
    const place = bisect(this.size, (own) => (this.rows[2 * own] ?? 0) < code);
    return this.rows[2 * place] === code ? this.rows[2 * place + 1] : undefined;
  }
}

const caches = new WeakMap<Warehouse, LRUCache<number, Promise<Persons>>>();

async function load(warehouse: Warehouse, allocation: number, expected: number): Promise<Persons> {
  const parts = partsTable(allocation);
  const persons = new Persons(
    await readNumbers(warehouse.home, sql`SELECT code, person FROM ${parts} ORDER BY code`),
    await readNumbers(warehouse.home, sql`SELECT code FROM ${parts} ORDER BY person, code`),
  );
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
