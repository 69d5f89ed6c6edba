// Users who share an identifier are one person, and so are those who share another with any of them.

import type { Workbench } from "#engine/layers/workbench";
import { Forest, forEachPair } from "#engine/persons/forest";
import { readPersons } from "#engine/persons/persons";
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import { plainKeyOf } from "#kernel/catalog/catalog";
import { insertNumbers, readNumbers } from "#platform/warehouse/numbers";
import { sql } from "#platform/warehouse/sql";
import type { IdentitySettings } from "#shared/identity";
import { notice } from "#shared/notices";
import { findObjections, type HeldGroup, type MergePlan } from "./plan";
import { findSharedValues } from "./shared-values";

const MOST_NAMED = 20;

/** A type stands for its hashed twins too. */
export function requireTypes(catalog: Catalog, keys: readonly string[]): CatalogIdentifierType[] {
  const plain = keys.map((key) => plainKeyOf(catalog.requireIdentifierType(key)));
  return [...new Set(plain)].map((key) => catalog.requireIdentifierType(key));
}

/** `rows` has the number of a value and a code, a value's rows together. Each code is visited with the value's first. */
function forEachSharer(
  rows: Uint32Array,
  visit: (code: number, first: number, value: number) => void,
): Promise<void> {
  let [current, first] = [-1, -1];
  return forEachPair(rows, (value, code) => {
    if (value === current) visit(code, first, value);
    else [current, first] = [value, code];
  });
}

function note(list: number[], ...items: number[]): void {
  for (const item of items) if (list.length < MOST_NAMED && !list.includes(item)) list.push(item);
}

export async function planRule(
  bench: Workbench,
  { by, mostSharing, largestGroup }: IdentitySettings,
  respectsUndoing: boolean,
): Promise<MergePlan> {
  const { catalog, stores, options } = bench;
  const { home } = stores.warehouse;
  const { codeEnd } = catalog.workspace;
  const types = requireTypes(catalog, by);
  const shared = await findSharedValues(bench, types, mostSharing);
  const rows = await readNumbers(
    home,
    sql`SELECT number, arrayJoin(codes) AS code FROM ${shared} WHERE reason = '' ORDER BY number, code`,
    options,
  );
  const persons = await readPersons(stores.warehouse, catalog.workspace);
  const whole = new Forest(codeEnd, persons);
  await forEachSharer(rows, (code, first) => whole.join(code, first));
  const objectionTo = await findObjections(bench, whole, persons, {
    largestGroup,
    respectsUndoing,
  });

  const forest = new Forest(codeEnd, persons);
  const links: number[] = [];
  const held = new Map<number, HeldGroup>();
  await forEachSharer(rows, (code, first, value) => {
    if (persons.personOf(code) === persons.personOf(first)) return;
    const reason = objectionTo(code);
    if (reason) {
      const root = whole.rootOf(code);
      const group = held.get(root) ?? { reason, size: whole.sizeOf(root), codes: [], values: [] };
      note(group.codes, first, code);
      note(group.values, value);
      held.set(root, group);
      return;
    }
    // The user whom Corral met first survives.
    const [from, into] = forest.rootOf(code) > forest.rootOf(first) ? [code, first] : [first, code];
    if (forest.join(from, into)) links.push(links.length / 4, from, into, value);
  });
  const table = await bench.createTable(
    "planned",
    sql`turn UInt32, code UInt32, target UInt32, number UInt32`,
    "number",
  );
  await insertNumbers(home, table, links, options);
  return {
    links: sql`(SELECT turn, code, target, type, value FROM ${shared} AS shared JOIN ${table} AS planned USING number)`,
    merged: links.length / 4,
    shared,
    heldGroups: [...held.values()],
    rows: 0,
    rejected: 0,
    warnings: types
      .filter((type) => catalog.loadedForms(type).length === 0)
      .map((type) => notice("merge.noIdentifiers", { type: type.key })),
  };
}
