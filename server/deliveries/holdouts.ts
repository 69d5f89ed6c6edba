// A holdout also holds for a package that is made from one of its delivery's arms.
import type { CatalogAudience } from "../catalog/catalog";
import { entriesBehind, isTag } from "../catalog/uses";
import type { SetNode } from "../rules/sets";
import { type Notice, notice } from "../shared/notices";
import type { Run } from "../snapshots/run";

export interface Holdouts {
  /** The arms' audiences. */
  readonly ids: readonly string[];
  /** Those whose identifiers are withheld. */
  readonly users: SetNode;
}

export function assignedTo({ catalog, sets }: Run, audienceId: string): SetNode {
  const members = catalog.findAudience(audienceId)?.members;
  return members ? sets.kept(members) : sets.nobody;
}

/** The holdouts of the deliveries whose arms the audience is, or is built on. None for a holdout itself. */
export async function findHoldoutsBehind(run: Run, audience: CatalogAudience): Promise<string[]> {
  const behind = [...entriesBehind(run.catalog, [audience.rule])];
  const deliveryIds = behind.flatMap((entry) => (isTag(entry) ? [] : (entry.deliveryId ?? [])));
  if (deliveryIds.length === 0) return [];
  const arms = await run.stores.db.arm.findMany({
    where: { holdout: true, deliveryId: { in: deliveryIds } },
  });
  return arms.flatMap(({ audienceId }) => (audienceId === audience.id ? [] : audienceId));
}

/** Adds the holdouts behind a snapshot to an output's own. A rule that takes in held-out users is obeyed, with a warning. */
export async function withHoldoutsBehind(
  run: Run,
  own: Holdouts,
  ids: readonly string[],
  members: SetNode,
): Promise<{ heldOut: Holdouts; warnings: Notice[] }> {
  if (ids.length === 0) return { heldOut: own, warnings: [] };
  const { sets } = run;
  const assigned = sets.or(ids.map((id) => assignedTo(run, id)));
  const [count = 0] = await run.count(sets.and([members, assigned]));
  return {
    heldOut: {
      ids: [...own.ids, ...ids],
      users: sets.or([own.users, sets.except(assigned, members)]),
    },
    warnings: count > 0 ? [notice("package.hasHeldOut", { count })] : [],
  };
}
