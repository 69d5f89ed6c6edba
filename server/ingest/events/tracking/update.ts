// The layer that a flush publishes: its new users, and the users whose traits change.

import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import type { NewLayer } from "#engine/layers/outcome";
import type { Workbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import { insertRows } from "#platform/warehouse/insert";
import { stakesOn } from "../../withdrawals/stakes";
import type { Answer } from "../../withdrawals/standing";
import { denies } from "../../withdrawals/values";
import { type HeldValue, type Holder, readHeldValues } from "./held-values";
import { type Change, identityOf, isTag, type Target, type TraitChanges } from "./traits";

export interface Update {
  /** A change that leaves a user as they are is not here. Most `identify` calls repeat the last. */
  readonly targets: readonly Target[];
  readonly codes: readonly number[];
  readonly answers: readonly Answer[];
  valuesOf(target: Target, code: number): readonly HeldValue[];
}

function holderOf(target: Target): Holder | undefined {
  return isTag(target) ? target.existing : target;
}

export async function planUpdate(
  warehouse: Workbench["stores"]["warehouse"],
  catalog: Catalog,
  { byCode, answers: said }: TraitChanges,
  newcomers: readonly number[],
): Promise<Update> {
  const named = [...new Set([...byCode.values()].flatMap((changes) => [...changes.keys()]))];
  const holders = named.flatMap((target) => holderOf(target) ?? []);
  const read = await readHeldValues(warehouse, holders, [...byCode.keys()]);
  function held(target: Target, code: number): HeldValue[] {
    const holder = holderOf(target);
    return holder ? read(holder, code) : [];
  }
  function valuesOf(target: Target, code: number): HeldValue[] {
    const change: Change | undefined = byCode.get(code)?.get(target);
    const all = [
      ...(change?.isAdded === false ? [] : held(target, code)),
      ...(change?.values ?? []),
    ];
    return [...new Map(all.map((value) => [identityOf(target, value), value])).values()];
  }

  const targets = new Set<Target>();
  const codes = new Set(newcomers);
  const changed = new Set<string>();
  for (const [code, changes] of byCode) {
    for (const target of changes.keys()) {
      const before = new Set(held(target, code).map((value) => identityOf(target, value)));
      const after = valuesOf(target, code).map((value) => identityOf(target, value));
      if (after.length === before.size && after.every((value) => before.has(value))) continue;
      targets.add(target);
      codes.add(code);
      if (isTag(target)) changed.add(`${code} ${target.existing?.id}`);
    }
  }
  const answers = [...said.values()].flatMap(({ code, tag, values }) => {
    const withdraws = stakesOn(catalog, tag.name).some((stake) => denies(stake, values));
    // A blank for someone who never answered refuses nothing.
    const isSilent = withdraws && values.length === 0 && held(tag, code).length === 0;
    if (!tag.existing || isSilent) return [];
    const { id, source } = tag.existing;
    return { code, tag: id, withdraws, knownTo: changed.has(`${code} ${id}`) ? undefined : source };
  });
  return { targets: [...targets], codes: [...codes], answers, valuesOf };
}

export async function writeUpdate(
  bench: Workbench,
  { targets, codes, valuesOf }: Update,
): Promise<NewLayer> {
  const rows = codes.flatMap((code) => [
    { code, field: 0 },
    ...targets.flatMap((target, index) =>
      valuesOf(target, code).map((value) => ({ code, field: index + 1, ...value })),
    ),
  ]);
  const table = await createAssignments(bench);
  await insertRows(bench.stores.warehouse.home, table, rows, bench.options);
  return writeAssignments(
    bench,
    targets.flatMap((tag, index) => (isTag(tag) ? { ...tag, field: index + 1 } : [])),
    targets.flatMap((type, index) => (isTag(type) ? [] : { type, field: index + 1 })),
  );
}
