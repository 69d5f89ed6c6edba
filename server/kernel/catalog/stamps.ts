// A new catalog reads only the rows that differ from an earlier one's. PostgreSQL tells which: a row's `xmin` is
// the transaction that last wrote it, so no writer has to say what it changed.
import { chunk } from "es-toolkit";
import type { Transaction } from "#platform/db/types";

/** For each list, a line per entry: its ID, a space, and a text that changes whenever the entry does. */
export interface Stamps {
  readonly tags: string;
  readonly identifierTypes: string;
  readonly audiences: string;
}

export async function readStamps(db: Transaction): Promise<Stamps> {
  // An erasure changes what a tag's layers hold, and so gives every tag a new stamp.
  const [stamps] = await db.$queryRaw<[Stamps]>`
    WITH erasure AS (SELECT concat(erasures, '.', "erasedVersion") AS state FROM "Workspace")
    SELECT
      (SELECT coalesce(string_agg(
          concat_ws(' ', tag.id, tag.xmin, owner.xmin, history.revision, layers, (SELECT state FROM erasure)), E'\n' ORDER BY tag.id), '')
        FROM "Tag" tag LEFT JOIN "Account" owner ON owner.id = "ownerId"
        LEFT JOIN "TagHistory" history ON history."tagId" = tag.id
        LEFT JOIN (
          SELECT "tagId", array_agg("versionId" ORDER BY "versionId") AS layers
          FROM "TagLayer" WHERE "retiredAt" IS NULL GROUP BY 1
        ) live ON live."tagId" = tag.id
        WHERE "deletedAt" IS NULL) AS tags,
      (SELECT coalesce(string_agg(
          concat_ws(' ', type.id, type.xmin, layers, (SELECT state FROM erasure)), E'\n' ORDER BY type.id), '')
        FROM "IdentifierType" type
        LEFT JOIN (
          SELECT "typeId", array_agg("versionId" ORDER BY "versionId") AS layers
          FROM "IdentifierLayer" WHERE "retiredAt" IS NULL GROUP BY 1
        ) live ON "typeId" = type.id) AS "identifierTypes",
      (SELECT coalesce(string_agg(concat_ws(' ', audience.id, audience.xmin, owner.xmin, "deliveryId", "groupId"), E'\n'), '')
        FROM "Audience" audience LEFT JOIN "Arm" arm ON arm."audienceId" = audience.id
        LEFT JOIN "Account" owner ON owner.id = "ownerId" AND "lockedAt" IS NOT NULL
        LEFT JOIN "Place" place ON place."audienceId" = audience.id) AS audiences`;
  return stamps;
}

/** Requests are served between one load and the next. */
const ENTRIES_PER_LOAD = 200;

const stampsOfLists = new WeakMap<readonly object[], string>();
const stampsOfEntries = new WeakMap<object, string>();

/**
 * The list that the stamps describe. An entry whose stamp is unchanged stays the same object, and so does the whole
 * list. `load` is given the IDs of the others, and what those were before.
 */
export async function refreshList<Entry extends { id: string | number }>(
  stamps: string,
  earlier: readonly Entry[] = [],
  load: (ids: string[], outdated: Entry[]) => Promise<Entry[]>,
): Promise<readonly Entry[]> {
  if (stampsOfLists.get(earlier) === stamps) return earlier;
  const known = new Map(earlier.map((entry) => [String(entry.id), entry]));
  const lines = new Map(
    (stamps ? stamps.split("\n") : []).map((line) => [line.slice(0, line.indexOf(" ")), line]),
  );
  const ids = [...lines.keys()];
  const changed = ids.filter((id) => stampsOfEntries.get(known.get(id) ?? {}) !== lines.get(id));
  for (const some of chunk(changed, ENTRIES_PER_LOAD)) {
    for (const entry of await load(
      some,
      some.flatMap((id) => known.get(id) ?? []),
    )) {
      known.set(String(entry.id), entry);
      stampsOfEntries.set(entry, lines.get(String(entry.id)) ?? "");
    }
  }
  // An entry that was not loaded has been deleted since its stamp was read. `loadCatalog` sees that by the revision.
  const list = ids.flatMap((id) => known.get(id) ?? []);
  stampsOfLists.set(list, stamps);
  return list;
}
