// Every refresh works all the values out again, so a changed definition needs no care of its own.
import { isDeepStrictEqual } from "node:util";
import { union } from "es-toolkit";
import { createAssignments, writeAssignments } from "#engine/layers/assignments";
import { withWorkbench } from "#engine/layers/workbench";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { originIdsBehind, withRepeated } from "#kernel/catalog/uses";
import type { WriteContext } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { digest } from "#library/audiences/stamp";
import type { Recipe as RecipeRow } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { publishLayer } from "../publishing/publish";
import type { RecipeKind } from "./recipe";

export async function stampOf<Definition>(
  kind: RecipeKind<Definition>,
  stores: Stores,
  catalog: Catalog,
  row: RecipeRow,
  now: Date,
): Promise<string> {
  const definition = kind.schema.parse(row.definition);
  return digest([definition, await kind.readState(stores, catalog.whole, definition, now)]);
}

/** The values stay as guarded as the tags that they came from. A history keeps the earlier values, and so their origins. */
function originsOf(
  catalog: Catalog,
  { past, originIds, repeatedIds }: CatalogTag,
  inputs: readonly CatalogTag[],
): Record<"originIds" | "repeatedIds", number[]> {
  const origins = originIdsBehind(catalog, inputs);
  const repeated = withRepeated(catalog, inputs).map(({ id }) => id);
  return {
    originIds: union(origins, past ? originIds : []),
    repeatedIds: union(repeated, past ? repeatedIds : []),
  };
}

export async function refresh<Definition>(
  kind: RecipeKind<Definition>,
  context: WriteContext,
  tagId: number,
): Promise<{ users: number; warnings: readonly Notice[] }> {
  const { stores, progress } = context;
  // What waits for the tag goes by this moment, so the catalog must be no older.
  const readAt = new Date();
  stores.catalog.invalidate();
  const catalog = await stores.catalog.read();
  const tag = catalog.tags.find(({ id }) => id === tagId);
  const row = await stores.db.recipe.findUnique({ where: { tagId } });
  if (!tag || !row) throw new CorralError("recipe.gone");
  const definition = kind.schema.parse(row.definition);
  const stamp = await stampOf(kind, stores, catalog, row, readAt);

  return withWorkbench(context, catalog, "segment", async (bench) => {
    // Refuses to go on if a shard has lost its data.
    await bench.count(bench.sets.everyone);
    const assignments = await createAssignments(bench);
    const { warnings, inputs } = await kind.assign(bench, assignments, tag, definition, readAt);
    progress(0.7, notice("compaction.indexing"));
    const newLayer = await writeAssignments(bench, [
      { name: tag.key, field: 1, kind: tag.kind, multiple: tag.multiple, caseSensitive: false },
    ]);
    const publication = { newLayer, replace: true, source: tag.source };
    return publishLayer(context, publication, async (transaction, { before, newUsers }) => {
      const current = await transaction.recipe.findUnique({ where: { tagId } });
      const served = before.whole.findTag(tag.key);
      const isSame =
        isDeepStrictEqual(current?.definition, row.definition) && served?.kind === tag.kind;
      // A run may refresh the tag beside the tag's own job, and the older values must not come last.
      const isOutrun = !!current?.readAt && current.readAt > readAt && current.readAt <= new Date();
      // A user can only be new here if a rollback has removed them meanwhile.
      if (!isSame || isOutrun || newUsers > 0) throw new Overtaken();
      await transaction.recipe.update({
        where: { tagId },
        data: { readAt, refreshedAt: new Date(), stamp, triedStamp: null },
      });
      const data = originsOf(catalog.whole, served, inputs);
      await transaction.tag.update({ where: { id: tagId }, data });
      return { users: newLayer.users, warnings };
    });
  });
}
