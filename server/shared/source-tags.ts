import { z } from "zod";
import type { UsersMapping } from "./sources";

/** A tag that the data names: a key of a Map column, or a value of a long table's tag column. */
export const keysSchema = z.array(z.object({ column: z.string(), key: z.string() }));

export type Key = z.infer<typeof keysSchema>[number];

/** The keys of the tags that a source loads: those that its mapping names, and those that its data last did. */
export function tagsLoadedBy({ tags }: UsersMapping, knownKeys: unknown): string[] {
  const keys = keysSchema.parse(knownKeys);
  return tags.flatMap((entry) =>
    entry.type === "column"
      ? (entry.tag ?? entry.column)
      : keys.flatMap(({ column, key }) =>
          column === entry.column ? entry.prefix + key.trim() : [],
        ),
  );
}
