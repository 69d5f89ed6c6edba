// The version that a flush publishes: its new users, and the users whose traits change.
import { createAssignments, writeAssignments } from "../../segments/assignments";
import type { Segment } from "../../segments/publish";
import type { Workbench } from "../../segments/workbench";
import { insertRows } from "../../warehouse/insert";
import { type HeldValue, type Holder, readHeldValues } from "./held-values";
import { type Change, identityOf, isTag, type Target, type TraitChanges } from "./traits";

export interface Update {
  /** A change that leaves a user as they are is not here. Most `identify` calls repeat the last. */
  readonly targets: readonly Target[];
  readonly codes: readonly number[];
  valuesOf(target: Target, code: number): readonly HeldValue[];
}

function holderOf(target: Target): Holder | undefined {
  return isTag(target) ? target.existing : target;
}

export async function planUpdate(
  warehouse: Workbench["stores"]["warehouse"],
  { byCode }: TraitChanges,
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

  const [targets, codes] = [new Set<Target>(), new Set(newcomers)];
  for (const [code, changes] of byCode) {
    for (const target of changes.keys()) {
      const before = new Set(held(target, code).map((value) => identityOf(target, value)));
      const after = valuesOf(target, code).map((value) => identityOf(target, value));
      if (after.length === before.size && after.every((value) => before.has(value))) continue;
      targets.add(target);
      codes.add(code);
    }
  }
  return { targets: [...targets], codes: [...codes], valuesOf };
}

export async function writeUpdate(
  bench: Workbench,
  { targets, codes, valuesOf }: Update,
): Promise<Segment> {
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
