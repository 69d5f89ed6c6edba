// Whose IDs may go in a package: members → held out → suppressed → without this ID.

import type { Run } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { Notice } from "#shared/notices";
import type { Figures, Format } from "#shared/packages";
import { type Holdouts, type HoldoutsBehind, leaveOutHoldouts } from "../snapshots/holdouts";
import { type Recipe, recipeOf } from "./format";
import { findReachable } from "./lines";
import type { OptOuts } from "./opt-outs";
import type { IdOrder } from "./rows";
import { selectWithheld } from "./withheld";

/** What a package is made of. */
export interface Contents {
  readonly format: Format;
  readonly members: SetNode;
  /** The holdouts of the output's own delivery. */
  readonly heldOut: Holdouts;
  /** Those of the deliveries whose arms the members were taken from. */
  readonly behind: HoldoutsBehind;
  /** The users of higher places in a priority group, whose IDs are withheld too. */
  readonly above?: SetNode | undefined;
}

/** What the members who may be sent have of one type of ID. */
export interface IdSupply extends IdOrder {
  /** Those who have an ID of the type that can be written. */
  readonly reachable: SetNode;
  readonly malformed: number;
}

export interface Recipients {
  readonly recipe: Recipe;
  /** The members who may be sent. */
  readonly users: SetNode;
  /** Those of them who have an ID that can be written. */
  readonly reachable: SetNode;
  /** One for each of the recipe's IDs. */
  readonly ids: readonly IdSupply[];
  readonly figures: Omit<Figures, "withheld" | "lines">;
  readonly warnings: Notice[];
}

export async function findRecipients(
  run: Run,
  contents: Contents,
  { listed, barred }: OptOuts,
): Promise<Recipients> {
  const { sets, catalog } = run;
  const { format } = contents;
  const recipe = recipeOf(catalog, format);
  const { members, heldOut, warnings } = await leaveOutHoldouts(run, contents);
  const allowed = sets.except(members, barred);
  const users = barred === sets.nobody ? allowed : sets.stored(await run.store("scratch", allowed));
  const blocked = sets.or([
    barred,
    heldOut.users,
    sets.except(contents.above ?? sets.nobody, contents.members),
  ]);
  const ids: IdSupply[] = [];
  for (const id of recipe.ids) {
    const isShared = id.format.idType !== USER_ID_TYPE;
    const digests = isShared ? await selectWithheld(run, id.format, heldOut.ids) : undefined;
    const guard =
      isShared && (blocked !== sets.nobody || digests) ? { blocked, digests } : undefined;
    ids.push({ recipe: id, users, guard, ...(await findReachable(run, id, users)) });
  }
  const reachable = sets.or(ids.map((id) => id.reachable));
  const [total = 0, unlisted = 0, left = 0, membersWithId = 0] = await run.count(
    members,
    sets.except(members, listed),
    users,
    reachable,
  );
  const figures = {
    members: total,
    suppressed: total - left,
    withoutConsent: unlisted - left,
    withoutId: left - membersWithId,
    membersWithId,
  };
  return { recipe, users, reachable, ids, figures, warnings };
}
