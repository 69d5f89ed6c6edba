// Which users are merged. A merged user is a "person" made of "parts", and goes by the surviving part's code.
import { z } from "zod";
import type { MergedSets } from "./catalog";
import { storedSetJson } from "./json";

export const groupingSchema = z.object({
  /** Its allocation also has the tables of parts and of links. */
  absorbed: storedSetJson,
  parts: storedSetJson,
  /** The batch that marks the persons' copies of their parts' events. */
  mirror: z.int(),
  /** The batch under which it was written, and the catalog's revision at which it was published. */
  batch: z.int(),
  revision: z.int(),
  /** By the tag's ID: how its values were combined, unless that was the usual way. */
  policies: z.record(z.string(), z.string()),
});
export type Grouping = z.infer<typeof groupingSchema>;

export function mergedSetsOf(grouping: Grouping | undefined): MergedSets | undefined {
  return grouping?.absorbed.users
    ? { absorbed: grouping.absorbed, parts: grouping.parts }
    : undefined;
}
