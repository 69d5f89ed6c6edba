// Who is compared, and whether the comparison is a fair one.

import { sum, sumBy } from "es-toolkit";
import { requireDelivery } from "#activation/deliveries/read";
import { WHOLE_SHARE } from "#activation/snapshots/arms";
import type { SetNode } from "#engine/rules/sets";
import { readKept } from "#engine/searches/kept";
import type { Catalog, CatalogAudience } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Arm } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import type { LiftQuery } from "#shared/lift";
import { type Notice, notice } from "#shared/notices";
import { foldName } from "#shared/text";
import type { Counting } from "./outcomes";
import { fitOfSplit } from "./statistics";

/** Strict, because every reading of a running experiment repeats the test. */
const UNEVEN_SPLIT_P = 0.001;

export interface Group {
  readonly name: string;
  readonly audience: CatalogAudience;
  /** Set only when all the groups are arms of one delivery. */
  readonly arm?: Arm;
}

export interface Groups {
  readonly treatment: readonly Group[];
  readonly control: readonly Group[];
}

async function findArms(
  { db }: Stores,
  catalog: Catalog,
  query: LiftQuery & { delivery: string },
): Promise<Groups> {
  if (query.plannedPercent !== undefined) throw new CorralError("lift.alreadyPlanned");
  const delivery = await requireDelivery(db, catalog, query.delivery);
  const arms = delivery.arms.map((arm) => ({
    name: arm.name,
    audience: catalog.requireAudience(arm.audienceId),
    arm,
  }));
  if (arms.length < 2) throw new CorralError("lift.noSplit", { delivery: delivery.name });
  const named = (name: string): Group[] => {
    const found = arms.filter((arm) => foldName(arm.name) === foldName(name));
    if (found.length === 0) throw new CorralError("delivery.noSuchArm", { name });
    return found;
  };
  const control: Group[] = query.control
    ? named(query.control)
    : arms.filter(({ arm }) => arm.holdout);
  const treatment = (
    query.treatment ? named(query.treatment) : arms.filter(({ arm }) => !arm.holdout)
  ).filter((group) => !control.includes(group));
  if (control.length === 0 || treatment.length === 0) {
    throw new CorralError("lift.whichArms", { arms: arms.map(({ name }) => name).join(", ") });
  }
  return { treatment, control };
}

export async function findGroups(
  stores: Stores,
  catalog: Catalog,
  query: LiftQuery,
): Promise<Groups> {
  const { delivery, treatment, control } = query;
  if (delivery !== undefined) return findArms(stores, catalog, { ...query, delivery });
  if (treatment === undefined || control === undefined) throw new CorralError("lift.whichGroups");

  const first = catalog.requireAudience(treatment);
  const second = catalog.requireAudience(control);
  const { deliveryId } = first;
  const arms =
    deliveryId && deliveryId === second.deliveryId
      ? await stores.db.arm.findMany({ where: { deliveryId } })
      : [];
  const toGroup = (audience: CatalogAudience): Group => ({
    name: audience.name,
    audience,
    arm: arms.find(({ audienceId }) => audienceId === audience.id),
  });
  return { treatment: [toGroup(first)], control: [toGroup(second)] };
}

/** The merged users whose parts were given different arms of the groups' delivery. */
export async function findInSeveralArms(
  counting: Counting,
  groups: readonly Group[],
): Promise<SetNode> {
  const { catalog, sets, signal } = counting;
  const id = groups[0]?.arm?.deliveryId;
  if (id === undefined || sets.absorbed === sets.nobody) return sets.nobody;
  const arms = await Promise.all(
    catalog.audiences
      .filter(({ deliveryId }) => deliveryId === id)
      .map(({ members }) => readKept({ ...counting, options: { signal } }, members)),
  );
  return sets.or(arms.map((arm, index) => sets.and([arm, sets.or(arms.slice(0, index))])));
}

/** Whether some users were assigned under other shares than the present ones. */
export function wasReweighted(arms: readonly Arm[]): boolean {
  const total = sumBy(arms, ({ expected }) => expected);
  const shares = sumBy(arms, ({ share }) => share);
  return arms.some(
    ({ expected, share }) => !(Math.abs(expected / total - share / shares) < 0.1 / WHOLE_SHARE),
  );
}

/** `sizes` are the groups' own, in their order. */
export function warnOfDesign(
  groups: readonly Group[],
  sizes: readonly number[],
  plannedPercent: number | undefined,
): Notice[] {
  const arms = groups.flatMap(({ arm }) => arm ?? []);
  const planned = plannedPercent === undefined ? [] : [plannedPercent, 100 - plannedPercent];
  const weights = arms.length > 0 ? arms.map(({ expected }) => expected) : planned;
  const total = sum(weights);
  const split = {
    sizes: sizes.join(" : "),
    planned: weights.map((weight) => `${Number(((100 * weight) / total).toFixed(2))}%`).join(" : "),
  };
  return [
    ...(arms.length === 0 ? [notice("lift.notRandomised")] : []),
    ...(fitOfSplit(sizes, weights) < UNEVEN_SPLIT_P ? [notice("lift.unevenSplit", split)] : []),
    ...(wasReweighted(arms) ? [notice("lift.reweighted")] : []),
  ];
}
