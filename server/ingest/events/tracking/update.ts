// The layer that a flush publishes: its new users, and the users whose traits change.

import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import type { NewLayer } from "#engine/layers/outcome";
import type { HeldValue, Holder } from "#engine/layers/small/columns";
import type { HeldValues } from "#engine/layers/small/held-values";
import { OwnValues } from "#engine/layers/small/own-values";
import type { SmallLoad } from "#engine/layers/small/write";
import type { Workbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import { insertRows } from "#platform/warehouse/insert";
import { stakesOn } from "../../withdrawals/stakes";
import type { Answer } from "../../withdrawals/standing";
import { denies } from "../../withdrawals/values";
import { type Change, identityOf, isTag, type Target, type TraitChanges } from "./traits";

export interface Update {
  /** A change that leaves a user as they are is not here. Most `identify` calls repeat the last. */
  readonly targets: readonly Target[];
  readonly codes: readonly number[];
  readonly answers: readonly Answer[];
  /** The parts of merged users who repeat a refusal. It counts as a change of their own values. */
  readonly renewed: ReadonlyMap<Target, ReadonlySet<number>>;
  readonly held: HeldValues;
  valuesOf(target: Target, code: number): readonly HeldValue[];
}

function holderOf(target: Target): Holder | undefined {
  return isTag(target) ? target.existing : target;
}

export async function planUpdate(
  stores: Stores,
  catalog: Catalog,
  { byCode, answers: said }: TraitChanges,
  newcomers: readonly number[],
): Promise<Update> {
  const named = new Set<Target>();
  for (const changes of byCode.values()) for (const target of changes.keys()) named.add(target);
  const holders = [...named].flatMap((target) => holderOf(target) ?? []);
  const codes = new Set(newcomers);
  const known = [...byCode.keys()].filter((code) => !codes.has(code));
  const stored = await new OwnValues(stores, catalog).read(holders, known);
  const readers = new Map([...named].map((target) => [target, stored.reader(holderOf(target))]));
  const held = (target: Target, code: number): readonly HeldValue[] =>
    readers.get(target)?.(code) ?? [];
  function valuesOf(target: Target, code: number): readonly HeldValue[] {
    const change: Change | undefined = byCode.get(code)?.get(target);
    if (!change) return held(target, code);
    if (!change.isAdded && change.values.length < 2) return change.values;
    const all = [...(change.isAdded ? held(target, code) : []), ...change.values];
    return [...new Map(all.map((value) => [identityOf(target, value), value])).values()];
  }

  const targets = new Set<Target>();
  const turns = takeTurns();
  const changed = new Set<string>();
  for (const [code, changes] of byCode) {
    if (turns.isOver()) await turns.next();
    for (const target of changes.keys()) {
      const before = new Set(held(target, code).map((value) => identityOf(target, value)));
      const after = valuesOf(target, code).map((value) => identityOf(target, value));
      if (after.length === before.size && after.every((value) => before.has(value))) continue;
      targets.add(target);
      codes.add(code);
      if (isTag(target)) changed.add(`${code} ${target.existing?.id}`);
    }
  }
  const renewed = new Map<Target, Set<number>>();
  const answers = [...said.values()].flatMap(({ code, tag, values }) => {
    const withdraws = stakesOn(catalog, tag.name).some((stake) => denies(stake, values));
    // A blank for someone who never answered refuses nothing.
    const isSilent = withdraws && values.length === 0 && held(tag, code).length === 0;
    if (!tag.existing || isSilent) return [];
    if (withdraws && stored.predatesMerge(tag.existing, code)) {
      targets.add(tag);
      codes.add(code);
      renewed.set(tag, (renewed.get(tag) ?? new Set<number>()).add(code));
    }
    const { id, source } = tag.existing;
    return { code, tag: id, withdraws, knownTo: changed.has(`${code} ${id}`) ? undefined : source };
  });
  return {
    targets: [...targets],
    codes: [...codes],
    answers,
    renewed,
    held: stored.held,
    valuesOf,
  };
}

export function toSmallLoad(
  { workspace }: Catalog,
  { targets, codes, held, renewed, valuesOf }: Update,
): SmallLoad {
  const givenTo = (target: Target): Map<number, readonly HeldValue[]> =>
    new Map(codes.map((code) => [code, valuesOf(target, code)]));
  return {
    readAt: workspace,
    codes,
    held,
    tags: targets.flatMap((tag) =>
      isTag(tag) ? { ...tag, given: givenTo(tag), renewed: renewed.get(tag) } : [],
    ),
    identifiers: targets.flatMap((type) => (isTag(type) ? [] : { type, given: givenTo(type) })),
  };
}

/** For an update that is too large to be a small layer. */
export async function writeUpdate(
  bench: Workbench,
  { targets, codes, renewed, valuesOf }: Update,
): Promise<NewLayer> {
  const rows: object[] = [];
  const turns = takeTurns();
  for (const code of codes) {
    if (turns.isOver()) await turns.next();
    rows.push({ code, field: 0 });
    for (const [index, target] of targets.entries())
      for (const value of valuesOf(target, code)) rows.push({ code, field: index + 1, ...value });
  }
  const table = await createAssignments(bench);
  await insertRows(bench.stores.warehouse.home, table, rows, bench.options);
  const tags = targets.flatMap((tag, index) =>
    isTag(tag) ? { ...tag, field: index + 1, renewed: renewed.get(tag) } : [],
  );
  return writeAssignments(
    bench,
    tags,
    targets.flatMap((type, index) => (isTag(type) ? [] : { type, field: index + 1 })),
  );
}
