// Each step is one statement however many tags there are, since tracking publishes several times a second.
import type { Outcome, Publication } from "#engine/layers/outcome";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import type { Catalog, Layer } from "#kernel/catalog/catalog";
import { readDeletedPersonalKeys } from "#library/personal/tags";
import { restrictionOfKey } from "#library/tags/restricted-keys";
import { toJsonText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { TRACKING_SOURCE } from "#shared/tags";
import { foldName } from "#shared/text";

/** Creates or updates the rows of the outcome's tags. Returns their IDs. */
async function writeTags(
  transaction: Transaction,
  catalog: Catalog,
  { amendment, replace, source, parts, absorbed, onlyWithdraws }: Publication,
  outcome: Outcome,
): Promise<number[]> {
  const rows = outcome.tags.map(({ incoming, users, valueCount }) => {
    const { name, kind, caseSensitive, field, dimensions = [] } = incoming;
    const { multiple } = amendment?.tags.find((tag) => tag.field === field) ?? incoming;
    const id = catalog.whole.findTag(name)?.id;
    return {
      id,
      name,
      kind,
      caseSensitive,
      multiple,
      dimensions: [...dimensions],
      users,
      valueCount,
    };
  });
  const known = rows.filter(({ id }) => id !== undefined);
  const isNoLoad = !!onlyWithdraws || !!absorbed;
  const keepsSource = source.type === TRACKING_SOURCE || isNoLoad;
  if (known.length > 0) {
    await transaction.$executeRaw`
      UPDATE "Tag" tag SET kind = loaded.kind, "caseSensitive" = loaded."caseSensitive", dimensions = loaded.dimensions,
        users = loaded.users, "valueCount" = loaded."valueCount",
        multiple = loaded.multiple OR (tag.multiple AND NOT ${replace}::bool),
        source = CASE WHEN ${keepsSource}::bool THEN tag.source ELSE ${toJsonText(source)}::jsonb END,
        "loadedAt" = CASE WHEN ${isNoLoad}::bool THEN tag."loadedAt" ELSE statement_timestamp() END
      FROM jsonb_populate_recordset(NULL::"Tag", ${toJsonText(known)}::jsonb) loaded
      WHERE tag.id = loaded.id`;
  }
  if (known.length === rows.length) return known.flatMap(({ id }) => id ?? []);

  const personalKeys = await readDeletedPersonalKeys(transaction);
  const fresh = rows
    .filter(({ id }) => id === undefined)
    .map((row) => ({
      ...row,
      id: parts?.tagIds.get(row.name),
      foldedKey: foldName(row.name),
      restrictedAt: restrictionOfKey(catalog, row.name),
      personalMark: personalKeys.has(foldName(row.name)) || null,
    }));
  const created = await transaction.$queryRaw<{ id: number; key: string }[]>`
    INSERT INTO "Tag" (id, key, "foldedKey", name, kind, "caseSensitive", multiple, dimensions, users, "valueCount",
      "restrictedAt", "personalMark", source, "loadedAt")
    SELECT coalesce(id, nextval('"Tag_id_seq"')), name, "foldedKey", name, kind, "caseSensitive", multiple,
      dimensions, users, "valueCount",
      "restrictedAt", "personalMark", ${toJsonText(source)}::jsonb, statement_timestamp()
    FROM jsonb_populate_recordset(NULL::"Tag", ${toJsonText(fresh)}::jsonb) RETURNING id, key`;
  const ids = new Map(created.map(({ key, id }) => [key, id]));
  return rows.map(({ id, name }) => id ?? ids.get(name) ?? 0);
}

function addressesOf(layers: readonly Layer[]): string {
  return JSON.stringify(layers.map(({ allocation, field }) => ({ allocation, field })));
}

/**
 * Puts the new layer on top of each of its tags and identifier types. `revision` is the transaction's.
 * Returns the tags' IDs.
 */
export async function pointToLayers(
  transaction: Transaction,
  catalog: Catalog,
  revision: number,
  publication: Publication,
  outcome: Outcome,
): Promise<number[]> {
  const { newLayer, amendment } = publication;
  const { erasures } = catalog.workspace;
  await keepAllocation(
    transaction,
    newLayer.allocation,
    newLayer.users,
    outcome.holdsErased ? 0 : erasures,
  );
  // Layers are ordered by revision, so the amendment takes one of its own.
  const written = [
    { ...newLayer, revision },
    ...(amendment ? [{ ...amendment, revision: revision + 1 }] : []),
  ];
  if (amendment) {
    await transaction.workspace.updateMany({ data: { revision: { increment: 1 } } });
    await keepAllocation(transaction, amendment.allocation, amendment.users, erasures);
  }

  const tagIds = await writeTags(transaction, catalog, publication, outcome);
  const idsByField = new Map(newLayer.tags.map(({ field }, index) => [field, tagIds[index]]));
  const tagLayers = written.flatMap(({ allocation, revision, tags }) =>
    tags.map(({ field, layout, small }) => ({
      id: idsByField.get(field),
      allocation,
      revision,
      field,
      layout,
      small,
    })),
  );
  const identifierLayers = written.flatMap(({ allocation, revision, isSmall }) =>
    newLayer.identifiers.map(({ field, type: { id } }) => ({
      id,
      allocation,
      revision,
      field,
      isSmall,
    })),
  );
  const outgoing = addressesOf(outcome.outgoing);
  if (tagLayers.length > 0) {
    await transaction.$executeRaw`
      WITH retired AS (
        UPDATE "TagLayer" layer SET "retiredAt" = statement_timestamp()
        FROM jsonb_to_recordset(${outgoing}::jsonb) AS old (allocation int, field int)
        WHERE "versionId" = old.allocation AND layer.field = old.field)
      INSERT INTO "TagLayer" ("tagId", "versionId", position, field, layout, small)
      SELECT * FROM jsonb_to_recordset(${JSON.stringify(tagLayers)}::jsonb)
        AS own (id int, allocation int, revision int, field int, layout jsonb, small text)`;
  }
  if (identifierLayers.length > 0) {
    // The new layer will be searched for opt-outs, so one that it repeats need not be.
    await transaction.$executeRaw`
      WITH retired AS (
        UPDATE "IdentifierLayer" layer SET "retiredAt" = statement_timestamp(),
          "screenedFor" = coalesce("screenedFor", CASE WHEN ${addressesOf(outcome.repeated ?? [])}::jsonb
            @> jsonb_build_array(to_jsonb(old)) THEN 0 END)
        FROM jsonb_to_recordset(${outgoing}::jsonb) AS old (allocation int, field int)
        WHERE "versionId" = old.allocation AND layer.field = old.field)
      INSERT INTO "IdentifierLayer" ("typeId", "versionId", position, field, small)
      SELECT id, allocation, revision, field, CASE WHEN "isSmall" THEN 'identifiers' END
      FROM jsonb_to_recordset(${JSON.stringify(identifierLayers)}::jsonb)
        AS own (id int, allocation int, revision int, field int, "isSmall" bool)`;
  }
  return tagIds;
}

export async function pointToEveryone(
  transaction: Transaction,
  { workspace }: Catalog,
  { source, isContinuous }: Publication,
  outcome: Outcome,
): Promise<void> {
  const now = new Date();
  const isTracked = source.type === TRACKING_SOURCE;
  const isSame = outcome.everyone.allocation === workspace.everyone.allocation;
  if (isSame && isTracked) return;
  if (!isSame) {
    await keepAllocation(transaction, outcome.everyone.allocation, outcome.everyone.users);
    await retireAllocation(transaction, workspace.everyone.allocation);
  }
  await transaction.workspace.updateMany({
    data: {
      everyoneAllocation: outcome.everyone.allocation || null,
      everyoneCount: outcome.everyone.users,
      publishedAt: isTracked || isContinuous ? undefined : now,
      trackedAt: isContinuous ? now : undefined,
    },
  });
}
