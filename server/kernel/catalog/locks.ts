// A lock keeps an audience as it is, and with it the definitions of all that its rule is built on.
import { CorralError } from "#shared/errors";
import type { Catalog, CatalogAudience } from "./catalog";
import { isInView } from "./dependants";
import { type Entry, entriesBehind, isTag, rulesOf, withDependants } from "./uses";

/** The parameters of an error that says who can unlock the audience. */
function describeLock({ name, lockOwner }: CatalogAudience): Record<string, string> {
  return { name, owner: lockOwner ?? "", hasOwner: lockOwner ? "yes" : "no" };
}

export function refuseIfLocked(audience: CatalogAudience): void {
  if (audience.locked) throw new CorralError("audience.locked", describeLock(audience));
}

/** For a change to what the entries mean. A locked audience that the actor may not see counts, but is not named. */
export function refuseIfLockDependsOn(view: Catalog, entries: readonly Entry[]): void {
  if (!view.whole.audiences.some(({ locked }) => locked)) return;
  const locked = [...withDependants(view.whole, entries)].flatMap((entry) =>
    !isTag(entry) && entry.locked ? [entry] : [],
  );
  const visible = locked.find((audience) => isInView(view, audience));
  if (visible) throw new CorralError("audience.lockedDependant", describeLock(visible));
  if (locked.length > 0) throw new CorralError("audience.hiddenLockedDependant");
}

/** By an audience's ID: the locked audiences in the view that are built on it, at any remove. */
export function findLockedDependants(view: Catalog): Map<string, CatalogAudience[]> {
  const dependants = new Map<string, CatalogAudience[]>();
  for (const audience of view.audiences.filter(({ locked }) => locked)) {
    for (const input of entriesBehind(view, rulesOf(audience))) {
      if (!isTag(input)) dependants.set(input.id, [...(dependants.get(input.id) ?? []), audience]);
    }
  }
  return dependants;
}
