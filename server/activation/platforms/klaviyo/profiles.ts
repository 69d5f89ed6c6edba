// Finds profiles by e-mail address, phone number or ID.

import { z } from "zod";
import type { Hashing } from "#shared/presets";
import type { Access, Row } from "../kit/define";
import { readAll } from "./client";
import type { Progress } from "./progress";
import type { Settings } from "./settings";

type Attribute = "email" | "phone_number";

/** By type of ID. The address comes first, since several people may share a phone. */
export const ATTRIBUTES: Readonly<Record<string, { attribute: Attribute; hash: Hashing }>> = {
  email: { attribute: "email", hash: "none" },
  phone: { attribute: "phone_number", hash: "none" },
};

const MOST_VALUES = 100;
/** Servers commonly refuse an address of more than 8 KB. */
const LONGEST_FILTER = 6000;

export interface Identifier {
  readonly attribute: Attribute;
  readonly value: string;
}

const profileSchema = z.object({
  id: z.string(),
  attributes: z.object({ email: z.string().nullish(), phone_number: z.string().nullish() }),
});

export function identifiersOf({ ids }: Row): Identifier[] {
  return Object.entries(ATTRIBUTES).flatMap(([type, { attribute }]) => {
    const value = ids[type]?.[0];
    return value ? { attribute, value } : [];
  });
}

/** The one that was looked up, or none. A row with an address never goes by its phone, which may be another's too. */
export function profilesOf({ profiles }: Progress, row: Row): string[] {
  return identifiersOf(row)
    .slice(0, 1)
    .flatMap(({ value }) => profiles.get(value) ?? []);
}

function inGroups(values: readonly string[]): string[][] {
  const groups: string[][] = [];
  let length = 0;
  for (const value of values) {
    const own = new URLSearchParams({ value: JSON.stringify(value) }).toString().length;
    const group = groups.at(-1);
    if (group && group.length < MOST_VALUES && length + own <= LONGEST_FILTER) {
      group.push(value);
      length += own;
    } else {
      groups.push([value]);
      length = own;
    }
  }
  return groups;
}

/** Adds to `progress` those that it does not know yet. */
export async function lookUp(
  access: Access<Settings>,
  { profiles }: Progress,
  rows: readonly Row[],
): Promise<void> {
  const unknown = rows.flatMap(identifiersOf).filter(({ value }) => !profiles.has(value));
  for (const { attribute } of Object.values(ATTRIBUTES)) {
    const values = unknown.filter((id) => id.attribute === attribute).map(({ value }) => value);
    for (const group of inGroups([...new Set(values)])) {
      const query = {
        // A filter escapes quotes and backslashes as JSON does.
        filter: `any(${attribute},${JSON.stringify(group)})`,
        "fields[profile]": attribute,
        "page[size]": String(MOST_VALUES),
      };
      const found = await readAll(access, { path: "/profiles", query }, profileSchema);
      const ids = new Map(
        found.map(({ id, attributes }) => [attributes[attribute]?.toLowerCase(), id]),
      );
      for (const value of group) profiles.set(value, ids.get(value.toLowerCase()) ?? null);
    }
  }
}

/** Of the profiles' IDs, those that have not been deleted or merged away. */
export async function findExisting(
  access: Access<Settings>,
  { exists }: Progress,
  ids: readonly string[],
): Promise<string[]> {
  for (const group of inGroups([...new Set(ids)].filter((id) => !exists.has(id)))) {
    const query = {
      filter: `any(id,${JSON.stringify(group)})`,
      "fields[profile]": "email",
      "page[size]": String(MOST_VALUES),
    };
    const found = await readAll(access, { path: "/profiles", query }, profileSchema);
    for (const id of group)
      exists.set(
        id,
        found.some((profile) => profile.id === id),
      );
  }
  return ids.filter((id) => exists.get(id));
}
