import { sortBy } from "es-toolkit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, raw, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { Reach } from "#shared/counts";
import type { RuleContent } from "#shared/rule";
import { holdersOf } from "../identifiers/select";
import { compileMembers } from "../rules/compile";
import type { SetNode } from "../rules/sets";
import { chunksFor, countInEngine } from "./evaluate";
import { whileWaiting } from "./options";
import { planRules } from "./plan";

/** The order in which to take a few users. A large load gives the lowest codes to users who share their values. */
export const LOT = raw("intHash32(code)");

const SAMPLE_SIZE = 10;
const ID_ORDER = new Intl.Collator("en", { numeric: true });

/** For each identifier type that was imported, how many of the rule's members have one. */
export async function measureReach(
  stores: Stores,
  rule: RuleContent,
  signal?: AbortSignal,
): Promise<Reach> {
  const { warehouse } = stores;
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const { sets, toSet } = await planRules(stores, catalog, [rule.root], options);

  const types = catalog.identifierTypes.filter(
    (type) => !type.hash && catalog.loadedForms(type).length > 0,
  );
  const reached = types.map((type) => {
    const holders = catalog.loadedForms(type).map((form) => holdersOf(form, sets, false));
    return sets.and([toSet(rule.root), sets.or(holders)]);
  });
  const users = await countInEngine(warehouse, reached, catalog.workspace.codeEnd, options);
  return {
    identifiers: types.map(({ key, name }, index) => ({
      type: key,
      name,
      users: users[index] ?? 0,
    })),
  };
}

/** The IDs of `limit` members, by a repeatable draw. They are not listed by code, which would give their values away. */
export async function drawMembers(
  warehouse: Warehouse,
  { workspace }: Catalog,
  set: SetNode,
  limit: number,
  options: StatementOptions,
): Promise<string[]> {
  const lots: { code: number; lot: number }[] = [];
  for (const chunk of chunksFor(warehouse, [set], workspace.codeEnd)) {
    const found = await warehouse.rowsOfEveryShard<(typeof lots)[number]>(
      sql`SELECT arrayJoin(bitmapToArray(members)) AS code, ${LOT} AS lot
        FROM (${compileMembers(set, warehouse.buckets, chunk)}) ORDER BY lot, code LIMIT ${limit}`,
      options,
    );
    lots.push(...found);
  }
  const drawn = sortBy(lots, ["lot", "code"])
    .slice(0, limit)
    .map(({ code }) => code);
  const users = await warehouse.rowsOfEveryShard<{ id: string }>(
    sql`SELECT id FROM dictionary WHERE code IN ${among("UInt32", drawn)}`,
    options,
  );
  return users.map(({ id }) => id).sort(ID_ORDER.compare);
}

export async function sampleMembers(
  stores: Stores,
  rule: RuleContent,
  signal?: AbortSignal,
): Promise<{ users: string[] }> {
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const set = (await planRules(stores, catalog, [rule.root], options)).toSet(rule.root);
  return { users: await drawMembers(stores.warehouse, catalog, set, SAMPLE_SIZE, options) };
}
