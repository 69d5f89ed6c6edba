// Events keep coming, so a property that no admin has marked is judged by the very values that would be shown.

import type { NamedValue } from "#engine/rules/conditions/looked-up";
import type { Catalog } from "#kernel/catalog/catalog";
import { storedEventName } from "#kernel/catalog/stored-names";
import { lookPersonal } from "#kernel/masking/look";
import { maskIdentifier, maskStray } from "#kernel/masking/mask";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import { foldHeading, foldName } from "#shared/text";

/** What an admin said of it, if anything. */
export function markOfProperty(
  catalog: Catalog,
  event: string,
  property: string,
): boolean | undefined {
  const marks = catalog.workspace.events.names.get(
    foldName(storedEventName(catalog, event)),
  )?.personal;
  return marks?.find(({ key }) => foldHeading(key) === foldHeading(property))?.isPersonal;
}

/** Refuses values that the actor may not see. Otherwise it gives the way to show each of them. */
export function guardValues(
  { guardsPersonal }: Stores,
  name: string,
  mark: boolean | undefined,
  values: readonly string[],
  otherNames: readonly string[] = [],
): (value: string) => string {
  if (!guardsPersonal || mark === false) return (value) => value;
  if (mark || lookPersonal([name, ...otherNames], values)) {
    throw new CorralError("personal.guarded", { name });
  }
  return maskStray;
}

/** As `guardValues`. A lookup table's key repeats the property, so the property's mark holds for that column too. */
export function guardEventValues(
  stores: Stores,
  catalog: Catalog,
  event: string,
  { property, lookup }: NamedValue,
  values: readonly string[],
): (value: string) => string {
  const mark = markOfProperty(catalog, event, property);
  const key = lookup && catalog.workspace.lookups.get(lookup.table)?.key;
  if (!lookup || foldName(key ?? "") === foldName(lookup.column))
    return guardValues(stores, property, mark, values);
  return guardValues(stores, lookup.column, undefined, values);
}

/** One event's properties, for an actor who may not see identifiers. */
export function maskProperties(
  catalog: Catalog,
  event: string,
  properties: Readonly<Record<string, string>>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(properties).map(([name, value]) => {
      const isPersonal = markOfProperty(catalog, event, name) ?? lookPersonal(name, [value]);
      return [name, isPersonal ? maskIdentifier(value) : value];
    }),
  );
}
