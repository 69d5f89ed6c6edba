import type { CatalogAudience } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { USER_ID_TYPE } from "#shared/identifiers";
import { listOriginSchema } from "#shared/lists";

/** The ID type that the list was made or last replaced with. Appending entries of another type does not change it. */
export async function findListType(
  db: Transaction,
  audience: CatalogAudience | undefined,
): Promise<string> {
  if (!audience) return USER_ID_TYPE;
  const allocations = await db.audienceVersion.findMany({
    where: { audienceId: audience.id, origin: { path: ["type"], equals: "list" } },
    select: { origin: true },
    orderBy: { number: "desc" },
  });
  const uploads = allocations.map(({ origin }) => listOriginSchema.parse(origin));
  return (uploads.find(({ mode }) => mode !== "append") ?? uploads.at(-1))?.idType ?? USER_ID_TYPE;
}
