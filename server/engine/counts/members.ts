import type { Stores } from "#kernel/stores";
import { among, sql } from "#platform/warehouse/sql";
import type { Reach } from "#shared/counts";
import type { RuleContent } from "#shared/rule";
import { holdersOf } from "../identifiers/select";
import { compileMembers } from "../rules/compile";
import { chunksFor, countInEngine } from "./evaluate";
import { whileWaiting } from "./options";
import { planRules } from "./plan";

const SAMPLE_SIZE = 10;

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

/** The IDs of a few members: the ones who were imported first. */
export async function sampleMembers(
  stores: Stores,
  rule: RuleContent,
  signal?: AbortSignal,
): Promise<{ users: string[] }> {
  const { warehouse } = stores;
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const set = (await planRules(stores, catalog, [rule.root], options)).toSet(rule.root);

  const codes: number[] = [];
  for (const chunk of chunksFor(warehouse, [set], catalog.workspace.codeEnd)) {
    if (codes.length >= SAMPLE_SIZE) break;
    const found = await warehouse.rowsOfEveryShard<{ code: number }>(
      sql`SELECT arrayJoin(bitmapToArray(bitmapSubsetLimit(members, 0, ${SAMPLE_SIZE}))) AS code
        FROM (${compileMembers(set, warehouse.buckets, chunk)}) ORDER BY code LIMIT ${SAMPLE_SIZE}`,
      options,
    );
    codes.push(...found.map(({ code }) => code));
  }
  const first = codes.sort((left, right) => left - right).slice(0, SAMPLE_SIZE);
  const users = await warehouse.rowsOfEveryShard<{ id: string; code: number }>(
    sql`SELECT id, code FROM dictionary WHERE code IN ${among("UInt32", first)}`,
    options,
  );
  return { users: users.sort((left, right) => left.code - right.code).map(({ id }) => id) };
}
