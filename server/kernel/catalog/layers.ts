import type { Transaction } from "#platform/db/types";
import type { SmallCell } from "#platform/warehouse/schema";
import type { CatalogTag, Layer, TagLayer } from "./catalog";
import { layerLayoutSchema } from "./layout";

interface LayerRow {
  allocationId: number;
  field: number;
  small: string | null;
  allocation: { users: bigint | number };
}

export function toLayer({ allocationId, field, small, allocation }: LayerRow): Layer {
  const layer = { allocation: allocationId, field, touched: Number(allocation.users) };
  return small ? { ...layer, small: small as SmallCell } : layer;
}

/** The live layers of each tag, oldest first. Those that the `known` tags have already stay the same objects. */
export async function loadTagLayers(
  db: Transaction,
  tagIds: readonly number[],
  erasures: number,
  known: readonly CatalogTag[],
): Promise<Map<number, TagLayer[]>> {
  const earlier = new Map(
    known.flatMap(({ id, layers }) =>
      layers.map((layer) => [`${id} ${layer.allocation}`, layer] as const),
    ),
  );
  // A large layer's layout has hundreds of bins, and is the same each time that a small one lands on it.
  const rows = await db.$queryRaw<
    (Omit<LayerRow, "allocation"> & {
      tagId: number;
      users: bigint;
      cleanOf: number;
      layout: unknown;
    })[]
  >`
    SELECT "tagId", "versionId" AS "allocationId", field, small, users, "cleanOf",
      CASE WHEN "tagId" || ' ' || "versionId" NOT IN (SELECT unnest(${[...earlier.keys()]}::text[])) THEN layout END AS layout
    FROM "TagLayer" JOIN "Version" ON id = "versionId"
    WHERE "retiredAt" IS NULL AND "tagId" IN (SELECT unnest(${tagIds}::int[])) ORDER BY position`;
  const layers = new Map(tagIds.map((id): [number, TagLayer[]] => [id, []]));
  for (const row of rows) {
    const holdsErased = row.cleanOf < erasures;
    const same = earlier.get(`${row.tagId} ${row.allocationId}`);
    layers.get(row.tagId)?.push(
      same?.holdsErased === holdsErased
        ? same
        : {
            ...toLayer({ ...row, allocation: row }),
            holdsErased,
            layout: same?.layout ?? layerLayoutSchema.parse(row.layout),
          },
    );
  }
  return layers;
}
